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
	*engine.Node
	Keys[K]
	Out engine.Outlet[flow.Joined[K, L, R]]

	scope  int
	scopes progress.TimeMap[*joinScope[K, L, R]]
	spare  []*joinScope[K, L, R]
}

type joinScope[K comparable, L, R any] struct {
	left  index[K, L]
	right index[K, R]
}

// spareSmallScopes is like spareSlots, for a join.
const spareSmallScopes = 1 << 12

// NewJoin makes a node a join whose state spans the times that share their
// first scope coordinates.
func NewJoin[K comparable, L, R any](n *engine.Node, scope int) *Join[K, L, R] {
	j := &Join[K, L, R]{Node: n, scope: scope}
	engine.NewQueue[keyed.Entry[K, L]](n, 0).Read = j.readLeft
	engine.NewQueue[keyed.Entry[K, R]](n, 1).Read = j.readRight
	j.Out.Init(n)
	n.Watch(n.Inputs[0])
	n.Watch(n.Inputs[1])
	n.Advance = j.closeScopes
	return j
}

func (j *Join[K, L, R]) scopeOf(at lattice.Time) *joinScope[K, L, R] {
	slot, added := j.scopes.Insert(at.Prefix(j.scope))
	if last := len(j.spare) - 1; added && last >= 0 {
		*slot, j.spare = j.spare[last], j.spare[:last]
	} else if added {
		*slot = new(joinScope[K, L, R])
		(*slot).left.init(j.Node, j.Own)
		(*slot).right.init(j.Node, j.Own)
	}
	return *slot
}

func (j *Join[K, L, R]) readLeft(at lattice.Time, records []keyed.Entry[K, L]) {
	scope := j.scopeOf(at)
	for left, rights := range matches(&scope.right, &j.Out, at, records) {
		for i := range rights {
			j.Out.Push(flow.Joined[K, L, R]{Key: left.Key, Left: left.Value, Right: rights[i]})
		}
	}
	if j.Frontier(j.Inputs[1]).Enters(at, j.scope) {
		scope.left.add(at, records)
	}
}

func (j *Join[K, L, R]) readRight(at lattice.Time, records []keyed.Entry[K, R]) {
	scope := j.scopeOf(at)
	for right, lefts := range matches(&scope.left, &j.Out, at, records) {
		for i := range lefts {
			j.Out.Push(flow.Joined[K, L, R]{Key: right.Key, Left: lefts[i], Right: right.Value})
		}
	}
	if j.Frontier(j.Inputs[0]).Enters(at, j.scope) {
		scope.right.add(at, records)
	}
}

func (j *Join[K, L, R]) closeScopes() {
	for {
		at, closed := closedScope(j.Node, j.scopes.Minimal(), j.scope)
		if !closed {
			break
		}
		if scope := j.scopes.Remove(at); len(j.spare) < spareTables || len(j.spare) < spareSmallScopes && scope.left.small() && scope.right.small() {
			scope.left.clear()
			scope.right.clear()
			j.spare = append(j.spare, scope)
		}
	}
	j.Waiting = !j.scopes.Empty()
}
