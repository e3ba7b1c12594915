package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// has reports whether a key has any record. The index must have been sorted, or probed for that key.
func (x *index[K, V]) has(hash uint64, key K) bool {
	if group := x.numbers.Lookup(hash, key); group != nil && x.numbered.run(*group).end > 0 {
		return true
	}
	return x.direct != nil && keyed.Small(hash) < keyed.SmallBound && x.direct.run(uint32(keyed.Small(hash))).end > 0
}

func (x *index[K, V]) sortAll() {
	if x.numbered.sortAll(); x.direct != nil {
		x.direct.sortAll()
	}
}

// emitUnmatched emits, each at its own time, the records whose keys another index lacks.
func emitUnmatched[K comparable, V, W any](x *index[K, V], other *index[K, W], out *engine.Outlet[V]) {
	if out.Read == nil {
		return
	}
	x.sortAll()
	other.sortAll()
	emit := func(g *groups[V], group uint32, hash uint64, key K) {
		if r := g.run(group); r.end > 0 && !other.has(hash, key) {
			for ; r.end > 0; r = g.before(r) {
				out.Begin(g.times[r.time])
				for i := r.start; i < r.end; i++ {
					out.Push(*g.records.at(i))
				}
			}
		}
	}
	for number := range x.numbers.All() {
		emit(&x.numbered, number.Value, number.Hash, number.Key)
	}
	for key := uint32(0); x.direct != nil && key < x.direct.bound; key++ {
		emit(x.direct, key, keyed.Integer(uint64(key)), keyed.SmallKey[K](uint64(key)))
	}
}

// emitMisses emits the probes that [matches] has just found nothing for.
func emitMisses[K comparable, V, P any](x *index[K, V], out *engine.Outlet[P], at lattice.Time, probes []keyed.Entry[K, P]) {
	out.Begin(at)
	for i := range probes {
		if probe := &probes[i]; !x.has(probe.Hash, probe.Key) {
			out.Push(probe.Value)
		}
	}
}

// settle is emitUnmatched for an index that is of no more use. It gives the number of records that it frees.
func settle[K comparable, V, W any](
	x *index[K, V], other *index[K, W], out *engine.Outlet[V], log engine.Logger[keyed.Entry[K, V]], scope lattice.Time,
) (freed int) {
	if log != nil {
		log.Drop(scope)
	}
	emitUnmatched(x, other, out)
	freed = x.size
	x.abandon()
	x.clear()
	return freed
}
