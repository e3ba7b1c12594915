package planner

import (
	"go/ast"
	"slices"

	"github.com/dfgen/dfgen/dsl"
)

// cursor is a place in a .df file, and the syntax around it from the outside in.
type cursor struct {
	*Analysis
	file   *source
	offset int

	decl   dsl.Span // of a dataflow or a pipeline
	params dsl.Text
	custom *dsl.Operator
	chain  *dsl.Chain
	call   *dsl.Call
	arg    *dsl.Arg
}

func (a *Analysis) cursorAt(path string, offset int) *cursor {
	c := &cursor{Analysis: a, file: &source{File: new(dsl.File)}, offset: offset}
	if i := slices.IndexFunc(a.sources, func(s *source) bool { return s.Path == path }); i >= 0 {
		c.file = a.sources[i]
	}
	for _, d := range c.file.Dataflows {
		c.enter(d.Span, d.Params, d.Body)
	}
	for _, d := range c.file.Pipelines {
		c.enter(d.Span, d.Params, d.Body)
	}
	c.custom = around(c, c.file.Operators)
	return c
}

func (c *cursor) enter(decl dsl.Span, params dsl.Text, body *dsl.Block) {
	if !c.isIn(decl) {
		return
	}
	c.decl, c.params = decl, params
	for statement := statementAt(body, c.offset); statement != nil; statement = statementAt(dsl.BodyOf(statement), c.offset) {
		c.chain, _ = statement.(*dsl.Chain)
		if s, ok := statement.(*dsl.Stable); ok && c.offset <= s.Body.Pos.Offset { // its heading is like a call
			c.chain = &dsl.Chain{Name: s.Name, Calls: []*dsl.Call{{Span: s.Span, Name: s.Keyword, Args: s.Args}}}
		}
		if c.chain != nil {
			if c.call = around(c, c.chain.Calls); c.call != nil {
				c.arg = around(c, c.call.Args)
			}
			return
		}
	}
}

// around gives the piece of syntax that the cursor is in, or nil.
func around[T dsl.Statement](c *cursor, list []T) (found T) {
	if i := slices.IndexFunc(list, func(item T) bool { return c.isIn(item.Range()) }); i >= 0 {
		found = list[i]
	}
	return found
}

// isIn is also true just after the span, where the cursor is when a name has been typed.
func (c *cursor) isIn(span dsl.Span) bool {
	return span.Pos.IsValid() && span.Pos.Filename == c.file.Path && span.Pos.Offset <= c.offset && c.offset <= span.End.Offset
}

// operators gives those that are written in the cursor's declaration. A pipeline's are from its first use.
func (c *cursor) operators() (*planning, []*operator) {
	for _, p := range c.plannings {
		var use *expansion
		if p.decl.Span != c.decl {
			i := slices.IndexFunc(p.operators, func(op *operator) bool { return op.expands != nil && op.expands.decl.Span == c.decl })
			if i < 0 {
				continue
			}
			use = p.operators[i].expands
		}
		return p, slices.DeleteFunc(slices.Clone(p.operators), func(op *operator) bool {
			return op.within != use && (use == nil || op != use.entry)
		})
	}
	return nil, nil
}

// streams gives the operators that have names in the cursor's declaration.
func (c *cursor) streams() map[string]*operator {
	named := map[string]*operator{}
	_, operators := c.operators()
	for _, op := range operators {
		if op.expands != nil && op.expands.decl.Span == c.decl {
			named["in"] = op
		} else if op.name != "" {
			named[op.name] = op
		}
	}
	return named
}

// operator gives the one that the cursor's call stands for, or nil.
func (c *cursor) operator() *operator {
	_, operators := c.operators()
	for _, op := range operators {
		if c.call != nil && op.call.Span == c.call.Span && !op.isExit() {
			return op
		}
	}
	return nil
}

// streamRef gives the stream's name that the cursor is in, if it is in one.
func (c *cursor) streamRef() *dsl.StreamRef {
	if c.chain != nil && c.chain.Source != nil && c.isIn(c.chain.Source.Span) {
		return c.chain.Source
	}
	if c.arg == nil || !c.isIn(c.arg.Text.Span) {
		return nil
	}
	ref, ok := dsl.ParseStreamRef(c.arg.Text)
	if op := c.operator(); !ok || op == nil || !slices.ContainsFunc(op.inputs, func(in *input) bool { return in.pos == ref.Pos }) {
		return nil
	}
	return ref
}

// goExpr gives the Go that the cursor is in, typed as far as its first mistake, or nil.
func (c *cursor) goExpr() *goExpr {
	p, operators := c.operators()
	if len(operators) == 0 {
		return nil
	}
	find := func() *goExpr {
		if i := slices.IndexFunc(p.goExprs, func(e *goExpr) bool { return c.isIn(e.Span) }); i >= 0 {
			return p.goExprs[i]
		}
		return nil
	}
	// Planning does not reach an argument of an operator that has some other mistake.
	switch op := c.operator(); {
	case find() != nil:
	case c.isIn(c.params.Span):
		p.inside(operators[len(operators)-1].within, func() { p.goExpr(asFuncType(c.params), nil) })
	case c.arg != nil && op != nil && len(op.inputs) > 0 && op.inputs[0].known():
		p.inside(op.within, func() { p.goExpr(c.arg.Text, op.record()) })
	case c.arg != nil:
		p.inside(operators[len(operators)-1].within, func() { p.goExpr(c.arg.Text, nil) })
	}
	return find()
}

// identIn gives the name at the cursor, and the selector whose second half it is, if any.
func (c *cursor) identIn(e *goExpr) (*ast.Ident, *ast.SelectorExpr) {
	pos := e.file.Pos(c.offset - e.Pos.Offset)
	var selector *ast.SelectorExpr
	for node := range ast.Preorder(e.syntax) {
		switch n := node.(type) {
		case *ast.SelectorExpr:
			if n.Sel.Pos() <= pos && pos <= n.Sel.End() {
				selector = n
			}
		case *ast.Ident:
			if n.Pos() <= pos && pos <= n.End() {
				return n, selector
			}
		}
	}
	return nil, nil
}
