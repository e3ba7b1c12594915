package random

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

// span is an over: option, and how many coordinates the times that share state
// have in common.
type span struct {
	option      string
	coordinates int
}

var spanOfAll = span{"over: all", 0}

// spanOfRounds keeps state while the innermost coordinate advances.
func (b *builder) spanOfRounds() span {
	if b.scope.coordinates == 1 {
		return spanOfAll
	}
	return b.spanOfEpoch()
}

func (b *builder) spanOfEpoch() span { return span{"over: epoch", max(b.scope.coordinates-1, 1)} }

func (b *builder) span() span {
	switch {
	case b.isConcurrent() && b.fixed() == b.scope.coordinates:
		return span{"", b.scope.coordinates}
	case b.isConcurrent():
		return pick(b, span{"", b.scope.coordinates}, b.spanOfEpoch())
	}
	return pick(b, span{"", b.scope.coordinates}, b.spanOfRounds(), pick(b, b.spanOfEpoch(), spanOfAll))
}

// call gives "name(arguments)", without those that are empty.
func call(name string, arguments ...string) string {
	return name + "(" + strings.Join(slices.DeleteFunc(arguments, func(a string) bool { return a == "" }), ", ") + ")"
}

// keyType is the Go type of all a program's keys. The reference knows a key as an int.
type keyType struct {
	name           string
	fromInt, toInt string // conversions of %s
}

var keyTypes = []keyType{
	{"int", "%s", "%s"},
	{"int", "5000 + (%s)", "(%s - 5000)"}, // a table's array then starts at an offset
	{"string", "kit.Spell(%s)", "len(%s)"},
	{"kit.Rec", "kit.Pack(1, %s)", "%s.B"},
}

// keyAsInt is Go for the key of a flow.Keyed or a flow.Joined.
func (b *builder) keyAsInt() string { return fmt.Sprintf(b.keys.toInt, "it.Key") }

func (b *builder) keyBy(in *stream, key function[int]) *stream {
	out := b.apply(in, "key(%s)", fmt.Sprintf(b.keys.fromInt, key.text), b.keys.name, perRow(func(r row) row { return row{r.Event, key.of(r)} }))
	out.keyed = true
	return out.stream
}

// keyed gives a stream with a key, which the caller must use. At times the key
// has to last through another operator, and later ones may use it too.
func (b *builder) keyed(in *stream) *stream {
	if in.keyed && !b.oneIn(4) {
		return in
	}
	out := b.keyBy(in, b.number())
	switch b.IntN(16) {
	case 0:
		return b.filtered(out)
	case 1:
		return b.inspected(out)
	case 2:
		return b.merge(out, b.keyed(b.anyStream()))
	case 3, 4:
		return b.offer(out)
	default:
		return out
	}
}

func (b *builder) maybeKeyed(in *stream) *stream {
	if b.oneIn(3) {
		return in
	}
	return b.keyed(in)
}

// aggregate is an operator that gives one value for a group of rows.
type aggregate struct {
	name, arguments string
	refused         func(row) bool
	// code is Go that makes an int of the value %s, a different one for each value.
	code  string
	value func(bag) int
}

func (b *builder) anyAggregate() aggregate {
	measure := b.measure()
	argument, refused := b.argument(measure.text, "int")
	measures := func(rows bag) (all []int) {
		for _, r := range rows {
			all = append(all, measure.of(r))
		}
		return all
	}
	sumOfB := summing(func(r row) int { return r.Rec.B })
	return pick(b,
		aggregate{"count", "", nil, "int(%s)", func(rows bag) int { return len(rows) }},
		aggregate{"sum", argument, refused, "%s", summing(measure.of)},
		aggregate{"min", argument, refused, "%s", func(rows bag) int { return slices.Min(measures(rows)) }},
		aggregate{"max", argument, refused, "%s", func(rows bag) int { return slices.Max(measures(rows)) }},
		aggregate{"reduce", "kit.Greatest", nil, "%s.Code()", func(rows bag) int {
			var greatest kit.Rec
			for _, r := range rows {
				greatest = kit.Greatest(greatest, r.Rec)
			}
			return greatest.Code()
		}},
		pick(b,
			aggregate{"fold", b.folding("kit.AddTo") + pick(b, "", ", merge: kit.AddSums"), nil, "%s", sumOfB},
			aggregate{"fold", "kit.AddUnlessOdd" + pick(b, "", ", merge: kit.AddSums"), func(r row) bool { return r.Rec.B%2 == 1 }, "%s", sumOfB},
		),
		b.foldInPlace(),
	)
}

// foldInPlace has an accumulator that assignment does not copy. A set would hide a
// record that a rollback left in it, so programs that recover count instead.
func (b *builder) foldInPlace() aggregate {
	if b.faults() != "" {
		weight := summing(func(r row) int { return 1 + r.Rec.A })
		return aggregate{"fold", b.folding("kit.Tally") + pick(b, "", ", merge: kit.AddTallies"), nil, "%s.Weight()", weight}
	}
	return aggregate{"fold", "kit.Collect" + pick(b, "", ", merge: kit.Union"), nil, "%s.Code()", func(rows bag) int {
		var set kit.Set
		for _, r := range rows {
			kit.Collect(&set, r.Rec)
		}
		return set.Code()
	}}
}

// folding at times gives a fold's function faults.
func (b *builder) folding(add string) string {
	if b.faults() == "" || b.oneIn(2) {
		return add
	}
	return call("kit.Folding", b.faults(), add)
}

func summing(term func(row) int) func(bag) int {
	return func(rows bag) (sum int) {
		for _, r := range rows {
			sum += term(r)
		}
		return sum
	}
}

// changes gives a group's value so far, at each time that it changes.
func (a aggregate) changes(group bag) (out bag) {
	last := -1
	for i, r := range group {
		if i+1 < len(group) && group[i+1].At == r.At {
			continue
		}
		if value := a.value(group[:i+1]); value != last {
			out, last = append(out, rowAt(r.At, kit.Pack(r.key, value))), value
		}
	}
	return out
}

func (b *builder) aggregated(in *stream) *stream {
	in = b.maybeKeyed(in)
	a, over := b.anyAggregate(), b.span()
	// An aggregate's stream means what it will be once it is packed into a kit.Rec.
	pack := "map(kit.Pack(0, " + fmt.Sprintf(a.code, "it") + "))"
	if in.keyed {
		pack = "map(kit.Pack(" + b.keyAsInt() + ", " + fmt.Sprintf(a.code, "it.Value") + "))"
	}
	values := b.pipeRefusing(in, call(a.name, a.arguments, over.option), a.refused, perGroup(over.coordinates, a.changes))
	if loop := b.scope.loop(); loop.outer != nil && over == b.spanOfEpoch() && b.oneIn(2) {
		final := values.also(".final", perGroup(over.coordinates, func(group bag) bag {
			return bag{rowAt(group[0].At.Prefix(over.coordinates), kit.Pack(group[0].key, a.value(group)))}
		}))
		b.within(loop.outer, func() { loop.finals = append(loop.finals, b.pipe(final, pack, unchanged).stream) })
	}
	return b.pipe(values.stream, pack, unchanged).stream
}

func (b *builder) distinct(in *stream) *stream {
	over := b.span()
	if in.keyed || b.oneIn(2) {
		return b.distinctKeys(in, over)
	}
	return b.pipe(in, call("distinct", over.option), func(rows bag) bag {
		return firsts(over)(rows.each(func(r row) row { return row{r.Event, r.Rec.Code()} }))
	}).stream
}

// distinctKeys keeps only the key, since any of a key's records may be the one that passes.
func (b *builder) distinctKeys(in *stream, over span) *stream {
	key := b.number()
	return b.onlyKey(b.pipe(b.keyBy(in, key), call("distinct", over.option), firsts(over)).stream, key)
}

func (b *builder) onlyKey(in *stream, key function[int]) *stream {
	meaning := changing(func(r row) kit.Rec { return kit.Pack(key.of(r)+1, key.of(r)+2) })
	return b.pipe(in, fmt.Sprintf("map(kit.Pack(%s + 1, %[1]s + 2))", key.text), meaning).stream
}

func firsts(over span) func(bag) bag {
	return perGroup(over.coordinates, func(group bag) bag { return group[:1] })
}

func (b *builder) topped(in *stream) *stream {
	n, by, ties := b.between(1, 3), b.measure(), pick(b, "", "ties: true")
	meaning := perGroup(b.scope.coordinates, best(n, by, ties != ""))
	return b.apply(b.maybeKeyed(in), call("top", fmt.Sprint(n), "%s", ties), by.text, "int", meaning).stream
}

// best is what top makes of one group.
func best(n int, by function[int], ties bool) func(bag) bag {
	return func(group bag) bag {
		slices.SortFunc(group, func(x, y row) int { return cmp.Or(by.of(y)-by.of(x), x.Rec.A-y.Rec.A, x.Rec.B-y.Rec.B) })
		if len(group) <= n {
			return group
		}
		if !ties {
			return group[:n]
		}
		return group.where(func(r row) bool { return by.of(r) >= by.of(group[n-1]) })
	}
}

func (b *builder) sorted(in *stream) *stream {
	return b.apply(b.maybeKeyed(in), "sort(%s)", b.measure().text, "int", unchanged).stream
}

func (b *builder) joined(in *stream) *stream {
	left, right, over := b.keyed(in), b.keyed(b.anyStream()), b.span()
	return b.pairing("join", left, right, over.option, func(lefts, rights bag) bag { return pairs(lefts, rights, over.coordinates) }).packed()
}

// pairs joins the rows that share a key and a prefix of time.
func pairs(lefts, rights bag, coordinates int) (out bag) {
	partners := rights.groups(coordinates)
	for id, group := range lefts.groups(coordinates) {
		for _, l := range group {
			out = append(out, partners[id].each(func(r row) row {
				return rowAt(leastAtOrAfter(l.At, r.At), kit.Pair(l.key, l.Rec, r.Rec))
			})...)
		}
	}
	return out
}

// pairing is an operator with two keyed inputs. Its stream of flow.Joined means
// what it will be once it is packed.
type pairing struct {
	*stream
	b             *builder
	lefts, rights func(*evaluation) bag
}

func (b *builder) pairing(name string, left, right *stream, option string, meaning func(lefts, rights bag) bag) pairing {
	lefts, rights := b.reading(left), b.reading(right)
	out := b.state(left, call(name, right.mention(), option), func(e *evaluation) bag { return meaning(lefts(e), rights(e)) })
	return pairing{out, b, lefts, rights}
}

// also adds another output that is a function of the same inputs.
func (p pairing) also(port string, meaning func(lefts, rights bag) bag) *stream {
	return p.b.output(p.statement, port, func(e *evaluation) bag { return meaning(p.lefts(e), p.rights(e)) })
}

func (p pairing) packed() *stream {
	return p.b.pipe(p.stream, "map(kit.Pair("+p.b.keyAsInt()+", it.Left, it.Right))", unchanged).stream
}

func leastAtOrAfter(x, y kit.Stamp) kit.Stamp {
	for i := range x {
		x[i] = max(x[i], y[i])
	}
	return x
}
