package random

import (
	"fmt"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

func (b *builder) loop(in *stream) (out *stream) {
	if b.scope.coordinates == len(kit.Stamp{}) {
		return b.cycle(in)
	}
	loop := b.open("loop")
	loop.coordinates++
	b.within(loop, func() {
		// Some loops have only another loop in them, or no cycle at all.
		body := pick(b, b.cycle, b.cycle, b.cycle, b.cycle, b.cycle, b.cycle, b.loop, b.aggregated)
		out = b.extend(b.offer(body(in)), b.IntN(2))
	})
	b.maybeShuffle(loop)
	for _, final := range loop.finals {
		out = b.offer(final)
	}
	return out
}

// cycle sends a stream round some operators and back, in the current scope.
func (b *builder) cycle(in *stream) *stream {
	back := b.forward()
	b.budget++ // so that no cycle is empty
	head := b.offer(b.merge(in, back))
	tail := b.extend(head, b.between(1, 3))
	b.define(back, b.backEdge(tail))
	return pick(b, head, tail)
}

// forward names a stream that define gives later.
func (b *builder) forward() *stream {
	alias := b.state(nil, "", nil)
	alias.joinable = false
	return alias
}

func (b *builder) define(alias, as *stream) {
	as.noteReader(b.scope)
	alias.head, alias.meaning = as, b.reading(as)
}

// backEdge advances time, and lets only finitely many records through.
func (b *builder) backEdge(in *stream) *stream {
	switch b.IntN(6) {
	case 0:
		return b.relay(b.young(in), b.advances())
	case 1:
		return b.stash(b.young(in), b.advance())
	case 2:
		return b.feedback(b.young(in))
	case 3:
		// There are few keys, so the data ends this cycle.
		return b.feedback(b.distinctKeys(in, b.spanOfRounds()))
	default:
		return b.limitedFeedback(in)
	}
}

func (b *builder) young(in *stream) *stream {
	age := b.between(2, 5)
	out := b.pipe(in, fmt.Sprintf("filter(kit.Age(now) < %d)", age), keeping(func(r row) bool { return r.At.Age() < age }))
	out.keyed = in.keyed
	return out.stream
}

func (b *builder) fedBack(in *stream) *stream {
	return pick(b, b.feedback, b.limitedFeedback)(in)
}

func (b *builder) feedback(in *stream) *stream {
	return b.pipe(in, "feedback()", advancingBy(b.oneRound())).stream
}

func (b *builder) limitedFeedback(in *stream) *stream {
	limit, inner, advanced := b.between(2, 4), b.scope.coordinates-1, advancingBy(b.oneRound())
	goesRound := func(r row) bool { return r.At[inner]+1 < limit }
	out := b.pipe(in, fmt.Sprintf("feedback(limit: %d)", limit), func(rows bag) bag { return advanced(rows.where(goesRound)) })
	if b.oneIn(3) {
		b.offer(out.also(".rest", keeping(not(goesRound))))
	}
	return out.stream
}
