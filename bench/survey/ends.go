package main

import (
	"context"
	"iter"
	"slices"

	"github.com/dfgen/dfgen/runtime/flow"
)

const channelRoom = 1024

//go:noinline
func sequence(rows []row) iter.Seq[row] { return slices.Values(rows) }

func channel(rows []row) chan row {
	c := make(chan row, channelRoom)
	go func() {
		defer close(c)
		for _, r := range rows {
			c <- r
		}
	}()
	return c
}

func feed(rows []row) *flow.Feed[row] {
	f := new(flow.Feed[row])
	go func() {
		defer f.Close()
		for _, r := range rows {
			check(f.Send(context.Background(), r))
		}
	}()
	return f
}

// receiver gives a channel whose reader adds up as many rows as there are.
func (d *data) receiver(add func(uint64)) chan row {
	c := make(chan row, channelRoom)
	d.background.Go(func() {
		var sum uint64
		for range d.records {
			sum += (<-c).term()
		}
		add(sum)
	})
	return c
}

// cursor is an input body.
type cursor struct{ rows []row }

func (k *cursor) Next(c *flow.Control) (next row) {
	if len(k.rows) == 0 {
		c.Stop()
		return row{}
	}
	next, k.rows = k.rows[0], k.rows[1:]
	return next
}

// patientCursor is a body that is allowed to block.
type patientCursor struct{ cursor }

func (k *patientCursor) Next(_ context.Context, c *flow.Control) row { return k.cursor.Next(c) }

//go:noinline
func function(rows []row) func(*flow.Control) row { return (&cursor{rows}).Next }

func cursors(parts iter.Seq[[]row]) (all []*cursor) {
	for part := range parts {
		all = append(all, &cursor{part})
	}
	return all
}

type writer struct{ add func(uint64) }

func (w writer) Write(_ context.Context, _ flow.Time, rows []row) error {
	w.add(total(rows))
	return nil
}

func termUnlessEnded(ctx context.Context, r row) uint64 {
	if ctx.Err() != nil {
		return 0
	}
	return r.term()
}

func total(rows []row) (sum uint64) {
	for _, r := range rows {
		sum += r.term()
	}
	return sum
}

func plainTotal(d *data) uint64 { return total(d.records) }

func plainSequence(d *data) (sum uint64) {
	for r := range sequence(d.records) {
		sum += r.term()
	}
	return sum
}

func plainChannel(d *data) (sum uint64) {
	for r := range channel(d.records) {
		sum += r.term()
	}
	return sum
}

func plainFunction(d *data) (sum uint64) {
	next := function(d.records)
	for range d.records {
		sum += next(nil).term()
	}
	return sum
}

func plainCallback(d *data) (sum uint64) {
	callBack(d.records, func(term uint64) { sum += term })
	return sum
}

//go:noinline
func callBack(rows []row, add func(uint64)) {
	for _, r := range rows {
		add(r.term())
	}
}
