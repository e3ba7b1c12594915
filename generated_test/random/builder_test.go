package random

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

// production adds an operator, or a shape of several, that reads a stream. It
// gives the new stream of kit.Rec, with its meaning.
type production struct {
	name   string
	weight int
	add    func(b *builder, in *stream) *stream
}

// productions is the grammar of random programs. A new operator is one more entry.
func productions(timed bool) []production {
	common := []production{
		{"map", 3, (*builder).mapped},
		{"slow map", 2, (*builder).mappedSlowly},
		{"filter", 2, (*builder).filtered},
		{"flatmap", 2, (*builder).flatMapped},
		{"inspect", 1, (*builder).inspected},
		{"merge", 3, (*builder).mergedWithOthers},
		{"diamond", 2, (*builder).diamond},
		{"exchange", 2, (*builder).exchanged},
		{"broadcast", 1, (*builder).broadcast},
		{"spread", 2, (*builder).spread},
		{"aggregate", 7, (*builder).aggregated},
		{"distinct", 4, (*builder).distinct},
		{"top", 2, (*builder).topped},
		{"sort", 1, (*builder).sorted},
		{"join", 5, (*builder).joined},
		{"scan", 3, (*builder).scanned},
		{"lookup", 3, (*builder).lookedUp},
		{"Stash", 2, (*builder).stashed},
		{"Gate", 2, (*builder).gated},
		{"Weigh", 2, (*builder).weighed},
		{"stable", 14, (*builder).stabilized},
	}
	if timed {
		return append(common, []production{
			{"window aggregate", 12, (*builder).windowAggregated},
			{"session aggregate", 7, (*builder).sessionAggregated},
			{"window distinct", 3, (*builder).windowDistinct},
			{"window top", 3, (*builder).windowTopped},
			{"window join", 4, (*builder).windowJoined},
			{"expiring aggregate", 4, (*builder).aggregatedWithTTL},
			{"expiring distinct", 2, (*builder).distinctWithTTL},
			{"expiring join", 3, (*builder).joinedWithTTL},
			{"join within", 7, (*builder).joinedWithin},
		}...)
	}
	// These count on times that start at zero.
	return append(common, []production{
		{"delay", 3, (*builder).delayed},
		{"feedback", 1, (*builder).fedBack},
		{"loop", 8, (*builder).loop},
		{"cycle", 2, (*builder).cycle},
		{"Relay", 1, (*builder).relayed},
		{"Ticker", 1, (*builder).ticked},
	}...)
}

// builder draws one program.
type builder struct {
	*program
	*rand.Rand
	scope  *scope    // where statements go
	pool   []*stream // streams of kit.Rec, which any later operator may read
	budget int       // productions left
	keys   keyType
	names  int
	timed  bool // every input has event time

	hasBlocks bool // it may draw stable blocks
	blocks    int  // outermost ones so far
}

// generate gives a seed's program. It draws again if one is too large.
func generate(seed uint64) *program {
	random := randomFor(seed)
draw:
	for {
		p := drawProgram(seed, random)
		p.want = map[int][]kit.Sighting{}
		for _, workers := range slices.Backward(kit.WorkerCounts) {
			var small bool
			if p.want[workers], small = p.evaluate(workers); !small {
				continue draw
			}
		}
		return p
	}
}

func randomFor(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func drawProgram(seed uint64, random *rand.Rand) *program {
	b := &builder{program: &program{seed: seed, scale: 1}, Rand: random, scope: &scope{coordinates: 1}}
	if b.top, b.timed = b.scope, b.oneIn(3); !b.timed && b.oneIn(4) {
		b.top.coordinates = 2
	}
	// A few programs have enough keys and open times to make the runtime's tables grow.
	if b.oneIn(20) {
		b.scale = 25
	}
	b.keys, b.hasBlocks, b.durable = pick(b, keyTypes...), b.oneIn(2), b.oneIn(4)
	for range b.between(1, 2) {
		b.offer(b.input())
	}
	for b.budget = b.between(2, pick(b, 6, 8, 8, 18)); b.budget > 0; {
		b.extend(b.anyStream(), 1)
	}
	// A sink that fails adds to the pool.
	for i := 0; i < len(b.pool); i++ {
		if s := b.pool[i]; !s.read || b.oneIn(12) {
			b.finish(s)
		}
	}
	b.wrapInPipelines()
	b.maybeShuffle(b.top)
	return b.program
}

// extend applies up to n productions in a row, as far as the budget goes.
func (b *builder) extend(s *stream, n int) *stream {
	var choices []production
	for _, p := range productions(b.timed) {
		if b.allows(p) {
			choices = append(choices, slices.Repeat([]production{p}, p.weight)...)
		}
	}
	for ; n > 0 && b.budget > 0; n-- {
		p := pick(b, choices...)
		b.budget--
		b.uses = append(b.uses, p.name)
		s = b.offer(p.add(b, s))
	}
	return s
}

func (b *builder) oneIn(n int) bool { return b.IntN(n) == 0 }

func (b *builder) between(least, most int) int { return least + b.IntN(most-least+1) }

func pick[T any](b *builder, choices ...T) T { return choices[b.IntN(len(choices))] }

// maybeShuffle sometimes puts a block's statements out of order, which must not matter.
func (b *builder) maybeShuffle(s *scope) {
	if b.oneIn(4) {
		b.Shuffle(len(s.statements), func(i, j int) { s.statements[i], s.statements[j] = s.statements[j], s.statements[i] })
	}
}

// offer lets later operators read a stream, and sees to it that something does.
func (b *builder) offer(s *stream) *stream {
	if !slices.Contains(b.pool, s) {
		b.pool = append(b.pool, s)
	}
	return s
}

// anyStream prefers a stream that nothing reads yet.
func (b *builder) anyStream() *stream {
	unread := slices.DeleteFunc(slices.Clone(b.pool), func(s *stream) bool { return s.read })
	if len(unread) > 0 && !b.oneIn(4) {
		return pick(b, unread...)
	}
	return pick(b, b.pool...)
}

// open adds a scope to the current one.
func (b *builder) open(header string) *scope {
	s := &scope{outer: b.scope, header: header, coordinates: b.scope.coordinates, stable: b.scope.stable, timesOut: b.scope.timesOut}
	b.scope.inner = append(b.scope.inner, s)
	return s
}

// within builds in another scope.
func (b *builder) within(s *scope, build func()) {
	before := b.scope
	b.scope = s
	build()
	b.scope = before
}

// reading gives a stream's rows as the current scope sees them.
func (b *builder) reading(s *stream) func(*evaluation) bag {
	reader := b.scope
	if reader.stable != s.scope.stable {
		return func(e *evaluation) bag { return reader.stable.admitted(e, e.seenFrom(reader, s)) }
	}
	return func(e *evaluation) bag { return e.seenFrom(reader, s) }
}

// state adds the statement "head | call".
func (b *builder) state(head *stream, call string, meaning func(*evaluation) bag) *stream {
	b.names++
	s := &statement{name: fmt.Sprint("s", b.names), scope: b.scope, head: head, call: call, joinable: !b.oneIn(8)}
	if head != nil {
		head.noteReader(b.scope)
	}
	b.scope.statements = append(b.scope.statements, s)
	return b.output(s, "", meaning)
}

// output adds one of a statement's outputs.
func (b *builder) output(s *statement, port string, meaning func(*evaluation) bag) *stream {
	out := &stream{statement: s, port: port, meaning: meaning}
	b.streams = append(b.streams, out)
	return out
}

// step is an operator with one input.
type step struct {
	*stream // its first output
	b       *builder
	input   func(*evaluation) bag // the rows that it does not refuse
}

// pipe adds an operator whose output is a function of its input.
func (b *builder) pipe(in *stream, call string, meaning func(bag) bag) step {
	return b.pipeRefusing(in, call, nil, meaning)
}

// pipeRefusing is pipe for an operator that puts some rows on .failed, unless refused is nil.
func (b *builder) pipeRefusing(in *stream, call string, refused func(row) bool, meaning func(bag) bag) step {
	all := b.reading(in)
	input := all
	if refused != nil {
		input = func(e *evaluation) bag { return all(e).where(not(refused)) }
	}
	out := b.state(in, call, func(e *evaluation) bag { return meaning(input(e)) })
	if refused != nil {
		failed := b.output(out.statement, ".failed", func(e *evaluation) bag { return all(e).where(refused) })
		b.offer(b.pipe(failed, "map(it.Record)", unchanged).stream)
	}
	return step{out, b, input}
}

// also adds another output that is a function of the same input.
func (s step) also(port string, meaning func(bag) bag) *stream {
	return s.b.output(s.statement, port, func(e *evaluation) bag { return meaning(s.input(e)) })
}
