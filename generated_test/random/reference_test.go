package random

import (
	"cmp"
	"slices"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

// The reference evaluator has no frontiers, queues or workers. A stream is the
// bag of all the records that it ever carries, and an operator is a function of
// whole bags. Every stream starts empty, and all are computed again and again
// until none changes. No output depends on a later time and every cycle advances
// time, so that fixed point is the only one.

// row is a record of a stream. key is zero unless the stream is keyed.
type row struct {
	kit.Event
	key int
}

func rowAt(at kit.Stamp, r kit.Rec) row { return row{Event: kit.Event{At: at, Rec: r}} }

// bag is a multiset of rows.
type bag []row

// A program that goes past these is too costly to run, or never ends.
const (
	maxRows      = 160 // in a stream, and rowsPerScale more for each unit of scale
	rowsPerScale = 40
	maxPasses    = 60
)

// evaluation is what each stream carries so far.
type evaluation struct {
	workers int
	bags    map[*stream]bag
}

// seenFrom gives a stream as a scope reads it. It loses the rounds of the loops
// that it leaves, and is at round zero in those that it enters.
func (e *evaluation) seenFrom(reader *scope, s *stream) bag {
	kept := reader.shared(s.scope)
	return e.bags[s].each(func(r row) row {
		r.At = r.At.Prefix(kept)
		return r
	})
}

// evaluate gives all that a program's sites should see, in order, or false if
// the program is too large.
func (p *program) evaluate(workers int) ([]kit.Sighting, bool) {
	e := &evaluation{workers, map[*stream]bag{}}
	for pass, changed := 0, true; changed; pass++ {
		changed = false
		for _, s := range p.streams {
			rows := s.meaning(e)
			if len(rows) > maxRows+rowsPerScale*p.scale || pass > maxPasses {
				return nil, false
			}
			if !s.keyed {
				rows = rows.each(func(r row) row { return row{Event: r.Event} })
			}
			rows = slices.SortedFunc(slices.Values(rows), compareRows)
			changed = changed || !slices.Equal(rows, e.bags[s])
			e.bags[s] = rows
		}
	}
	var seen []kit.Sighting
	for site, s := range p.sites {
		for _, r := range e.bags[s] {
			seen = append(seen, kit.Sighting{Site: site, Coordinates: s.scope.coordinates, Event: r.Event})
		}
	}
	slices.SortFunc(seen, kit.Sighting.Compare)
	return seen, true
}

// compareRows puts times in lexicographic order.
func compareRows(x, y row) int {
	return cmp.Or(slices.Compare(x.At[:], y.At[:]), x.key-y.key, x.Rec.Code()-y.Rec.Code())
}

func unchanged(rows bag) bag { return rows }

func (rows bag) each(f func(row) row) bag {
	out := make(bag, len(rows))
	for i, r := range rows {
		out[i] = f(r)
	}
	return out
}

func (rows bag) where(keep func(row) bool) bag {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !keep(r) })
}

func (rows bag) history() (h kit.History) {
	for _, r := range rows {
		h = append(h, r.Event)
	}
	return h
}

// groups gives the rows of each key and each prefix of time, earliest first.
func (rows bag) groups(coordinates int) map[row]bag {
	groups := map[row]bag{}
	for _, r := range slices.SortedFunc(slices.Values(rows), compareRows) {
		id := row{kit.Event{At: r.At.Prefix(coordinates)}, r.key}
		groups[id] = append(groups[id], r)
	}
	return groups
}

// perGroup is the meaning of an operator that treats each of those groups alone.
func perGroup(coordinates int, f func(group bag) bag) func(bag) bag {
	return func(rows bag) (out bag) {
		for _, group := range rows.groups(coordinates) {
			out = append(out, f(group)...)
		}
		return out
	}
}

// perRow is the meaning of an operator that treats each row alone.
func perRow(f func(row) row) func(bag) bag {
	return func(rows bag) bag { return rows.each(f) }
}

// keeping is the meaning of an operator that passes some rows.
func keeping(keep func(row) bool) func(bag) bag {
	return func(rows bag) bag { return rows.where(keep) }
}

func not(f func(row) bool) func(row) bool { return func(r row) bool { return !f(r) } }
