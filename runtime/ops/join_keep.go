package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// KeepJoin has a join rolled back and saved. Its indexes only grow until their
// scope closes, so a rollback cuts them short and a checkpoint logs what they are given.
func KeepJoin[K comparable, L, R any](j *Join[K, L, R]) {
	n := j.node
	keepEntries[K, L](n, 0)
	keepEntries[K, R](n, 1)
	if n.InStable() {
		j.writing = func(at lattice.Time, scope *joinScope[K, L, R], isNew bool) { rememberScope(j, at, scope, isNew) }
		j.closed = func(at lattice.Time, scope *joinScope[K, L, R]) { rememberClosed(j, at, scope) }
	}
	n.OnRestore(func() {
		// The side whose port is read is forgotten early, and with it which of the other's records matched.
		switch {
		case j.Left.Read != nil && j.Right.Read == nil:
			n.SavesOnlyFor(".left")
		case j.Right.Read != nil && j.Left.Read == nil:
			n.SavesOnlyFor(".right")
		}
		left, right := engine.NewLog[keyed.Entry[K, L]](n, "left"), engine.NewLog[keyed.Entry[K, R]](n, "right")
		j.leftLog, j.rightLog = left, right
		for chunk, records := range left.Inherited(ownedBy[K, L](n)) {
			j.storeLeft(j.scopeOf(chunk.At), chunk.At, records)
		}
		for chunk, records := range right.Inherited(ownedBy[K, R](n)) {
			j.storeRight(j.scopeOf(chunk.At), chunk.At, records)
		}
	})
}

func rememberScope[K comparable, L, R any](j *Join[K, L, R], at lattice.Time, scope *joinScope[K, L, R], isNew bool) {
	switch first := j.node.FirstWrite(&scope.mark); {
	case isNew && j.node.Undoable():
		j.node.OnUndo(func() {
			j.dropTimes(j.scopes.Remove(at).times)
			j.size -= scope.size()
			j.recycle(scope)
		})
	case first:
		left, right, times := scope.left.mark(), scope.right.mark(), len(scope.times)
		j.node.OnUndo(func() {
			j.size -= scope.size() - left.size - right.size
			scope.left.revert(left)
			scope.right.revert(right)
			j.dropTimes(scope.times[times:])
			scope.times = scope.times[:times]
		})
	}
}

// rememberClosed keeps a scope whole until its section has closed too.
func rememberClosed[K comparable, L, R any](j *Join[K, L, R], at lattice.Time, scope *joinScope[K, L, R]) {
	j.node.OnUndo(func() {
		slot, _ := j.scopes.Insert(at)
		*slot, j.size = scope, j.size+scope.size()
		for _, t := range scope.times {
			j.unmatched.Add(t)
		}
	})
}
