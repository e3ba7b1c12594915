// Package bar shows on a terminal how much of its input a dataflow has read.
package bar

import (
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/dfgen/dfgen/runtime/flow"
)

// period is the time between two drawings, and before the first. A short run has no bar.
const period = 250 * time.Millisecond

// Show is an option to Run that draws a bar on standard error, with the rate and the
// time left. It does nothing unless that is a terminal and an input's size is known.
// The bar is erased just before those inputs end.
func Show() flow.Option { return ShowOn(os.Stderr) }

// ShowOn is [Show] for another terminal.
func ShowOn(terminal *os.File) flow.Option {
	if !term.IsTerminal(int(terminal.Fd())) {
		return flow.Option{}
	}
	return flow.Observe(func(m *flow.Monitor) (func() error, error) {
		var drawing sync.WaitGroup
		stop := make(chan struct{})
		drawing.Go(func() { (&screen{file: terminal}).follow(m, stop) })
		return func() error {
			close(stop)
			drawing.Wait()
			return nil
		}, nil
	})
}

type screen struct {
	file  *os.File
	drawn bool
}

func (s *screen) follow(m *flow.Monitor, stop <-chan struct{}) {
	defer s.erase()
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	var history samples
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
		}
		status := m.Status()
		read := progressOf(status)
		if read.Total == 0 { // the files may not be open yet
			continue
		}
		switch rate := history.rate(sample{status.Elapsed, read.Done}); {
		case read.Done == read.Total:
			return
		case float64(read.Total-read.Done) < 2*period.Seconds()*rate:
			s.erase() // results may be printed before the next look, and would leave it standing
		default:
			s.draw(line(read, rate, s.width()))
		}
	}
}

// progressOf sums the inputs. Beside files, slices count for nothing.
func progressOf(status flow.Status) flow.Progress {
	sums := map[flow.Unit]flow.Progress{}
	for _, op := range status.Operators {
		p, sum := op.Progress, sums[op.Progress.Unit]
		sums[p.Unit] = flow.Progress{Done: sum.Done + p.Done, Total: sum.Total + p.Total, Unit: p.Unit}
	}
	if sums[flow.Bytes].Total > 0 {
		return sums[flow.Bytes]
	}
	return sums[flow.Records]
}

func (s *screen) width() int {
	const unknown = 80
	if width, _, err := term.GetSize(int(s.file.Fd())); err == nil && width > 0 {
		return width
	}
	return unknown
}

// draw fills the row to its end, so that what the program prints next starts on a new one.
func (s *screen) draw(row string) {
	s.drawn = true
	_, _ = s.file.WriteString("\r" + row) // a bar is no reason to fail a run
}

func (s *screen) erase() {
	if s.drawn {
		s.draw(strings.Repeat(" ", s.width()) + "\r")
		s.drawn = false
	}
}
