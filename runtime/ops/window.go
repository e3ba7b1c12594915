package ops

import (
	"fmt"
	"iter"
	"math"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// longestSpan keeps any event time plus a window or a time to live within an epoch's range.
const longestSpan = 50 * 365 * 24 * time.Hour

// Span checks a duration of event time, before the run starts.
func Span(run *engine.Run, site, option string, d, least time.Duration) time.Duration {
	if d < least || d > longestSpan && (option != "lateness" || d != flow.Unsorted) {
		run.Refuse(site, fmt.Errorf("%s is %v, and must be from %v to 50 years", option, d, least))
		return 1
	}
	return d
}

// plus gives an epoch plus a span, or the last epoch of all.
func plus(epoch, span uint64) uint64 { return epoch + min(span, math.MaxUint64-epoch) }

// later is plus for a time.
func later(at lattice.Time, span uint64) lattice.Time { return at.WithEpoch(plus(at.Epoch(), span)) }

// Windows are those of one size that start at each multiple of a slide since
// 1970. A window goes by its last instant. A pane is the longest stretch that no
// window's edge divides.
type Windows struct {
	size uint64
	ends grid
	pane grid
}

// grid is the last instants of intervals of one length.
type grid struct{ step, phase uint64 }

func newGrid(step, offset uint64) grid {
	return grid{step, (lattice.UnixZero + offset - 1) % step}
}

// next gives the first instant of the grid at or after a time.
func (g grid) next(at lattice.Time) lattice.Time {
	wait := g.phase + g.step - at.Epoch()%g.step
	if wait >= g.step {
		wait -= g.step
	}
	return later(at, wait)
}

// NewWindows checks a size and slide, before the run starts.
func NewWindows(run *engine.Run, site string, size, slide time.Duration) *Windows {
	if slide > size {
		run.Refuse(site, fmt.Errorf("slide is %v and the size only %v, so the records between windows would be lost", slide, size))
	}
	pane := uint64(size)
	for rest := uint64(slide); rest > 0; {
		pane, rest = rest, pane%rest
	}
	return &Windows{uint64(size), newGrid(uint64(slide), uint64(size)), newGrid(pane, 0)}
}

// Pane is the pane that one loop last had a record in, which saves the next a division.
type Pane struct {
	last, width uint64
	grid        grid
}

// NewPane gives a loop its own.
func (w *Windows) NewPane() *Pane {
	p := &Pane{grid: w.pane}
	p.move(0)
	return p
}

// Last gives the last instant of an epoch's pane.
func (p *Pane) Last(epoch uint64) uint64 {
	if p.last-epoch > p.width {
		p.move(epoch)
	}
	return p.last
}

func (p *Pane) move(epoch uint64) {
	last := p.grid.next(lattice.Pair(epoch, 0)).Epoch()
	if p.width = min(last, p.grid.step-1); last == math.MaxUint64 {
		p.width = last - epoch // this pane is cut short
	}
	p.last = last
}

// Each gives every window that a time is in.
func (w *Windows) Each(at lattice.Time) iter.Seq[lattice.Time] {
	return func(yield func(lattice.Time) bool) {
		for last := w.ends.next(at); last.Epoch()-at.Epoch() < w.size && yield(last) && last.Epoch() < math.MaxUint64; {
			last = later(last, w.ends.step)
		}
	}
}

// Bounds gives those of the window with a last instant.
func (w *Windows) Bounds(last lattice.Time) (start, end time.Time) {
	end = lattice.Wall(last.Epoch()).Add(1)
	return end.Add(-time.Duration(w.size)), end
}

func (w *Windows) String() string {
	return fmt.Sprintf("%v every %v", time.Duration(w.size), time.Duration(w.ends.step))
}
