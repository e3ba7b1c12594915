package kit

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/flow"
)

const (
	// mostStops is how often a durable program is stopped before it may finish.
	mostStops = 6
	// interval is short enough for a checkpoint to fall between two pulses.
	interval = 20 * time.Microsecond
)

var errCrash = errors.New("an injected crash")

// stopper ends a run at one of the calls that the program makes.
type stopper struct {
	resumes bool // the log spans several runs
	pulses  int
	stopAt  int
	stop    func()
	taken   chan struct{} // rung by each checkpoint
}

// pulse is called wherever a program may be stopped. These programs are over long
// before a checkpoint is stored, unless they wait for one now and then.
func (l *Log) pulse() {
	l.mutex.Lock()
	l.pulses++
	stops, waits := l.pulses == l.stopAt, l.resumes && l.pulses <= l.stopAt && l.random.IntN(l.stopAt) < 3
	l.mutex.Unlock()
	if stops {
		l.stop()
	}
	if stops || waits {
		select {
		case <-l.taken:
		case <-time.After(time.Millisecond):
		}
	}
}

// runWithStops cancels or crashes a program at random, and resumes it until it
// finishes. A run without stops has about so many pulses.
func (l *Log) runWithStops(t *testing.T, build func(*Log) *flow.Dataflow, workers int, movable bool, pulses int) (story string, err error) {
	dir := t.TempDir()
	l.resumes, l.taken = true, make(chan struct{})
	for stops := 0; ; stops++ {
		ctx, cancel := context.WithTimeout(t.Context(), hang)
		how, cause := "cancelled", context.Canceled
		if l.pulses, l.stopAt, l.stop = 0, 1+l.random.IntN(1+pulses/2), cancel; stops == mostStops {
			l.stopAt = 0
		} else if l.random.IntN(2) == 0 {
			how, cause, l.stop = "crashed", errCrash, func() { panic(errCrash) }
		}
		story += fmt.Sprintf("on %d workers", workers)
		err := build(l).Run(ctx, flow.Workers(workers), flow.Checkpoints(dir, interval), flow.OnCheckpoint(func(flow.Checkpoint) {
			select {
			case l.taken <- struct{}{}:
			default:
			}
		}))
		if cancel(); !errors.Is(err, cause) || l.stopAt == 0 {
			return story, err
		}
		story += fmt.Sprintf(", %s at call %d, then ", how, l.stopAt)
		if l.stops++; movable {
			workers = WorkerCounts[l.random.IntN(len(WorkerCounts))]
		}
	}
}

// Ledger gives a two-phase sink. What it has prepared outlasts a run.
func (l *Log) Ledger(site int) *Ledger {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.prepared[site] == nil {
		l.prepared[site] = map[string][]Sighting{}
	}
	return &Ledger{log: l, site: site, prepared: l.prepared[site]}
}

// Ledger logs records only when they are committed.
type Ledger struct {
	log      *Log
	site     int
	pending  []Sighting
	prepared map[string][]Sighting // by token
}

// Open fences off the ledgers that earlier runs had for the site.
func (w *Ledger) Open(context.Context) error {
	w.log.mutex.Lock()
	defer w.log.mutex.Unlock()
	w.log.opened[w.site] = w
	return nil
}

func (w *Ledger) unlessFenced(do func()) error {
	w.log.mutex.Lock()
	defer w.log.mutex.Unlock()
	if w.log.opened[w.site] != w {
		return checkpoint.ErrTakenOver
	}
	do()
	return nil
}

// Write keeps records for the next checkpoint.
func (w *Ledger) Write(_ context.Context, t flow.Time, records []Rec) error {
	w.log.pulse()
	for _, r := range records {
		w.pending = append(w.pending, sighting(w.site, t, r))
	}
	return nil
}

// Prepare sets aside what was written.
func (w *Ledger) Prepare(_ context.Context, id uint64) ([]byte, error) {
	token := strconv.FormatUint(id, 10)
	return []byte(token), w.unlessFenced(func() { w.prepared[token], w.pending = w.pending, nil })
}

// Commit logs it.
func (w *Ledger) Commit(_ context.Context, token []byte) error {
	return w.unlessFenced(func() {
		w.log.seen = append(w.log.seen, w.prepared[string(token)]...)
		delete(w.prepared, string(token))
	})
}

// Abort drops what was prepared and not committed.
func (w *Ledger) Abort(context.Context, uint64) error {
	return w.unlessFenced(func() { clear(w.prepared) })
}
