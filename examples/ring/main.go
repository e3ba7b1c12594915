// Ring joins three operators in a ring that adds one to time. A capability at
// time 17 on the head's output holds the head's own input at 18.
//
//	go tool dfgen run ./examples/ring
//	go tool dfgen explain ./examples/ring
package main

//go:generate go tool dfgen

import (
	"context"
	"fmt"
	"log"

	"github.com/dfgen/dfgen/runtime/flow"
)

func main() {
	log.SetFlags(0)
	trace := func(event string, t flow.Time) { fmt.Println(event, "at", t) }
	if err := Ring(17, trace).Run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// Token goes round the ring once.
type Token struct{}

// Head is where the ring starts and ends.
type Head struct {
	at    flow.Time
	trace func(string, flow.Time)
	held  *flow.Capability[Token]
}

// Start takes the capability, on one worker.
func (h *Head) Start(op *flow.Op, onward *flow.Out[Token]) {
	if op.Worker() == 0 {
		h.held = onward.HoldAt(h.at)
		h.trace("head holds a capability", h.held.Time())
		op.NotifyAt(h.at)
	}
}

// Notify is called although the capability is still held, because whatever it
// sends can only come back later.
func (h *Head) Notify(op *flow.Op) {
	for _, t := range op.Frontier("back") {
		h.trace("head's frontier is", t)
	}
	h.held.Emit(Token{})
	h.held.Drop()
}

// Back takes the token out of the ring.
func (h *Head) Back(op *flow.Op, _ Token, _ *flow.Out[Token]) {
	h.trace("head has the token", op.Time())
}

// Relay is the second operator.
type Relay struct{ trace func(string, flow.Time) }

// Token passes the token on at the same time.
func (r *Relay) Token(op *flow.Op, token Token, onward *flow.Out[Token]) {
	r.trace("relay has the token", op.Time())
	onward.Emit(token)
}

// Tail is the third operator.
type Tail struct{ trace func(string, flow.Time) }

// Token passes the token on; Emit adds the summary's one to its time.
func (t *Tail) Token(op *flow.Op, token Token, back *flow.Out[Token]) {
	t.trace("tail has the token", op.Time())
	back.Emit(token)
}
