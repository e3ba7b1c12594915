package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

func (b *builder) mapped(in *stream) *stream {
	salt := b.IntN(10)
	mixed := changing(func(r row) kit.Rec { return kit.Mix(r.Rec, salt) })
	switch b.IntN(5) {
	case 0:
		return b.pipe(in, "map(kit.Swap)", changing(func(r row) kit.Rec { return kit.Swap(r.Rec) })).stream
	case 1:
		return b.pipe(in, fmt.Sprintf("map(kit.Mixer(%d))", salt), mixed).stream
	case 2:
		return b.apply(in, "map(%s)", "kit.Mix(it, kit.Age(now))", "kit.Rec", mixedWithAge).stream
	default:
		return b.apply(in, "map(%s)", fmt.Sprintf("kit.Mix(it, %d)", salt), "kit.Rec", mixed).stream
	}
}

func (b *builder) mappedSlowly(in *stream) *stream {
	argument, refused := b.argument("kit.Mix(it, kit.Age(now))", "kit.Rec")
	retries := ""
	if refused != nil {
		retries = fmt.Sprint("retries: ", b.IntN(3))
	}
	return b.pipeRefusing(in, call("map", argument, fmt.Sprint("concurrency: ", b.between(1, 4)), retries), refused, mixedWithAge).stream
}

var mixedWithAge = changing(func(r row) kit.Rec { return kit.Mix(r.Rec, r.At.Age()) })

func (b *builder) filtered(in *stream) *stream {
	condition := b.condition()
	out := b.apply(in, "filter(%s)", condition.text, "bool", keeping(condition.of))
	out.keyed = in.keyed
	if b.oneIn(2) {
		b.offer(out.also(".rest", keeping(not(condition.of)))).keyed = in.keyed
	}
	return out.stream
}

func (b *builder) flatMapped(in *stream) *stream {
	meaning := func(rows bag) (out bag) {
		for _, r := range rows {
			for _, child := range kit.Offspring(r.Rec) {
				out = append(out, rowAt(r.At, child))
			}
		}
		return out
	}
	name := pick(b, "kit.Offspring", "kit.OffspringSeq")
	if b.oneIn(2) {
		return b.pipe(in, "flatmap("+name+")", meaning).stream
	}
	return b.apply(in, "flatmap(%s)", name+"(it)", "", meaning).stream
}

func (b *builder) inspected(in *stream) *stream {
	out := b.logged(in, "inspect")
	out.keyed = in.keyed
	return out
}

func (b *builder) mergedWithOthers(in *stream) *stream {
	if b.oneIn(4) {
		return b.merge(in, b.anyStream(), b.anyStream())
	}
	return b.merge(in, b.anyStream())
}

func (b *builder) diamond(in *stream) *stream {
	return b.merge(b.extend(in, b.between(1, 2)), b.extend(in, b.IntN(2)))
}

// merge either starts a chain or continues the first stream's.
func (b *builder) merge(streams ...*stream) *stream {
	var (
		head    *stream
		names   []string
		sources []func(*evaluation) bag
	)
	for i, s := range streams {
		if sources = append(sources, b.reading(s)); i == 0 && b.oneIn(2) {
			head = s
		} else {
			names = append(names, s.mention())
		}
	}
	out := b.state(head, "merge("+strings.Join(names, ", ")+")", func(e *evaluation) (out bag) {
		for _, source := range sources {
			out = append(out, source(e)...)
		}
		return out
	})
	out.keyed = !slices.ContainsFunc(streams, func(s *stream) bool { return !s.keyed })
	return out
}

// placement gives the rows that a routing operator sends to one worker.
type placement func(e *evaluation, worker int) bag

func (b *builder) exchange(in *stream) (*stream, placement) {
	route := b.measure()
	out := b.apply(in, "exchange(%s)", route.text, "int", unchanged)
	return out.stream, func(e *evaluation, worker int) bag {
		return out.input(e).where(func(r row) bool { return route.of(r)%e.workers == worker })
	}
}

func (b *builder) exchanged(in *stream) *stream { return b.maybeLocated(b.exchange(in)) }

func (b *builder) broadcast(in *stream) *stream {
	b.pinned = true
	input := b.reading(in)
	out := b.state(in, "broadcast()", func(e *evaluation) bag { return slices.Repeat(input(e), e.workers) })
	return b.maybeLocated(out, func(e *evaluation, _ int) bag { return input(e) })
}

func (b *builder) spread(in *stream) *stream { return b.pipe(in, "spread()", unchanged).stream }

func (b *builder) delayed(in *stream) *stream {
	by := b.number()
	switch b.IntN(3) {
	case 0:
		// An epoch that takes no account of the record's time can be in its past.
		goesBack := func(r row) bool { return by.of(r) < r.At[0] }
		return b.pipeRefusing(in, "delay("+by.text+")", goesBack, perRow(func(r row) row {
			r.At[0] = by.of(r)
			return r
		})).stream
	case 1:
		return b.apply(in, "delay(%s)", "now.Epoch() + uint64("+by.text+")/2", "", advancing(func(r row) kit.Stamp {
			return kit.Stamp{by.of(r) / 2}
		})).stream
	default:
		advance := b.advance()
		return b.apply(in, "delay(%s)", "kit.Later(now, kit.Stamp"+b.literal(advance)+")", "", advancingBy(advance)).stream
	}
}

// advancing is the meaning of an operator that moves each row on in time.
func advancing(by func(row) kit.Stamp) func(bag) bag {
	return perRow(func(r row) row { return rowAt(r.At.Plus(by(r)), r.Rec) })
}

func advancingBy(advance kit.Stamp) func(bag) bag {
	return advancing(func(row) kit.Stamp { return advance })
}

// oneRound is the advance of the current scope's innermost coordinate.
func (b *builder) oneRound() (advance kit.Stamp) {
	advance[b.scope.coordinates-1] = 1
	return advance
}

// advance draws an advance that is not zero.
func (b *builder) advance() (advance kit.Stamp) {
	for range b.between(1, 2) {
		advance[b.between(b.fixed(), b.scope.coordinates-1)]++
	}
	return advance
}

// literal gives "{0, 1}".
func (b *builder) literal(advance kit.Stamp) string { return "{" + b.coordinatesOf(advance) + "}" }

func (b *builder) coordinatesOf(advance kit.Stamp) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(advance[:b.scope.coordinates]), "[]"), " ", ", ")
}
