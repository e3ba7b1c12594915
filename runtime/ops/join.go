package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Join pairs each two records that share a key and a scope, as soon as the
// second arrives, at the least time at or after both.
type Join[K comparable, L, R any] struct {
	node *engine.Node
	Keys[K]
	Out engine.Outlet[flow.Joined[K, L, R]]
	// Left and Right have the records with no partner, each at its own time, once none can come.
	Left  engine.Outlet[L]
	Right engine.Outlet[R]
	// PackLeft and PackRight let it replace the short slices in a side's records with copies.
	PackLeft, PackRight bool

	scope  int
	scopes progress.TimeMap[*joinScope[K, L, R]]
	spare  []*joinScope[K, L, R]
	size   int // records in the scopes

	// These are set by [KeepJoin], if the run has a use for them.
	leftLog  engine.Logger[keyed.Entry[K, L]]
	rightLog engine.Logger[keyed.Entry[K, R]]
	writing  func(at lattice.Time, scope *joinScope[K, L, R], isNew bool)
	closed   func(at lattice.Time, scope *joinScope[K, L, R])

	unmatched *engine.Agenda[struct{}] // the times of records that may be; nil unless Left or Right is read
	midStep   bool                     // the step has read a batch, which a new capability might not cover
	lingering bool
	held      lattice.Time // covers the partial aggregates that linger
}

type joinScope[K comparable, L, R any] struct {
	left  index[K, L]
	right index[K, R]
	times []lattice.Time // that it has put on the agenda
	mark  engine.Mark
}

func (s *joinScope[K, L, R]) size() int { return s.left.size + s.right.size }

const (
	// spareSmallScopes is like spareSlots, for a join.
	spareSmallScopes = 1 << 12
	// lingeringBatch is the size of a batch that more are likely to follow.
	lingeringBatch = 64
)

// NewJoin makes a node a join whose state spans the times that share their
// first scope coordinates. A second output holds the capabilities for Left and Right.
func NewJoin[K comparable, L, R any](n *engine.Node, scope int) *Join[K, L, R] {
	j := &Join[K, L, R]{node: n, scope: scope}
	engine.NewQueue[keyed.Entry[K, L]](n, 0).Read = j.readLeft
	engine.NewQueue[keyed.Entry[K, R]](n, 1).Read = j.readRight
	j.Out.Init(n)
	j.Left.Init(n)
	j.Right.Init(n)
	if len(n.Outputs) > 1 {
		j.unmatched = engine.NewAgenda[struct{}](n, n.Outputs[1])
	}
	n.Watch(n.Inputs[0])
	n.Watch(n.Inputs[1])
	n.Advance = j.advance
	n.Keeps(&j.size)
	return j
}

func (j *Join[K, L, R]) scopeOf(at lattice.Time) *joinScope[K, L, R] {
	slot, added := j.scopes.Insert(at.Prefix(j.scope))
	if last := len(j.spare) - 1; added && last >= 0 {
		*slot, j.spare = j.spare[last], j.spare[:last]
	} else if added {
		*slot = new(joinScope[K, L, R])
		(*slot).left.init(j.node, j.Own)
		(*slot).right.init(j.node, j.Own)
		(*slot).left.packs, (*slot).right.packs = j.PackLeft, j.PackRight
	}
	if j.writing != nil {
		j.writing(at.Prefix(j.scope), *slot, added)
	}
	return *slot
}

// needsLeft reports whether a right record may yet look for the left ones in a time's scope.
func (j *Join[K, L, R]) needsLeft(at lattice.Time) bool {
	return j.Right.Read != nil || j.node.Frontier(j.node.Inputs[1]).Enters(at, j.scope)
}

func (j *Join[K, L, R]) needsRight(at lattice.Time) bool {
	return j.Left.Read != nil || j.node.Frontier(j.node.Inputs[0]).Enters(at, j.scope)
}

func (j *Join[K, L, R]) readLeft(at lattice.Time, records []keyed.Entry[K, L]) {
	scope := j.scopeOf(at)
	for left, rights := range matches(&scope.right, &j.Out, at, records) {
		for i := range rights {
			j.Out.Push(flow.Joined[K, L, R]{Key: left.Key, Left: left.Value, Right: rights[i]})
		}
	}
	switch {
	case j.needsLeft(at):
		j.storeLeft(scope, at, records)
	case j.Left.Read != nil:
		emitMisses(&scope.right, &j.Left, at, records)
	case j.writing == nil: // no rollback can need it
		j.size -= scope.left.abandon()
	}
	j.afterBatch(at, len(records))
}

func (j *Join[K, L, R]) storeLeft(scope *joinScope[K, L, R], at lattice.Time, records []keyed.Entry[K, L]) {
	scope.left.add(at, records)
	j.size += len(records)
	if j.leftLog != nil {
		j.leftLog.Append(engine.Chunk{Slot: at.Prefix(j.scope), At: at}, records)
	}
	if j.Left.Read != nil {
		j.holdUnmatched(scope, at)
	}
}

func (j *Join[K, L, R]) readRight(at lattice.Time, records []keyed.Entry[K, R]) {
	scope := j.scopeOf(at)
	for right, lefts := range matches(&scope.left, &j.Out, at, records) {
		for i := range lefts {
			j.Out.Push(flow.Joined[K, L, R]{Key: right.Key, Left: lefts[i], Right: right.Value})
		}
	}
	switch {
	case j.needsRight(at):
		j.storeRight(scope, at, records)
	case j.Right.Read != nil:
		emitMisses(&scope.left, &j.Right, at, records)
	case j.writing == nil:
		j.size -= scope.right.abandon()
	}
	j.afterBatch(at, len(records))
}

func (j *Join[K, L, R]) storeRight(scope *joinScope[K, L, R], at lattice.Time, records []keyed.Entry[K, R]) {
	scope.right.add(at, records)
	j.size += len(records)
	if j.rightLog != nil {
		j.rightLog.Append(engine.Chunk{Slot: at.Prefix(j.scope), At: at}, records)
	}
	if j.Right.Read != nil {
		j.holdUnmatched(scope, at)
	}
}

func (j *Join[K, L, R]) holdUnmatched(scope *joinScope[K, L, R], at lattice.Time) {
	if _, added := j.unmatched.Add(at); added {
		scope.times = append(scope.times, at)
	}
}

// afterBatch takes a capability for partial aggregates that are to linger.
func (j *Join[K, L, R]) afterBatch(at lattice.Time, records int) {
	switch {
	case j.node.InStable(): // a section must leave nothing unsent
	case j.lingering && !j.held.LessEq(at):
		j.stopLingering()
	case !j.lingering && !j.midStep && j.unmatched == nil && records >= lingeringBatch:
		if j.Out.Flush(); j.node.Deferring() {
			j.node.Hold(j.node.Outputs[0], at)
			j.lingering, j.held = true, at
		}
	}
	j.midStep, j.node.Linger = true, j.lingering
}

func (j *Join[K, L, R]) stopLingering() {
	j.node.Release(j.node.Outputs[0], j.held)
	j.lingering = false
}

// advance lets partial aggregates linger for as long as their time is not
// complete, since no aggregate could emit before then.
func (j *Join[K, L, R]) advance() {
	if j.closeScopes(); j.unmatched != nil && j.writing == nil {
		j.settleSides()
	}
	if j.lingering && !j.node.Frontier(j.node.Inputs[0]).LessEq(j.held) && !j.node.Frontier(j.node.Inputs[1]).LessEq(j.held) {
		j.stopLingering()
	}
	j.midStep, j.node.Linger = false, j.lingering
}

func (j *Join[K, L, R]) closeScopes() {
	for {
		at, closed := closedScope(j.node, j.scopes.Minimal(), j.scope)
		if !closed {
			break
		}
		scope := j.scopes.Remove(at)
		j.size -= scope.size()
		if j.leftLog != nil {
			j.leftLog.Drop(at)
			j.rightLog.Drop(at)
		}
		if j.dropTimes(scope.times); j.closed != nil {
			j.closed(at, scope)
		}
		emitUnmatched(&scope.left, &scope.right, &j.Left)
		emitUnmatched(&scope.right, &scope.left, &j.Right)
		if j.closed == nil {
			j.recycle(scope)
		}
	}
	j.node.Waiting = !j.scopes.Empty()
}

// settleSides lets go of a side's unmatched records when the other side has ended,
// so that a stream which is joined to a table need not end too.
func (j *Join[K, L, R]) settleSides() {
	for _, at := range j.scopes.Minimal() {
		scope := *j.scopes.Find(at)
		switch {
		case len(scope.times) == 0:
			continue
		case !j.needsLeft(at):
			j.size -= settle(&scope.left, &scope.right, &j.Left, j.leftLog, at)
		case !j.needsRight(at):
			j.size -= settle(&scope.right, &scope.left, &j.Right, j.rightLog, at)
		default:
			continue
		}
		j.dropTimes(scope.times)
		scope.times = scope.times[:0]
	}
}

// dropTimes gives up a scope's capabilities, when the step commits.
func (j *Join[K, L, R]) dropTimes(times []lattice.Time) {
	for _, t := range times {
		j.unmatched.Take(t)
	}
}

func (j *Join[K, L, R]) recycle(scope *joinScope[K, L, R]) {
	if scope.times = scope.times[:0]; len(j.spare) < spareTables || len(j.spare) < spareSmallScopes && scope.left.small() && scope.right.small() {
		scope.left.clear()
		scope.right.clear()
		j.spare = append(j.spare, scope)
	}
}
