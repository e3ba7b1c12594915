package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Trip needs both a flight and a hotel.
type Trip struct{ Traveller, Flight, Hotel string }

// Agency stands for services outside the dataflow, which no rollback can reach.
// A trip's steps and compensations come one at a time, so it needs no lock.
type Agency struct {
	Free map[string]int // places
	Busy map[string]int // how many more calls each turns away
	Log  io.Writer
}

var (
	errBusy = errors.New("is busy")
	errFull = errors.New("is full")
)

// Reserve takes a place, and gives it back if the section is rolled back.
func (a *Agency) Reserve(ctx context.Context, what, traveller string) error {
	switch {
	case a.Busy[what] > 0:
		a.Busy[what]--
		return a.refuse(what, errBusy)
	case a.Free[what] == 0:
		return a.refuse(what, errFull) // someone may yet cancel
	}
	a.Free[what]--
	a.say("%s reserved for %s", what, traveller)
	flow.OnRollback(ctx, func() {
		a.Free[what]++
		a.say("%s cancelled for %s", what, traveller)
	})
	return nil
}

func (a *Agency) refuse(what string, why error) error {
	a.say("%s %v", what, why)
	return flow.Stabilize(fmt.Errorf("%s %w", what, why))
}

func (a *Agency) say(format string, args ...any) { _, _ = fmt.Fprintf(a.Log, format+"\n", args...) }
