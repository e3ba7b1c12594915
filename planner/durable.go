package planner

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/planner/code"
)

// What a durable dataflow, or a stable block, needs in order to capture state.

// kept is a type whose values a node holds.
type kept struct {
	typ  types.Type
	what string // as in "its state"
	key  bool
	// changes says that users' code changes them in place, so that a rollback needs copies.
	changes bool
}

// isSaved reports whether checkpoints may find records queued at an operator.
func (p *planning) isSaved(op *operator) bool { return p.decl.Durable && op.block == nil }

// checkKept refuses what could not be saved or copied.
func (p *planning) checkKept() {
	reported := map[string]bool{}
	for _, op := range p.operators {
		for _, k := range op.keeps {
			copied := k.changes && p.outlivesSection(op)
			if !p.decl.Durable && !copied {
				continue
			}
			path, why := p.unsaveablePart(k.typ, k.key)
			if why == "" || reported[path+why] && path != "" {
				continue
			}
			reported[path+why] = true
			p.inside(op.within, func() { p.reportUnsaveable(op, k, cmp.Or(path, "it"), why) })
		}
	}
}

func (p *planning) reportUnsaveable(op *operator, k kept, path, why string) {
	cannot := "a checkpoint cannot save"
	if !p.decl.Durable {
		cannot = "a rollback cannot restore"
	}
	d := p.errorf(op.pos(), "%s %s of %s: %s is %s", cannot, k.what, op.subject(), path, why)
	if k.key {
		d.Note("a key must be the same after a restart, so use what it identifies: a number, a string, or a struct of those")
	} else {
		d.Note("tag a field `df:\"-\"` if it need not be kept, or give the type MarshalBinary and UnmarshalBinary")
	}
}

// unsaveablePart is unsaveable, but looks through the runtime's own wrappers, which users never wrote.
func (p *planning) unsaveablePart(t types.Type, asKey bool) (path, why string) {
	args, wraps := p.runtime.keyed.is(t, "Entry")
	if !wraps {
		args, wraps = p.runtime.ops.is(t, "Ranked")
	}
	if !wraps {
		return unsaveable(t, asKey)
	}
	for i := 0; i < args.Len() && why == ""; i++ {
		path, why = p.unsaveablePart(args.At(i), false)
	}
	return path, why
}

// outlivesSection reports whether an operator's state may be changed in a later section than made it.
func (p *planning) outlivesSection(op *operator) bool {
	top := op.block.outermost()
	if top == nil || top.isConcurrent() && op.block == top {
		return false
	}
	return op.kind.name == "scan" || op.inputs[0].from.window != nil ||
		slices.ContainsFunc(p.operators, func(other *operator) bool { return other.block.outermost() == top && other.movesTime() })
}

func (op *operator) movesTime() bool {
	return op.kind.custom || op.options["within"] != nil || op.inputs != nil && op.inputs[0].from.window != nil ||
		op.kind.name == "delay" || op.kind.name == "feedback"
}

// checkCursor refuses a body that a checkpoint could not put back where it was.
func (p *planning) checkCursor(op *operator, e *goExpr, b *body) bool {
	if !p.decl.Durable {
		return true
	}
	op.keeps = append(op.keeps, kept{typ: b.record, what: "the records"})
	_, isPointer := b.typ.Underlying().(*types.Pointer)
	switch hasNext := methodOf(b.typ, "Next") != nil; {
	case hasNext && isPointer:
		op.keeps = append(op.keeps, kept{typ: b.typ, what: "the cursor"})
	case !hasNext && sliceElement(b.typ) != nil:
	default:
		p.errorf(e.Pos, "a checkpoint cannot save where this input has got to: a %s has no cursor", b.typ).
			Note("read a slice, or a pointer to a struct that has a Next method and keeps its place in its fields")
		return false
	}
	return true
}

// checkTwoPhase refuses a sink that looks exactly-once and would not be.
func (p *planning) checkTwoPhase(e *goExpr) bool {
	pointer, twoPhase := types.NewPointer(e.Type), p.runtime.engine.typ("TwoPhase")
	has := slices.DeleteFunc([]string{"Prepare", "Commit", "Abort"}, func(name string) bool {
		return methodOf(e.Type, name) == nil && methodOf(pointer, name) == nil
	})
	switch {
	case len(has) < 2 || types.AssignableTo(e.Type, twoPhase):
		return true
	case types.AssignableTo(pointer, twoPhase):
		p.errorf(e.Pos, "%s has its two-phase methods on the pointer, so they would never be called", e.Type).Note("write &%s", e.subject())
		return false
	}
	p.errorf(e.Pos, "%s has %s and %s, but is not a two-phase sink, so they would never be called", e.Type, has[0], has[1]).
		Note("it needs Prepare(context.Context, uint64) ([]byte, error), Commit(context.Context, []byte) error and Abort(context.Context, uint64) error")
	return false
}

func (p *planning) isKept(n *node) bool { return p.decl.Durable || n.op.block != nil }

// keep adds a call that has some of a node's state rolled back and saved, if it may need to be.
func (p *planning) keep(n *node, keeping code.Expr) {
	if p.isKept(n) {
		n.keeping = append(n.keeping, code.Do{Call: keeping})
	}
}

func (p *planning) keepQueue(n *node, input int, element types.Type) {
	p.keep(n, call(p.runtime.engine.name("KeepQueue", element), n.handle, number(input)))
}

// keepKeyed goes by the node's constructor. Those without a Keep function of their own are timelines.
func (p *planning) keepKeyed(n *node, constructor string) {
	if own := "Keep" + strings.TrimPrefix(constructor, "New"); p.runtime.ops.Scope().Lookup(own) != nil {
		p.keep(n, p.runtime.ops.call(own, n.self))
	} else {
		p.keep(n, p.runtime.ops.call("KeepTimeline", method(n.self, "Timeline")))
	}
}

// extend gives the step that adds to a node, and keeps what it adds.
func (p *planning) extend(n *node, keep string, extension code.Expr) code.Step {
	if p.isKept(n) {
		extension = p.runtime.ops.call(keep, extension)
	}
	return code.Do{Call: extension}
}

// addSplit gives the steps that add a body to a source, with its cursor.
func (p *planning) addSplit(b *body, source, value code.Expr) steps {
	if methodOf(b.typ, "NewSplits") == nil {
		return p.addOneSplit(b, source, value)
	}
	into, found := typed("source", p.runtime.ops.pointer("Source", b.record)), typed("found", b.typ)
	return steps{code.Do{Call: p.runtime.ops.call("AddGrowing", source, value, lambda(vars(into, found), nil, p.addOneSplit(b, into, found)...))}}
}

func (p *planning) addOneSplit(b *body, source, value code.Expr) steps {
	all := steps{b.add(source, value)}
	if p.decl.Durable && methodOf(b.typ, "Next") != nil {
		all = append(all, code.Do{Call: p.runtime.ops.call("KeepCursor", source, value)})
	}
	return all
}

// keyedState gives the steps that tell a node of a durable dataflow about its keys and windows.
func (p *planning) keyedState(n *node, keyType types.Type) (all steps) {
	if !p.decl.Durable {
		return nil
	}
	if keyType != p.runtime.ops.typ("Whole") {
		n.op.keeps = append(n.op.keeps, kept{typ: keyType, what: "the keys", key: true})
		all = steps{assign(p.hasher(keyType), field(n.handle, "Hash"))}
	}
	if w := n.op.inputs[0].from.window; w != nil && !w.sessions && n.op.custom == nil {
		all = append(all, do(n.handle, "Setting", code.Text("window"), w.value))
	}
	return all
}
