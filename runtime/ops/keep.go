package ops

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
)

// Generated code calls a Keep function for each node in a stable block or a durable
// dataflow, once the node is set up. They are functions, and nodes reach what they
// make through interfaces, because Go compiles every method of a generic type for
// each of its uses. This way other programs do not compile any of it.

// KeepFold has a fold's open times rolled back and saved.
func KeepFold[K comparable, V, A any](f *Fold[K, V, A]) {
	if keepEntries[K, V](f.node, 0); len(f.node.Inputs) > 1 {
		keepEntries[K, A](f.node, 1).Changes = true
	}
	saveAs(keepShelf(&f.open, deepCopier[A](f.node)), "open times")
}

// KeepRunning is the same for what [Over] adds to a fold.
func KeepRunning[K comparable, V, A any](r *Running[K, V, A]) {
	saveAs(keepShelf(&r.totals, nil), "totals")
	r.backlog.node.OnRestore(func() {
		log := engine.NewLog[keyed.Entry[K, V]](r.backlog.node, "waiting values")
		r.backlog.log = log
		for chunk, values := range log.Inherited(ownedBy[K, V](r.backlog.node)) {
			r.backlog.add(chunk.At, values)
		}
	})
}

// KeepSliding is the same for what [Slide] adds.
func KeepSliding[K comparable, V, A any](s *Sliding[K, V, A]) {
	saveAs(keepShelf(&s.live, deepCopier[panes[A]](s.live.node)), "panes")
	saveAs(keepShelf(&s.totals, deepCopier[A](s.live.node)), "windows")
}

// KeepDistinct has a distinct rolled back and saved.
func KeepDistinct[K comparable, V any](d *Distinct[K, V]) {
	keepEntries[K, V](d.node, 0)
	saveAs(keepShelf(&d.seen, nil), "seen")
	saveAs(keepShelf(&d.early, nil), "waiting")
}

// KeepRank has a top or a sort rolled back and saved.
func KeepRank[K comparable, F, T any](r *Rank[K, F, T]) {
	n := r.node
	keepEntries[K, Ranked[F, T]](n, 0)
	c := keepShelf(&r.open, func(dst, src *ranking[F, T]) { *dst = ranking[F, T]{slices.Clone(src.records), src.kept} })
	var mark engine.Mark
	r.changing = func() {
		if n.FirstWrite(&mark) {
			others := r.others
			n.OnUndo(func() { r.others = others })
		}
	}
	if isTop := r.reverse; isTop {
		n.Setting("n", r.limit)
		n.Setting("ties", r.ties)
		saveAs(c, "leaders")
		n.OnRestore(func() {
			for _, table := range r.open.times.All() {
				for group := range (*keyed.Table[K, ranking[F, T]])(table).All() {
					r.others += len(group.Value.records) - 1
				}
			}
		})
		return
	}
	// A sort keeps every record, so to log them costs less than to save their keys anew.
	n.OnRestore(func() {
		log := engine.NewLog[keyed.Entry[K, Ranked[F, T]]](n, "records")
		r.log = log
		for chunk, entries := range log.Inherited(ownedBy[K, Ranked[F, T]](n)) {
			r.read(chunk.At, entries)
		}
	})
}

// KeepEntries is [engine.KeepQueue] for records that go to the owners of their keys.
func KeepEntries[K comparable, V any](n *engine.Node, input int) { keepEntries[K, V](n, input) }

func keepEntries[K comparable, V any](n *engine.Node, input int) *engine.Queue[keyed.Entry[K, V]] {
	q := engine.KeepQueue[keyed.Entry[K, V]](n, input)
	q.Owned = ownedBy[K, V](n)
	return q
}

// ownedBy gives a function that hashes a restored entry, and reports whether it is now a node's.
func ownedBy[K comparable, V any](n *engine.Node) func(*keyed.Entry[K, V]) bool {
	return func(entry *keyed.Entry[K, V]) bool { return n.Owns(keyed.Rehash(entry, n.Hash)) }
}
