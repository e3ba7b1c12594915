package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

// declare adds an operator declaration, and gives its name, which no other
// program of the package has.
func (b *builder) declare(kind string, lines ...string) string {
	name := fmt.Sprintf("%s%s_%d", b.name(), kind, len(b.operators))
	b.operators = append(b.operators, strings.Join(block("operator "+name, lines), "\n"))
	return name
}

// plus gives an advance as the end of a summary's line.
func (b *builder) plus(advance kit.Stamp) string {
	switch advance.Age() {
	case 0:
		return ""
	case advance[b.scope.coordinates-1]:
		return fmt.Sprint(" + ", advance.Age())
	default:
		return " + (" + b.coordinatesOf(advance) + ")"
	}
}

func (b *builder) maybeAdvance() kit.Stamp {
	if b.fixed() == b.scope.coordinates || b.oneIn(2) {
		return kit.Stamp{}
	}
	return b.advance()
}

// advances draws one advance, or two that are incomparable.
func (b *builder) advances() []kit.Stamp {
	x, y := b.advance(), b.advance()
	if x.AtMost(y) || y.AtMost(x) {
		return []kit.Stamp{x}
	}
	return []kit.Stamp{x, y}
}

func (b *builder) relayed(in *stream) *stream { return b.relay(in, b.advances()) }

func (b *builder) relay(in *stream, advances []kit.Stamp) *stream {
	var lines, literals []string
	for _, advance := range advances {
		lines, literals = append(lines, "data -> out"+b.plus(advance)), append(literals, b.literal(advance))
	}
	instance := b.instance("Relay", "Advances: []kit.Stamp{"+strings.Join(literals, ", ")+"}")
	b.pinned = b.pinned || !in.keyed
	return b.pipe(in, call(b.declare("Relay", lines...), instance), advancing(func(r row) kit.Stamp {
		return advances[r.Rec.B%len(advances)]
	})).stream
}

func (b *builder) stashed(in *stream) *stream { return b.stash(b.maybeKeyed(in), b.maybeAdvance()) }

func (b *builder) stash(in *stream, advance kit.Stamp) *stream {
	name := b.declare("Stash", "data -> out"+b.plus(advance), "notify data ->")
	advances := []kit.Stamp{advance, advance.Plus(b.oneRound())}
	b.pinned = b.pinned || !in.keyed
	return b.pipe(in, call(name, b.instance("Stash", fmt.Sprint("Keyed: ", in.keyed))), advancing(func(r row) kit.Stamp {
		return advances[r.Rec.B%2]
	})).stream
}

// gated at times feeds a gate's totals to its own queries. That needs no
// advance, since no summary leads from a query to a total.
func (b *builder) gated(in *stream) *stream {
	asked, ownTotals := b.anyStream(), b.oneIn(3)
	if ownTotals {
		asked = b.forward()
	}
	data, queries, advance := b.keyed(in), b.keyBy(asked, b.number()), b.maybeAdvance()
	name := b.declare("Gate", "notify data -> total"+b.plus(advance), "data ->", "query -> echo")
	totals := b.pipe(data, call(name, b.instance("Gate"), "query: "+queries.mention()), perGroup(0, func(group bag) (out bag) {
		for id := range group.groups(len(kit.Stamp{})) {
			sum := group.history().SumUpTo(id.At)
			out = append(out, rowAt(id.At.Plus(advance), kit.Pack(sum, sum)))
		}
		return out
	})).stream
	if ownTotals {
		b.define(asked, totals)
	}
	allQueries, swapped := b.reading(queries), changing(func(r row) kit.Rec { return kit.Swap(r.Rec) })
	b.offer(b.output(totals.statement, ".echo", func(e *evaluation) bag { return swapped(allQueries(e)) }))
	return totals
}

func (b *builder) weighed(in *stream) *stream {
	left, right, advance := b.keyed(in), b.keyed(b.anyStream()), b.maybeAdvance()
	lefts, rights := b.reading(left), b.reading(right)
	name := b.declare("Weigh", "left, right ->", "notify left, right -> out"+b.plus(advance))
	return b.state(left, call(name, "func() *kit.Weigh { return "+b.instance("Weigh")+" }", "right: "+right.mention()), func(e *evaluation) bag {
		weights := rights(e).groups(0)
		return lefts(e).each(func(r row) row {
			weight := weights[row{key: r.key}].history().SumUpTo(r.At)
			return rowAt(r.At.Plus(advance), kit.Pack(r.Rec.A, r.Rec.B+weight))
		})
	})
}

func (b *builder) ticked(in *stream) *stream {
	routed, placed := b.exchange(in)
	name, rounds, oneRound := b.declare("Ticker", "data ->", "notify data -> out"), b.between(1, 3), b.oneRound()
	b.pinned = true
	return b.state(routed, call(name, b.instance("Ticker", fmt.Sprint("Rounds: ", rounds))), func(e *evaluation) bag {
		out := bag{rowAt(kit.Stamp{}, kit.Pack(0, e.workers))}
		for worker := range e.workers {
			for at := (kit.Stamp{}); at.Age() < rounds; at = at.Plus(oneRound) {
				out = append(out, rowAt(at, kit.Pack(worker, placed(e, worker).history().SumUpTo(at))))
			}
		}
		return out
	})
}

// maybeLocated at times makes a routing operator's choice of worker show in the records.
func (b *builder) maybeLocated(routed *stream, placed placement) *stream {
	if b.isConcurrent() || b.oneIn(2) {
		return routed
	}
	b.pinned = true
	return b.state(routed, call(b.declare("Where", "data -> out"), "new(kit.Where)"), func(e *evaluation) (out bag) {
		for worker := range e.workers {
			out = slices.Concat(out, changing(func(r row) kit.Rec { return kit.Pack(worker, r.Rec.Code()) })(placed(e, worker)))
		}
		return out
	})
}
