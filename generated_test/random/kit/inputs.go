package kit

import (
	"context"
	"errors"
	"iter"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Data is an input's records, drawn from a seed. Its methods offer them in each
// form that input accepts.
type Data struct {
	Seed    uint64
	Splits  int
	Longest int  // the most records in a split
	Moving  int  // how many coordinates of time the splits advance themselves
	Rising  bool // B tends to grow along a split, and event time with it
}

// Scripts gives each split's records in order, at times that never go back.
func (d Data) Scripts() []History {
	random := rand.New(rand.NewPCG(d.Seed, 0))
	scripts := make([]History, d.Splits)
	for i := range scripts {
		var at Stamp
		for range max(random.IntN(d.Longest+1), random.IntN(d.Longest+1)) {
			if d.Moving > 0 && random.IntN(3) == 0 {
				at[random.IntN(d.Moving)] += 1 + random.IntN(4)/3
			}
			r := Pack(random.IntN(rangeOfA), random.IntN(rangeOfB))
			if d.Rising {
				r.B = r.B/4 + 70*len(scripts[i])/d.Longest
			}
			scripts[i] = append(scripts[i], Event{at, r})
		}
	}
	return scripts
}

func eachSplit[T any](d Data, form func(History) T) []T {
	var splits []T
	for _, script := range d.Scripts() {
		splits = append(splits, form(script))
	}
	return splits
}

// Records drops the times.
func (h History) Records() []Rec {
	records := make([]Rec, len(h))
	for i, event := range h {
		records[i] = event.Rec
	}
	return records
}

// Slice gives the first split, without times.
func (d Data) Slice() []Rec { return d.Scripts()[0].Records() }

// Seqs gives the splits as sequences, without times.
func (d Data) Seqs() []iter.Seq[Rec] {
	return eachSplit(d, func(script History) iter.Seq[Rec] { return slices.Values(script.Records()) })
}

// Channels gives the splits as closed channels, without times.
func (d Data) Channels() []chan Rec {
	return eachSplit(d, func(script History) chan Rec {
		channel := make(chan Rec, len(script))
		for _, event := range script {
			channel <- event.Rec
		}
		close(channel)
		return channel
	})
}

// Feeds gives the splits as closed feeds.
func (d Data) Feeds() []*flow.Feed[Rec] {
	return eachSplit(d, func(script History) *flow.Feed[Rec] {
		feed := new(flow.Feed[Rec])
		for _, event := range script {
			if err := errors.Join(feed.AdvanceTo(event.At.Time(d.Moving)), feed.Send(context.Background(), event.Rec)); err != nil {
				panic(err)
			}
		}
		feed.Close()
		return feed
	})
}

// Once gives channels or feeds to just one process, since each would read its own.
func Once[T any](l *Log, splits []T) []T {
	place, _, _, _ := runtime.Caller(1)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.given[place] {
		return nil
	}
	l.given[place] = true
	return splits
}

// Bodies gives the splits as bodies that do not block.
func (d Data) Bodies() []*Body {
	return eachSplit(d, func(script History) *Body { return &Body{script: script, moving: d.Moving} })
}

// BlockingBodies gives the splits as bodies that may block.
func (d Data) BlockingBodies() []func(context.Context, *flow.Control) Rec {
	var bodies []func(context.Context, *flow.Control) Rec
	for _, body := range d.Bodies() {
		bodies = append(bodies, func(_ context.Context, c *flow.Control) Rec { return body.Next(c) })
	}
	return bodies
}

// Splitter gives a value that divides itself into bodies of known size.
func (d Data) Splitter() Splitter { return Splitter{d} }

// Splitter is an input with a Splits method.
type Splitter struct{ data Data }

// Splits gives the bodies.
func (s Splitter) Splits(context.Context) ([]SizedBody, error) {
	var bodies []SizedBody
	for _, body := range s.data.Bodies() {
		bodies = append(bodies, SizedBody{body})
	}
	return bodies, nil
}

// SizedBody is a body that a worker reads to its end before the next.
type SizedBody struct{ *Body }

// Size gives the number of records left.
func (b SizedBody) Size() int64 { return int64(len(b.script)) }

// Body plays a script.
type Body struct {
	script History
	moving int
	idled  bool
}

// Next gives a record. Before some it first advances and idles, with no record.
func (b *Body) Next(c *flow.Control) Rec {
	if len(b.script) == 0 {
		c.Stop()
		return Rec{}
	}
	event := b.script[0]
	if b.moving == 1 {
		c.Advance(uint64(event.At[0]))
	} else if b.moving > 1 {
		c.AdvanceTo(event.At.Time(b.moving))
	}
	if b.idled = !b.idled && event.Rec.B%8 == 0; b.idled {
		c.Idle(time.Duration(event.Rec.A) * time.Microsecond)
	} else {
		b.script = b.script[1:]
	}
	return event.Rec
}
