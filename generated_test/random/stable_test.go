package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

// stable is an outermost stable block. Faults must not change what a program gives,
// so the reference ignores blocks, except for the sections that give up.
type stable struct {
	number     int // from one
	depth      int // the coordinates of its sections
	concurrent bool
	// doomed, if set, gives the sections that give up.
	doomed func(*evaluation) bag
}

// faults is Go for the kit.Faults of the current block, or "" if there is no use for them.
func (b *builder) faults() string {
	switch {
	case b.scope.stable != nil:
		return fmt.Sprintf("log.In(%d)", b.scope.stable.number)
	case b.durable:
		return "log.In(0)"
	default:
		return ""
	}
}

// instance gives a custom operator's instance, with any faults.
func (b *builder) instance(kind string, fields ...string) string {
	if faults := b.faults(); faults != "" {
		fields = append(fields, "Faults: "+faults)
	}
	return "&kit." + kind + "{" + strings.Join(fields, ", ") + "}"
}

// fixed gives how many coordinates must not advance here. The reference cannot say
// what is lost with a section that gives up, unless that is just its input.
func (b *builder) fixed() int {
	if s := b.scope.stable; s != nil && (s.concurrent || s.doomed != nil) {
		return s.depth
	}
	return 0
}

func (b *builder) isConcurrent() bool { return b.scope.stable != nil && b.scope.stable.concurrent }

// allows reports whether a production may be drawn here.
func (b *builder) allows(p production) bool {
	switch p.name {
	case "stable":
		return b.hasBlocks
	case "map", "slow map", "filter", "flatmap", "inspect", "merge", "diamond", "exchange", "spread",
		"aggregate", "distinct", "top", "sort", "join":
		return true
	case "loop":
		return b.fixed() < len(kit.Stamp{})
	case "broadcast", "scan", "lookup", "Gate", "Weigh":
		return !b.isConcurrent()
	case "Stash", "feedback", "cycle", "Relay":
		return b.fixed() < b.scope.coordinates
	default:
		return b.fixed() == 0
	}
}

func (b *builder) stabilized(in *stream) (out *stream) {
	if b.scope.stable != nil {
		return b.fill(b.innerBlock(), in)
	}
	b.blocks++
	b.budget++
	s := &stable{number: b.blocks, depth: b.scope.coordinates, concurrent: b.oneIn(5)}
	block := b.open("")
	block.stable, block.isStable = s, true
	if s.depth == 1 && b.oneIn(5) {
		b.doom(block, in)
		defer b.readFailed(block)
		return b.fill(block, in)
	}
	b.within(block, func() {
		block.header = call("stable", "retries: 1000", b.concurrency(), pick(b, b.backoff, b.timeout)())
		sections := s.depth
		if s.concurrent {
			sections = 0
		}
		entered := b.pipe(in, fmt.Sprintf("inspect(%s.Enter(%d, %d, now, it))", b.faults(), len(b.sites), sections), unchanged).stream
		entered.keyed, in = in.keyed, entered
		b.sites = append(b.sites, in)
	})
	return b.fill(block, b.offer(in))
}

func (b *builder) fill(block *scope, in *stream) (out *stream) {
	b.budget++ // so that no block is empty
	b.within(block, func() { out = b.extend(in, b.between(1, 5)) })
	b.maybeShuffle(block)
	return out
}

// innerBlock at times gives one that is there already, so that records pass both ways between siblings.
func (b *builder) innerBlock() *scope {
	if siblings := slices.DeleteFunc(slices.Clone(b.scope.inner), func(s *scope) bool { return !s.isStable }); len(siblings) > 0 && b.oneIn(3) {
		return pick(b, siblings...)
	}
	block := b.open("")
	block.isStable = true
	b.within(block, func() {
		block.header = call("stable", pick(b, "", "retries: 0", "retries: 1", "retries: 10"), b.backoff(), b.timeout())
	})
	return block
}

func (b *builder) concurrency() string {
	if !b.isConcurrent() {
		return ""
	}
	return fmt.Sprint("concurrency: ", b.between(1, 4))
}

func (b *builder) backoff() string { return pick(b, "", "backoff: kit.Tick") }

func (b *builder) timeout() string {
	// A timeout that a busy machine causes would use up a doomed block's few retries.
	if b.scope.stable.doomed != nil || !b.oneIn(2) {
		return ""
	}
	b.scope.timesOut = true
	return "timeout: " + b.faults() + ".Timeout()"
}

// doom makes the sections give up in which a stream has certain records.
func (b *builder) doom(block *scope, in *stream) {
	entering := b.reading(in)
	block.stable.doomed = func(e *evaluation) bag {
		return perGroup(1, func(group bag) bag { return group[:1] })(entering(e).
			where(func(r row) bool { return kit.Doomed(r.Rec) }).
			each(func(r row) row { return rowAt(r.At, kit.Pack(1, r.At.Age())) }))
	}
	b.within(block, func() {
		block.header = fmt.Sprintf("block%d = ", block.stable.number) + call("stable", fmt.Sprint("retries: ", kit.MostFaults), b.concurrency())
		// The slower that this fails, the more there is to undo.
		slowly := pick(b, "kit.Doom", "kit.Doom(kit.Blocking(ctx, it))")
		b.offer(b.pipe(b.spread(in), "inspect("+slowly+")", unchanged).stream)
	})
}

func (b *builder) readFailed(block *scope) {
	failed := b.output(&statement{name: fmt.Sprint("block", block.stable.number), scope: b.scope}, ".failed", block.stable.doomed)
	b.offer(b.pipe(failed, "map(kit.Pack(1, kit.Age(it.Record)))", unchanged).stream)
}

// admitted drops the rows that enter a block in a section that gives up.
func (s *stable) admitted(e *evaluation, rows bag) bag {
	if s == nil || s.doomed == nil {
		return rows
	}
	doomed := s.doomed(e)
	return rows.where(func(r row) bool { return !slices.ContainsFunc(doomed, func(d row) bool { return d.At[0] == r.At[0] }) })
}
