package ops

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
)

// Source is an input's splits and options, for one run.
type Source[T any] struct {
	// Every, if not zero, advances the epoch after so many records of a split.
	Every uint64
	// Period, if not zero, advances the epoch by the clock.
	Period time.Duration
	// Ahead, if not zero, pauses a split that is so many epochs ahead of a sink.
	Ahead uint64

	run     *engine.Run
	site    string
	started time.Time
	splits  []*split[T]

	lastBody   smallBody[T]
	drawn      bool        // its bodies give numbers, and the input's loop may call them
	running    bool        // this is one worker's copy, and the setup is over
	latecomers *latecomers // nil if it cannot gain splits

	timed    bool // with event time
	lateness uint64
	idle     time.Duration
	convoy   *Convoy
	beacon   *engine.Beacon // with idle:, each process's slowestHeard
}

// NewSource starts an input with no splits.
func NewSource[T any](run *engine.Run, site string) *Source[T] {
	s := &Source[T]{run: run, site: site, started: time.Now(), convoy: NewConvoy()}
	if run.Clustered() {
		run.RequireSame(site, s.digest)
		s.convoy.beacon = run.Beacon()
	}
	return s
}

// Splitter is a value that divides an input among bodies.
type Splitter[B any] interface {
	Splits(ctx context.Context) ([]B, error)
}

// Splits asks a value for its bodies, and has it closed when the run ends.
func Splits[B any](run *engine.Run, site string, splitter Splitter[B]) []B {
	adoptBody(run, site, splitter)
	var bodies []B
	err := run.Aside(site, "Splits", func() (err error) {
		bodies, err = splitter.Splits(run.Context())
		return err
	})
	if err != nil {
		run.Refuse(site, err)
	}
	return bodies
}

// Signalled reports whether a body's last call did more than give a record.
func Signalled(c *flow.Control) bool { return handle.Cast[handle.Control](c).Signal != 0 }

// Fill calls a body to fill a buffer, and gives [Filled]. It stops early at a call
// that is [Signalled], and gives the index at which it put that call's result.
type Fill[T any] = func(c *flow.Control, into []T) int

// Filled says that every call gave a record and nothing else.
const Filled = -1

// AddBody adds a split whose body does not block.
func AddBody[T, B any](s *Source[T], body B, fill Fill[T]) {
	r := &bodyReader[T]{fill: fill}
	addNextTo(s, &split[T]{reader: r, extent: extentOf(body), close: closerFor(s, body)}, r, body)
}

// AddBlocking adds a split whose body may block, and so has a goroutine.
func AddBlocking[T, B any](s *Source[T], body B, next func(context.Context, *flow.Control) T) {
	p := &pump[T]{source: s, next: next, close: closerFor(s, body)}
	p.relay.begin = p.start
	s.splits = append(s.splits, &split[T]{reader: &p.relay, piped: true})
}

// AddSlice adds a split that gives a slice's records.
func AddSlice[T any](s *Source[T], records []T) {
	reader := &sliceReader[T]{records: records}
	s.splits = append(s.splits, &split[T]{reader: reader, cursor: &cursorOf[int]{body: &reader.next}, label: strconv.Itoa(len(s.splits)), extent: extentOf(reader)})
}

// AddSeq adds a split that gives a sequence's records.
func AddSeq[T any](s *Source[T], records func(yield func(T) bool)) {
	reader := &seqReader[T]{records: records}
	s.run.OnEnd(s.site, reader.end)
	s.splits = append(s.splits, &split[T]{reader: reader})
}

// AddChannel adds a split that receives from a channel until it is closed.
func AddChannel[T any](s *Source[T], records <-chan T) {
	if records == nil {
		s.run.Refuse(s.site, errNilChannel)
	}
	AddBlocking(s, struct{}{}, func(ctx context.Context, c *flow.Control) T {
		record, open := receive(ctx, records)
		if !open {
			c.Stop()
		}
		return record
	})
	s.keepPrivate()
}

// AddFeed adds a split that reads a feed until it is closed.
func AddFeed[T any](s *Source[T], feed *flow.Feed[T]) {
	if feed == nil {
		s.run.Refuse(s.site, errors.New("the feed is nil; make one with new(flow.Feed[T])"))
		return
	}
	pipe := handle.Cast[handle.Pipe[T]](feed)
	if err := pipe.Attach(); err != nil {
		s.run.Refuse(s.site, err)
		return
	}
	s.run.OnEnd(s.site, func(outcome error) error { pipe.Detach(outcome); return nil })
	s.splits = append(s.splits, &split[T]{reader: &feedReader[T]{pipe: pipe}, piped: true})
	s.keepPrivate()
}
