package engine

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
)

// unwind is the panic that abandons a step once the run has failed. It spares
// every generated loop an error check.
type unwind struct{}

// Fail ends the run with an error at a site, unless it has already ended, and
// does not return.
func (r *Run) Fail(site string, err error) {
	r.Refuse(site, err)
	panic(unwind{})
}

// Refuse is Fail for a Setup, which goes on so that every body and sink gets closed.
func (r *Run) Refuse(site string, err error) { r.abort(fmt.Errorf("%s: %w", site, err)) }

func (r *Run) abort(err error) {
	r.cancel(err)
	r.interrupt()
}

func (r *Run) interrupt() {
	if r.outer != nil {
		r = r.outer
	}
	for _, w := range r.workers {
		w.signal()
	}
}

// guard runs code that calls the user's, and ends the run if it does not return.
// site, if not nil, says which operator was running.
func (r *Run) guard(site func() string, code func()) {
	returned := false
	defer func() {
		value := recover()
		if _, unwinding := value.(unwind); returned || unwinding {
			return
		}
		at := r.graph.Name
		if site != nil {
			at = site()
		}
		r.abort(panicError(at, value))
	}()
	code()
	returned = true
}

// protect is guard for code that runs after the run has ended.
func protect(site string, code func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = panicError(site, value)
		}
	}()
	if err := code(); err != nil {
		return fmt.Errorf("%s: %w", site, err)
	}
	return nil
}

// panicError must be called while the stack that panicked is still there.
func panicError(site string, value any) error {
	cause, isError := value.(error)
	switch {
	case value == nil:
		cause = errors.New("runtime.Goexit was called")
	case !isError:
		cause = fmt.Errorf("%v", value)
	}
	if line := innermostLine(); line != "" {
		site = line
	}
	return fmt.Errorf("%s: panic: %w\n\n%s", site, cause, debug.Stack())
}

// innermostLine gives the .df line nearest the top of the stack. A node's loop
// holds many operators, and only the line directives tell them apart.
func innermostLine() string {
	callers := make([]uintptr, 256)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for {
		frame, more := frames.Next()
		if isSource(frame.File) {
			return fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
		}
		if !more {
			return ""
		}
	}
}

func isSource(file string) bool { return strings.HasSuffix(file, ".df") }

// stuck explains why nothing can run although the dataflow is not finished.
func (w *Worker) stuck() error {
	return errors.Join(append(w.blames(), fmt.Errorf("%s can never finish: nothing is left to run", w.run.graph.Name))...)
}

func (w *Worker) blames() (reasons []error) {
	for _, n := range w.nodes {
		if err := n.blame(); err != nil {
			reasons = append(reasons, fmt.Errorf("%s: %w", n.Site, err))
		}
	}
	return reasons
}

func (n *Node) blame() error {
	if n.Stuck == nil {
		return nil
	}
	return n.Stuck()
}
