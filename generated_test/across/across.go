// Package across tests runs of several processes. The random programs cover each operator there.
package across

//go:generate go tool dfgen

import (
	"fmt"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Visitor is a key whose parts hold pointers.
type Visitor struct {
	From netip.Addr
	To   netip.AddrPort
	At   time.Time
}

// Page can be larger than a frame.
type Page struct {
	Body  string
	Links map[string]int
}

// Size is zero for nil.
func (p *Page) Size() int {
	if p == nil {
		return 0
	}
	return len(p.Body) + len(p.Links)
}

// Visit is a record with every kind of reference.
type Visit struct {
	Visitor
	Page *Page
}

// Box cannot be encoded.
type Box struct{ Content fmt.Stringer }

// List gives its records.
type List[T any] struct{ Records []T }

// Next implements a body.
func (l *List[T]) Next(c *flow.Control) (record T) {
	if len(l.Records) == 0 {
		c.Stop()
		return record
	}
	record, l.Records = l.Records[0], l.Records[1:]
	return record
}

// Counter gives the numbers from 1 to Last, and idles after every so many.
type Counter struct {
	Last, Idles int
	Given       *atomic.Int64 `df:"-"`
	// Held, while it is set, keeps the counter from giving its last number.
	Held   *atomic.Bool `df:"-"`
	Closed func()       `df:"-"`

	next  int
	idled bool
}

// Next implements a body.
func (n *Counter) Next(c *flow.Control) int {
	if n.idled = n.Idles > 0 && n.next%n.Idles == 0 && !n.idled; n.idled || n.next == n.Last-1 && n.Held != nil && n.Held.Load() {
		c.Idle(time.Millisecond)
	} else if n.next++; n.next > n.Last {
		c.Stop()
	} else if n.Given != nil {
		n.Given.Add(1)
	}
	return n.next
}

// Close calls Closed, if that is set.
func (n *Counter) Close() {
	if n.Closed != nil {
		n.Closed()
	}
}

// Ticker gives the seconds of 1990, ten times as fast as they passed, unless it is Silent.
type Ticker struct {
	Silent bool
	given  int
	idled  bool
}

// Next implements a body.
func (t *Ticker) Next(c *flow.Control) time.Time {
	if t.idled = t.Silent || !t.idled; t.idled {
		c.Idle(100 * time.Millisecond)
	} else {
		t.given++
	}
	return time.Date(1990, 1, 1, 0, 0, t.given-1, 0, time.UTC)
}

// Hoarder never gives a capability up.
type Hoarder struct{}

// In takes one.
func (*Hoarder) In(_ *flow.Op, _ int, out *flow.Out[int]) { out.Hold() }

// Fountain gives many records in one call, which a checkpoint must wait for.
type Fountain struct{}

// In gives the numbers from 1 to last.
func (*Fountain) In(_ *flow.Op, last int, out *flow.Out[int]) {
	for n := range last {
		out.Emit(n + 1)
	}
}
