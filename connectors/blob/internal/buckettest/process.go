package buckettest

import (
	"context"
	"iter"
	"math/rand/v2"

	"gocloud.dev/blob"
)

// World runs processes that share a bucket, one request at a time, in the order
// that a test chooses. They must make their requests from their own goroutine.
type World struct {
	Objects *blob.Bucket
	Chance  *rand.Rand
	Faults  int // in a hundred requests
	delayed []func() error
}

// Process is a function that is paused before and after each request.
type Process struct {
	next func() (struct{}, bool)
	Done bool
}

// Start makes a process, which does nothing until it is stepped.
func (w *World) Start(body func(*blob.Bucket)) *Process {
	next, _ := iter.Pull(func(pause func(struct{}) bool) {
		body(Server{PageSize: 1 + w.Chance.IntN(4), Network: func(_ context.Context, r Request) error {
			pause(struct{}{})
			defer pause(struct{}{})
			return w.carry(r)
		}}.Over(w.Objects))
	})
	return &Process{next: next}
}

// Step runs a process to its next pause, and tells whether there is more.
func (p *Process) Step() bool {
	_, more := p.next()
	p.Done = !more
	return more
}

// Finish runs a process to its end.
func (p *Process) Finish() {
	for !p.Done {
		p.Step()
	}
}

func (w *World) carry(r Request) error {
	if len(w.delayed) > 0 && w.Chance.IntN(20) == 0 {
		_ = w.delayed[0]()
		w.delayed = w.delayed[1:]
	}
	if w.Chance.IntN(100) >= w.Faults {
		return r.Send()
	}
	switch fault := w.Chance.IntN(4); {
	case fault == 0:
		_ = r.Send() // and the reply is lost
	case fault == 1:
		w.delayed = append(w.delayed, r.Send)
	case fault == 2 && r.Kind == Create:
		return ErrConflict
	}
	return ErrReset
}

// Settle lets every delayed request arrive, and ends the faults.
func (w *World) Settle() {
	for _, send := range w.delayed {
		_ = send()
	}
	w.delayed, w.Faults = nil, 0
}
