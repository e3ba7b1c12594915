package random

import (
	"fmt"
	"slices"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

// lifetime is the options that keep state until a key has been silent for some ticks.
type lifetime struct {
	options string
	ttl     int
}

func (b *builder) lifetime() lifetime {
	ttl := b.between(1, 6)
	return lifetime{"over: all, ttl: " + ticks(ttl), ttl}
}

// each is the meaning of an operator that treats alone a key's rows between two such silences.
func (l lifetime) each(f func(life bag) bag) func(bag) bag {
	return perGroup(0, func(group bag) (out bag) {
		start := 0
		for i, r := range group {
			if i+1 == len(group) || group[i+1].At[0]-r.At[0] >= l.ttl {
				out, start = append(out, f(slices.Clone(group[start:i+1]))...), i+1
			}
		}
		return out
	})
}

func (b *builder) aggregatedWithTTL(in *stream) *stream {
	a, l := b.anyAggregate(), b.lifetime()
	for a.refused != nil {
		a = b.anyAggregate()
	}
	values := b.pipe(b.keyed(in), call(a.name, a.arguments, l.options), l.each(a.changes))
	return b.pipe(values.stream, "map(kit.Pack("+b.keyAsInt()+", "+fmt.Sprintf(a.code, "it.Value")+"))", unchanged).stream
}

func (b *builder) distinctWithTTL(in *stream) *stream {
	key, l := b.number(), b.lifetime()
	passed := perGroup(0, func(group bag) (out bag) {
		for _, r := range group {
			if len(out) == 0 || r.At[0]-out[len(out)-1].At[0] >= l.ttl {
				out = append(out, r)
			}
		}
		return out
	})
	return b.onlyKey(b.pipe(b.keyBy(in, key), call("distinct", l.options), passed).stream, key)
}

func (b *builder) joinedWithTTL(in *stream) *stream {
	l := b.lifetime()
	// meaning gives f the rows of each side in each life, and the life's last time.
	meaning := func(f func(lefts, rights bag, last kit.Stamp) bag) func(lefts, rights bag) bag {
		return func(lefts, rights bag) bag {
			return l.each(func(life bag) bag {
				first, last := life[0], life[len(life)-1]
				inLife := func(r row) bool { return r.key == first.key && first.At[0] <= r.At[0] && r.At[0] <= last.At[0] }
				return f(lefts.where(inLife), rights.where(inLife), kit.Stamp{last.At[0] + l.ttl - 1})
			})(slices.Concat(lefts, rights))
		}
	}
	both := b.pairing("join", b.keyed(in), b.keyed(b.anyStream()), l.options, meaning(func(lefts, rights bag, _ kit.Stamp) bag {
		return pairs(lefts, rights, 0)
	}))
	if b.oneIn(2) {
		b.offer(both.also(".left", meaning(func(lefts, rights bag, last kit.Stamp) bag {
			return lefts.where(func(row) bool { return len(rights) == 0 }).each(func(r row) row { return rowAt(last, r.Rec) })
		})))
	}
	return both.packed()
}
