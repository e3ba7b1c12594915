package random

import (
	"cmp"
	"math"
	"slices"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

// timeToLive draws a ttl: option, or none, under which state lives for ever.
func (b *builder) timeToLive() (option string, ttl int) {
	if !b.timed || b.fixed() > 0 || b.oneIn(3) {
		return "", math.MaxInt
	}
	ttl = b.between(1, 8)
	return "ttl: " + ticks(ttl), ttl
}

func (b *builder) scanned(in *stream) *stream {
	option, ttl := b.timeToLive()
	step := cmp.Or(b.faults(), "kit") + ".Number"
	return b.pipe(b.maybeKeyed(in), call("scan", step, option, pick(b, "", "", "by: it.B")), perGroup(0, func(group bag) (out bag) {
		seen := 0
		for i, r := range group {
			if i > 0 && r.At[0]-group[i-1].At[0] >= ttl {
				seen = 0
			}
			out = append(out, rowAt(r.At, kit.Number(&seen, r.Rec)))
		}
		return out
	})).stream
}

// table gives a keyed stream with at most one row for each key and time, since
// it is not defined which of several is the latest.
func (b *builder) table(in *stream) *stream {
	sums := b.pipe(b.keyBy(in, fieldA), "sum(it.B)", perGroup(b.scope.coordinates, func(group bag) bag {
		return bag{rowAt(group[0].At, kit.Pack(group[0].key, summing(func(r row) int { return r.Rec.B })(group)))}
	}))
	return b.keyBy(b.pipe(sums.stream, "map(kit.Pack("+b.keyAsInt()+", it.Value))", unchanged).stream, fieldA)
}

func (b *builder) lookedUp(in *stream) *stream {
	option, ttl := b.timeToLive()
	// latest gives the row that a record finds, or none.
	latest := func(r row, table bag) bag {
		past := table.groups(0)[row{key: r.key}].where(func(t row) bool {
			return slices.Compare(t.At[:], r.At[:]) <= 0 && r.At[0]-t.At[0] < ttl
		})
		return past[max(len(past)-1, 0):]
	}
	found := b.pairing("lookup", b.keyed(in), b.table(b.anyStream()), option, func(records, table bag) (out bag) {
		for _, r := range records {
			out = append(out, latest(r, table).each(func(t row) row { return rowAt(r.At, kit.Pair(r.key, r.Rec, t.Rec)) })...)
		}
		return out
	})
	b.offer(found.also(".rest", func(records, table bag) bag {
		return records.where(func(r row) bool { return len(latest(r, table)) == 0 })
	}))
	return found.packed()
}

func (b *builder) joinedWithin(in *stream) *stream {
	span := b.between(0, 5)
	partners := func(r row, others bag) bag {
		return others.where(func(o row) bool { return o.key == r.key && max(o.At[0]-r.At[0], r.At[0]-o.At[0]) <= span })
	}
	unmatched := func(rows, others bag) bag {
		return advancingBy(kit.Stamp{span})(rows.where(func(r row) bool { return len(partners(r, others)) == 0 }))
	}
	near := b.pairing("join", b.keyed(in), b.keyed(b.anyStream()), "within: "+ticks(span), func(lefts, rights bag) (out bag) {
		for _, l := range lefts {
			out = append(out, pairs(bag{l}, partners(l, rights), 0)...)
		}
		return out
	})
	if b.oneIn(2) {
		b.offer(near.also(".left", unmatched))
	}
	if b.oneIn(2) {
		b.offer(near.also(".right", func(lefts, rights bag) bag { return unmatched(rights, lefts) }))
	}
	return near.packed()
}
