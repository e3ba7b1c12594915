package ops

import (
	"math"
	"slices"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/pages"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Ranked is a record with the value that it is ordered by.
type Ranked[F, T any] struct {
	By     F
	Record T
}

// RankBy builds a Ranked.
func RankBy[F, T any](by F, record T) Ranked[F, T] { return Ranked[F, T]{by, record} }

// Rank emits the records of each key and time in order, when the time is
// complete. It is both sort and top.
type Rank[K comparable, F, T any] struct {
	node *engine.Node
	Keys[K]
	Out engine.Outlet[T]

	ranker[F, T]
	open  shelf[K, ranking[F, T]]
	log   engine.Logger[keyed.Entry[K, Ranked[F, T]]] // for a sort with checkpoints
	spare [][]Ranked[F, T]

	others   int    // the records after each key's first, which the shelf counts
	changing func() // if set, is called before that changes
}

// ranker is the order of a sort or top, and how many records it keeps.
type ranker[F, T any] struct {
	Lead[F]  // only for a sort
	room     radixRoom[F, T]
	by       func(a, b F) int
	tieBreak func(a, b T) int
	reverse  bool
	limit    int
	ties     bool
}

func newRanker[F, T any](by func(a, b F) int, tieBreak func(a, b T) int) ranker[F, T] {
	return ranker[F, T]{by: by, tieBreak: tieBreak, limit: math.MaxInt / 4}
}

type ranking[F, T any] struct {
	records []Ranked[F, T]
	kept    int // after the last cut, which left the worst that can still win at kept-1
}

// NewRank makes a node a sort, ascending in by and then in tieBreak.
func NewRank[K comparable, F, T any](n *engine.Node, by func(a, b F) int, tieBreak func(a, b T) int) *Rank[K, F, T] {
	r := &Rank[K, F, T]{node: n, ranker: newRanker(by, tieBreak)}
	engine.NewQueue[keyed.Entry[K, Ranked[F, T]]](n, 0).Read = r.read
	r.Out.Init(n)
	r.open.init(n, n.Outputs[0], &r.Keys)
	n.Watch(n.Inputs[0])
	n.Keeps(&r.others)
	n.Advance = func() {
		eachDue(n, r.open.times, n.Depth, true, r.complete)
		n.Waiting = !r.open.times.Empty()
	}
	return r
}

// Top keeps only the n greatest, greatest first, and with ties those equal to the last.
func (r *ranker[F, T]) Top(n uint64, ties bool) {
	r.reverse, r.limit, r.ties = true, int(min(n, uint64(r.limit))), ties
}

func (r *Rank[K, F, T]) read(at lattice.Time, entries []keyed.Entry[K, Ranked[F, T]]) {
	if r.limit == 0 {
		return
	}
	if r.changing != nil {
		r.changing()
	}
	groups := r.open.at(at)
	keyed.Prefetch(groups, entries)
	touchAll(r.open.history, groups, entries)
	if r.log != nil {
		r.log.Append(engine.Chunk{Slot: at, At: at}, entries)
	}
	for i := range entries {
		entry := &entries[i]
		group := groups.Find(entry.Hash, entry.Key)
		if group == nil {
			group = r.insert(groups, entry)
		}
		before := max(len(group.records), 1)
		r.offer(group, &entry.Value)
		r.others += len(group.records) - before
	}
}

func (r *ranker[F, T]) offer(group *ranking[F, T], record *Ranked[F, T]) {
	if group.kept > 0 && r.by(record.By, group.records[group.kept-1].By) < 0 {
		return
	}
	if group.records = append(pages.Grow(group.records, 1), *record); len(group.records) >= 2*max(r.limit, group.kept) {
		r.cut(group)
	}
}

func (r *Rank[K, F, T]) insert(groups *keyed.Table[K, ranking[F, T]], entry *keyed.Entry[K, Ranked[F, T]]) *ranking[F, T] {
	group, added := groups.Insert(entry.Hash, entry.Key)
	if last := len(r.spare) - 1; added && last >= 0 {
		group.records, r.spare = r.spare[last], r.spare[:last]
	}
	return group
}

// cut sorts a group and drops the records that cannot be among the top.
func (r *ranker[F, T]) cut(group *ranking[F, T]) {
	records := group.records
	compare := func(a, b Ranked[F, T]) int {
		switch order := r.by(a.By, b.By); {
		case order == 0:
			return r.tieBreak(a.Record, b.Record)
		case r.reverse:
			return -order
		default:
			return order
		}
	}
	if len(records) >= longSort && (r.LeadNumber != nil || r.LeadText != nil) {
		records = r.room.sort(r.Lead, records, compare)
	} else {
		slices.SortFunc(records, compare)
	}
	keep := min(r.limit, len(records))
	for r.ties && keep < len(records) && r.by(records[keep].By, records[keep-1].By) == 0 {
		keep++
	}
	group.records, group.kept = records[:keep], keep
}

func (r *Rank[K, F, T]) complete(at lattice.Time) {
	if r.changing != nil {
		r.changing()
	}
	groups := r.open.take(at)
	if r.log != nil {
		r.log.Drop(at)
	}
	r.Out.Begin(at)
	for group := range groups.Drain() {
		ranking := group.Value
		r.others -= len(ranking.records) - 1
		r.cut(&ranking)
		records := ranking.records
		for i := range records {
			r.Out.Push(records[i].Record)
		}
		if cap(records) <= r.Out.Size && len(r.spare) < r.Out.Size {
			r.spare = append(r.spare, records[:0])
		}
	}
	r.open.put(groups)
}
