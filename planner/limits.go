package planner

import (
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/dsl"
)

// Limits on one dataflow.
const (
	// MaxOperators is the most operators.
	MaxOperators = 10_000
	// MaxAntichain is the most minimal summaries between two ports.
	MaxAntichain = 64
	// MaxPorts is the most inputs, and the most outputs, of a custom operator.
	MaxPorts = 64
	// MaxTypeParts is the most types that it may take to write the type of a record or key.
	MaxTypeParts = 500
	// MaxFields is the most fields of a record or key, counting those of the structs in it.
	MaxFields = 10_000
	// MaxReach is the most summaries in [Explanation.Reach].
	MaxReach = 1_000_000
)

func countOperators(block *dsl.Block) (n int) {
	for _, statement := range block.Statements {
		switch s := statement.(type) {
		case *dsl.Chain:
			n += max(len(s.Calls), 1)
		case *dsl.Stable:
			n += 1 + countOperators(s.Body)
		case *dsl.Loop:
			n += countOperators(s.Body)
		}
	}
	return n
}

// checkTypeSizes reports whether an operator's types are of a size to work with.
// They can double with each operator, as when a stream is joined with itself.
func (p *planning) checkTypeSizes(op *operator) bool {
	for _, out := range op.outputs {
		for _, t := range []types.Type{out.record, out.key} {
			switch {
			case t == nil:
			case outgrows(t, MaxTypeParts, func(t types.Type) []types.Type { return writtenParts(types.Unalias(t)) }):
				p.errorf(op.pos(), "%s gives a type that has more than the limit of %d parts", op.kind.name, MaxTypeParts).
					Note("before it, map the records to a named type that has only what you need")
				return false
			case outgrows(t, MaxFields, heldTypes):
				p.errorf(op.pos(), "%s gives a type that has more than the limit of %d fields", op.kind.name, MaxFields).
					Note("pass a pointer, or only the fields that you need")
				return false
			}
		}
	}
	return true
}

// outgrows reports whether the tree of a type's parts has more than limit of them.
func outgrows(t types.Type, limit int, parts func(types.Type) []types.Type) bool {
	for stack := []types.Type{t}; len(stack) > 0; {
		last := len(stack) - 1
		inner := parts(stack[last])
		if limit -= len(inner); limit < 0 {
			return true
		}
		stack = append(stack[:last], inner...)
	}
	return false
}

// heldTypes gives the types of the values that are stored within one of type t.
func heldTypes(t types.Type) []types.Type {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return []types.Type{u.Elem()}
	case *types.Struct:
		return writtenParts(u)
	}
	return nil
}

// overwhelmed reports whether the dataflow has more mistakes than will be shown,
// so that looking for others, and for suggestions, is wasted.
func (p *planning) overwhelmed() bool { return len(*p.problems) > dsl.MaxErrors }

// capped gives the first of one file's mistakes.
func capped(problems dsl.Diagnostics) dsl.Diagnostics {
	if len(problems) <= dsl.MaxErrors {
		return problems
	}
	slices.SortStableFunc(problems, func(a, b *dsl.Diagnostic) int { return comparePos(a.Pos, b.Pos) })
	kept := slices.Clone(problems[:dsl.MaxErrors])
	kept.Add(problems[dsl.MaxErrors].Pos, "too many errors: stopped after %d", dsl.MaxErrors)
	return kept
}
