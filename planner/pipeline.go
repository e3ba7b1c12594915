package planner

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
)

// pipelinePrefix starts the name of the stub that gives a pipeline's parameters their types.
const pipelinePrefix = "_dfgen_"

// expansion is one use of a pipeline, whose operators are inlined.
type expansion struct {
	decl  *dsl.Pipeline
	scope *goScope
	entry *operator // takes the arguments, and is the stream "in"
}

// declarePipelines adds a file's pipelines to the package's table.
func (pkg *goPackage) declarePipelines(s *source, problems *dsl.Diagnostics) {
	for _, decl := range s.Pipelines {
		if !pkg.claimOperatorName(decl.Name, problems) {
			continue
		}
		name := decl.Name.Value
		pkg.customKinds[name] = unknownKind
		if !parseParams(decl.Params, problems) || pkg.reportStubErrors(s, decl.Params.Span, problems) {
			continue
		}
		scope := pkg.scopeOf(s, pipelinePrefix+name, problems)
		if scope != nil && scope.function.Signature().Variadic() {
			problems.Add(decl.Params.Pos, "a pipeline cannot be variadic").Note("take a slice")
		} else if scope != nil {
			pkg.customKinds[name] = pipelineKind(decl, scope.function)
		}
	}
}

// pipelineKind gives the kind of a pipeline's entry.
func pipelineKind(decl *dsl.Pipeline, function *types.Func) *kind {
	k := &kind{
		name: decl.Name.Value, usage: decl.Name.Value + "(" + abbreviate(decl.Params.Value) + ")", doc: "Is a pipeline.",
		inputs: piped, args: function.Signature().Params().Len(), outputs: plain, keepsKey: true, check: checkEntry,
	}
	k.expand = func(r *resolver, entry *operator) *operator { return r.expand(entry, decl, function) }
	return k
}

// expand inlines a pipeline after its entry, and gives the operator that stands for its "out".
func (r *resolver) expand(entry *operator, decl *dsl.Pipeline, function *types.Func) *operator {
	exit := &operator{
		kind: &kind{name: entry.kind.name, outputs: plain, keepsKey: true, check: checkExit},
		call: entry.call, scope: entry.scope, within: entry.within, block: entry.block, broken: true,
	}
	exit.outputs = []*output{{op: exit, name: "out", scope: entry.scope}}
	r.operators = append(r.operators, exit)
	for outer := entry.within; outer != nil; outer = outer.entry.within {
		if outer.decl == decl {
			r.refuse(entry, entry.pos(), "pipeline %s uses itself, so it cannot be inlined", decl.Name.Value).Note("to repeat some steps, write a loop")
			return exit
		}
	}
	if len(r.operators)+countOperators(decl.Body) > MaxOperators {
		if entry.broken = true; r.isNews("too large", r.decl.Name.Value) {
			r.errorf(entry.pos(), "with this pipeline inlined, dataflow %s has over %d operators", r.decl.Name.Value, MaxOperators)
		}
		return exit
	}
	use := &expansion{decl, &goScope{r.goPackage, function, map[types.Object]*code.Var{}, r.declared}, entry}
	for param := range function.Signature().Params().Variables() {
		use.scope.params[param] = variable(untitle(decl.Name.Value) + title(param.Name()))
	}
	entry.expands, entry.namedAt = use, decl.Name.Pos
	inner := &resolver{planning: r.planning, streams: map[string]*operator{"in": entry}, missing: map[string]bool{}, within: use, stable: entry.block}
	r.inside(use, func() {
		inner.block(decl.Body, entry.scope, decl.Name.Pos)
		for _, c := range inner.pending {
			inner.connect(c)
		}
		if r.hidden = r.hidden || inner.hidden; inner.streams["out"] == nil && !inner.hidden {
			r.refuse(entry, decl.Name.Pos, "pipeline %s has no stream named out", decl.Name.Value).Note("name its last chain: out = ...")
			r.hidden = true
			return
		}
		exit.broken = false
		inner.connect(connection{&dsl.StreamRef{Span: decl.Name.Span, Name: dsl.Text{Span: decl.Name.Span, Value: "out"}}, exit.addInput("in", entry.pos())})
	})
	return exit
}

// inside does some work in a pipeline's scope, and tells with each mistake where the pipeline was used.
func (p *planning) inside(use *expansion, work func()) {
	if use == nil {
		work()
		return
	}
	outer, before := p.goScope, len(*p.problems)
	p.goScope = use.scope
	work()
	p.goScope = outer
	for _, d := range (*p.problems)[before:] {
		if p.placed[d] {
			continue
		}
		p.placed[d] = true
		for at := use; at != nil; at = at.entry.within {
			d.Note("%s: %s is used here", at.entry.pos(), at.decl.Name.Value)
		}
	}
}

func checkExit(_ *planning, op *operator) bool {
	op.passThrough(op.outputs[0])
	op.lower = func(l *loop, _ *input, r record) steps { return l.emit(op.outputs[0], r) }
	return true
}

// checkEntry evaluates a pipeline's arguments, once a run.
func checkEntry(p *planning, op *operator) bool {
	ok, scope := checkExit(p, op), op.expands.scope
	for i, arg := range op.args {
		param := scope.function.Signature().Params().At(i)
		e := p.goExpr(arg.Text, nil)
		if e == nil {
			ok = false
			continue
		}
		// A call checks what assignability alone would not: constants' ranges, and generic functions.
		const takes = "a function of the parameter"
		e.scope.Insert(types.NewVar(token.NoPos, p.Types, takes, types.NewSignatureType(nil, nil, nil, types.NewTuple(param), nil, false)))
		if p.check(e, &ast.CallExpr{Fun: &ast.Ident{NamePos: e.syntax.Pos(), Name: takes}, Args: []ast.Expr{e.syntax}}) != nil {
			p.errorf(e.Pos, "%s cannot take %s as %s, which has type %s", op.kind.name, e.subject(), param.Name(), param.Type()).
				Note("%s: the pipeline is declared here", op.expands.decl.Name.Pos)
			ok = false
			continue
		}
		op.setup = append(op.setup, bind(call(p.runtime.ops.name("Argument", param.Type()), p.pasteOnce(e)), scope.params[param]))
	}
	return ok
}
