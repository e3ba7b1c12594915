package planner

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// instance is the Go value behind a custom operator.
type instance struct {
	typ     types.Type
	builder code.Expr // a func() typ
}

// signature is what a handler's method takes and gives.
type signature struct {
	takes    types.Type // nil for Start and Notify
	batched  bool
	emitters []*output
	fallible bool
}

// findMethods matches an instance's methods with the summaries, which types the outputs.
func (c *custom) findMethods(p *planning) bool {
	op := c.op
	if !c.findInstance(p) {
		return false
	}
	if c.notify != nil {
		c.handlers = append(c.handlers, c.notify)
	}
	if c.method(p, "Start") != nil {
		c.start = newHandler("Start")
		c.start.mayNotify = c.notify != nil
		for _, out := range op.outputs {
			c.start.advances[out] = lattice.Antichain{{}}
		}
		c.handlers = append(c.handlers, c.start)
	}
	ok := true
	for i, h := range c.handlers {
		ok = c.match(p, h, i < len(op.inputs)) && ok
	}
	return ok
}

func (c *custom) findInstance(p *planning) bool {
	op := c.op
	if len(op.args) == 0 {
		name, _ := p.Types.Scope().Lookup(op.kind.name).(*types.TypeName)
		if name == nil {
			p.errorf(op.pos(), "there is no Go type %s to be an instance of this operator", op.kind.name).
				Note("declare it, or pass an instance: %s(&T{})", op.kind.name)
			return false
		}
		if generic, ok := name.Type().(interface{ TypeParams() *types.TypeParamList }); ok && generic.TypeParams().Len() > 0 {
			p.errorf(op.pos(), "the Go type %s is generic", op.kind.name).Note("pass an instance: %s(&%[1]s[T]{})", op.kind.name)
			return false
		}
		c.typ = name.Type()
		c.builder = p.runtime.ops.name("Zero", c.typ)
		return true
	}
	e := p.once(op, op.args[0])
	if e == nil {
		return false
	}
	c.typ = types.Default(e.Type)
	value := p.pasteOnce(e)
	if build := signatureOf(c.typ); build != nil && build.Params().Len() == 0 && build.Results().Len() == 1 && build.TypeParams().Len() == 0 {
		c.typ, value = build.Results().At(0).Type(), call(value)
	}
	if e.isSharedValue(c.typ) {
		p.errorf(e.Pos, "every worker and key would share %s, but each needs an instance of its own", e.subject()).
			Note("write an expression that builds one, such as &T{...}, or pass a func() that does")
		return false
	}
	c.builder = lambda(nil, c.typ, code.Return{Value: value})
	return true
}

// isSharedValue reports whether an instance is a variable that refers to its state.
func (e *goExpr) isSharedValue(instance types.Type) bool {
	syntax := ast.Unparen(e.syntax)
	if address, ok := syntax.(*ast.UnaryExpr); ok {
		syntax = ast.Unparen(address.X)
	}
	switch syntax.(type) {
	case *ast.Ident, *ast.SelectorExpr:
	default:
		return false
	}
	switch instance.Underlying().(type) {
	case *types.Pointer, *types.Map:
		return signatureOf(e.Type) == nil
	}
	return false
}

func (c *custom) method(p *planning, name string) *types.Signature {
	found, _, _ := types.LookupFieldOrMethod(c.typ, true, p.Types, name)
	if method, ok := found.(*types.Func); ok {
		return method.Signature()
	}
	return nil
}

// match checks one method. A handler may leave out the emitters that only the notify line names.
func (c *custom) match(p *planning, h *handler, takesRecord bool) bool {
	op, method := c.op, c.method(p, h.method)
	allowed := func(withImplied bool) []*output {
		return slices.DeleteFunc(slices.Clone(op.outputs), func(out *output) bool {
			return h.advances[out] == nil && (!withImplied || h.implied[out] == nil)
		})
	}
	h.emitters = allowed(true)
	wanted := c.wanted(p, h, takesRecord)
	if method == nil {
		d := c.complain(p, h.method, "%s has no method %s, which operator %s needs", c.typ, h.method, op.kind.name)
		if _, basic := c.typ.(*types.Basic); basic {
			d.Note("the argument must be the operator's instance, such as &%s{...}", op.kind.name)
		} else {
			d.Note("add %s", wanted)
		}
		return false
	}
	if isInvalid(method) {
		p.reportBadGo(op.pos(), "method "+h.method+" of "+p.describe(c.typ))
		return false
	}
	params, results, lead := typesOf(method.Params()), typesOf(method.Results()), 1
	if takesRecord {
		lead++
	}
	if len(params) != lead+len(h.emitters) {
		h.emitters = allowed(false)
	}
	h.fallible = len(results) == 1 && isError(results[0])
	fits := len(params) == lead+len(h.emitters) && (len(results) == 0 || h.fallible) && !method.Variadic() &&
		types.Identical(params[0], p.runtime.flow.pointer("Op"))
	for i := 0; fits && i < len(h.emitters); i++ {
		var args *types.TypeList
		if args, fits = p.runtime.flow.pointsTo(params[lead+i], "Out"); !fits {
			break
		}
		out := h.emitters[i]
		if out.record != nil && !types.Identical(out.record, args.At(0)) {
			c.complain(p, "emitters", "output %s of %s has type %s in %s, but %s in an earlier method", out.name, op.kind.name, args.At(0), h.method, out.record).
				Note("emitters come in the order of first mention: %s", wanted)
			return false
		}
		if out.record = args.At(0); h.advances[out] == nil {
			h.advances[out] = h.implied[out]
		}
	}
	if !fits {
		c.complain(p, h.method, "method %s of %s does not fit the summaries of operator %s", h.method, c.typ, op.kind.name).
			Note("it is %s%s", h.method, strings.TrimPrefix(p.describe(method), "func")).Note("it must be %s, and may return an error", wanted)
		return false
	}
	if takesRecord {
		h.takes = params[1]
	}
	return true
}

// complain reports a mistake in the instance's type, unless an earlier use of the operator has.
func (c *custom) complain(p *planning, topic, format string, args ...any) *dsl.Diagnostic {
	if !p.isNews(c.op.kind.name, c.typ.String(), topic) {
		return new(dsl.Diagnostic)
	}
	return p.errorf(c.op.pos(), format, args...)
}

// wanted writes the signature that a method should have.
func (c *custom) wanted(p *planning, h *handler, takesRecord bool) string {
	params := []string{"op *flow.Op"}
	if takesRecord {
		params = append(params, "record T")
	}
	for _, out := range h.emitters {
		record := "..."
		if out.record != nil {
			record = p.describe(out.record)
		}
		params = append(params, fmt.Sprintf("%s *flow.Out[%s]", out.name, record))
	}
	return h.method + "(" + strings.Join(params, ", ") + ")"
}

// check holds the inputs to what the methods take, and to one key.
func (c *custom) check(p *planning) bool {
	op, ok := c.op, true
	for _, in := range op.inputs {
		h, record := c.handlers[in.index], in.from.record
		h.batched = !types.AssignableTo(record, h.takes)
		if h.batched && !types.AssignableTo(types.NewSlice(record), h.takes) {
			p.errorf(in.pos, "input %s of %s has records of type %s, but method %s takes %s", in.name, op.kind.name, record, h.method, h.takes)
			ok = false
		}
		if useWindow(in).isSessions() {
			p.errorf(in.pos, "%s cannot read sessions", op.kind.name).Note("gather each session with fold, and give it the result")
			ok = false
		}
		if !sameKey(useKey(in), op.key()) {
			p.errorf(in.pos, "inputs %s and %s of %s are not keyed alike", op.inputs[0].name, in.name, op.kind.name).
				Note("there is an instance for each key, so key them all by one type, or none")
			ok = false
		}
	}
	c.lower(p)
	return ok
}
