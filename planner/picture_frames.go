package planner

import (
	"slices"
	"strings"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/picture"
)

// frame is a block or, without one, a pipeline's body. Each use of a pipeline has its own.
type frame struct {
	within *expansion
	block  dsl.Statement
}

// groupOf goes by where the operator is written.
func (d *drawing) groupOf(op *operator) int {
	group, body := 0, d.decl.Body
	if use := op.within; use != nil {
		group, body = d.groupOf(use.entry), use.decl.Body
	}
	for statement := statementAt(body, op.pos().Offset); statement != nil; statement = statementAt(body, op.pos().Offset) {
		switch s := statement.(type) {
		case *dsl.Loop:
			group = d.group(frame{op.within, s}, picture.Group{Kind: picture.Loop, Label: "loop", Parent: group})
		case *dsl.Stable:
			group = d.group(frame{op.within, s}, picture.Group{Kind: picture.Stable, Label: quoteStable(s), Parent: group})
		}
		body = dsl.BodyOf(statement)
	}
	if op.expands != nil {
		return d.group(frame{within: op.expands}, picture.Group{Kind: picture.Pipeline, Label: "pipeline " + op.kind.name, Parent: group})
	}
	if op.isExit() {
		return d.groupOf(op.inputs[0].from.origin().op.within.entry)
	}
	return group
}

// isExit reports whether the operator stands for a pipeline's "out".
func (op *operator) isExit() bool {
	if len(op.inputs) != 1 || op.inputs[0].from == nil {
		return false
	}
	inner := op.inputs[0].from.origin().op.within
	return inner != nil && inner.entry.call == op.call
}

// statementAt gives the block's own statement at an offset, if there is a block and it has one.
func statementAt(block *dsl.Block, offset int) dsl.Statement {
	if block == nil {
		return nil
	}
	i, _ := slices.BinarySearchFunc(block.Statements, offset, func(s dsl.Statement, offset int) int { return s.Range().End.Offset - offset })
	if i < len(block.Statements) && block.Statements[i].Range().Pos.Offset <= offset {
		return block.Statements[i]
	}
	return nil
}

func (d *drawing) group(f frame, group picture.Group) int {
	if _, known := d.groups[f]; !known {
		d.groups[f], d.graph.Groups = len(d.graph.Groups), append(d.graph.Groups, group)
	}
	return d.groups[f]
}

func quoteStable(s *dsl.Stable) string {
	var options []string
	for _, arg := range s.Args {
		options = append(options, arg.Label.Value+": "+arg.Text.Value)
	}
	text := "stable"
	if len(options) > 0 {
		text += "(" + strings.Join(options, ", ") + ")"
	}
	if s.Name.Value != "" {
		return s.Name.Value + " = " + text
	}
	return text
}
