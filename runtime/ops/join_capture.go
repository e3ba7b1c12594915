package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// How a join is rolled back and saved. Its indexes only grow until their scope
// closes, so a rollback cuts them short and a checkpoint logs what they are given.

// remember comes before a section first adds to a scope.
func (j *Join[K, L, R]) remember(at lattice.Time, scope *joinScope[K, L, R], isNew bool) {
	if isNew {
		j.OnUndo(func() {
			j.dropTimes(j.scopes.Remove(at))
			j.recycle(scope)
		})
		return
	}
	left, right, times := scope.left.mark(), scope.right.mark(), len(scope.times)
	j.OnUndo(func() {
		scope.left.revert(left)
		scope.right.revert(right)
		for _, t := range scope.times[times:] {
			j.unmatched.Take(t)
		}
		scope.times = scope.times[:times]
	})
}

// rememberClosed keeps a scope whole until its section has closed too.
func (j *Join[K, L, R]) rememberClosed(at lattice.Time, scope *joinScope[K, L, R]) {
	j.OnUndo(func() {
		slot, _ := j.scopes.Insert(at)
		*slot = scope
		for _, t := range scope.times {
			j.unmatched.Add(t)
		}
	})
}

func (j *Join[K, L, R]) restore() {
	j.leftLog, j.rightLog = engine.NewLog[keyed.Entry[K, L]](j.Node, "left"), engine.NewLog[keyed.Entry[K, R]](j.Node, "right")
	for chunk, records := range j.leftLog.Inherited() {
		j.keepLeft(j.scopeOf(chunk.At), chunk.At, records)
	}
	for chunk, records := range j.rightLog.Inherited() {
		j.keepRight(j.scopeOf(chunk.At), chunk.At, records)
	}
}
