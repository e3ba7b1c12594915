// Package inputs tests every kind of input body, and the options of input.
package inputs

import (
	"context"
	"sync/atomic"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/runtime/flow"
)

//go:generate go tool dfgen

type results = fixture.Sink[int]

// Body gives the number of each call, from zero, and says what a test tells it to.
type Body struct {
	say      func(call int, c *flow.Control)
	closeErr error

	calls, closes int
	busy          atomic.Bool
}

// Next implements the body.
func (b *Body) Next(c *flow.Control) int {
	if b.busy.Swap(true) || b.closes > 0 {
		panic("Next was called during another call, or after Close")
	}
	defer b.busy.Store(false)
	b.say(b.calls, c)
	b.calls++
	return b.calls - 1
}

// Close counts its calls.
func (b *Body) Close() error {
	b.closes++
	return b.closeErr
}

// Blocking is a body that is allowed to block.
type Blocking struct{ *Body }

// Next implements the body.
func (b Blocking) Next(_ context.Context, c *flow.Control) int { return b.Body.Next(c) }

// Sized is a body that says that it will end.
type Sized struct{ *Body }

// Size is only there to be noticed.
func (Sized) Size() int64 { return 1 }

// upto gives a body with the records from 0 to n-1.
func upto(n int) *Body {
	return &Body{say: func(call int, c *flow.Control) {
		if call == n {
			c.Stop()
		}
	}}
}

// Splitter divides an input among the parts that it was given.
type Splitter[B any] struct {
	parts         []B
	err           error
	asked, closes int
}

// Splits gives the parts.
func (s *Splitter[B]) Splits(context.Context) ([]B, error) {
	s.asked++
	return s.parts, s.err
}

// Close counts its calls.
func (s *Splitter[B]) Close() error {
	s.closes++
	return nil
}

type (
	nexter   interface{ Next(*flow.Control) int }
	bodyFunc func(*flow.Control) int
	list     []int
)

func nothing(c *flow.Control) int {
	c.Stop()
	return -1
}

func fallible(b *Body) func(*flow.Control) (int, error) {
	return func(c *flow.Control) (int, error) { return b.Next(c), nil }
}

// filled gives a closed channel with the records from 0 to n-1.
func filled(n int) chan int {
	records := make(chan int, n)
	for i := range n {
		records <- i
	}
	close(records)
	return records
}

// fed gives a closed feed with the records from 0 to n-1, which must fit in it.
func fed(n int) *flow.Feed[int] {
	feed := new(flow.Feed[int])
	if err := feed.Send(context.Background(), fixture.Upto(n)...); err != nil {
		panic(err)
	}
	feed.Close()
	return feed
}
