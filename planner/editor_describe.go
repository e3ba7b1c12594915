package planner

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/dsl"
)

// Description is what an editor says about a name.
type Description struct {
	Code       string  // a declaration, or a type
	Doc        string  // plain text
	Manual     string  // a built-in operator's entry in Markdown, which says all that Doc does
	Definition dsl.Pos // not valid for what is built in
}

// Describe tells of the name at an offset in a file. Its Code is empty if there is none.
func (a *Analysis) Describe(path string, offset int) Description {
	c := a.cursorAt(path, offset)
	switch ref := c.streamRef(); {
	case ref != nil && c.isIn(ref.Name.Span):
		return c.describeStream(ref.Name.Value, "")
	case ref != nil:
		return c.describeStream(ref.Name.Value, ref.Port.Value)
	case c.chain != nil && c.isIn(c.chain.Name.Span):
		return c.describeStream(c.chain.Name.Value, "")
	case c.call != nil && (c.isIn(c.call.Name.Span) || c.arg != nil && c.isIn(c.arg.Label.Span)):
		return c.describeCall()
	case c.custom != nil:
		return c.describeCustom()
	}
	if e := c.goExpr(); e != nil {
		if ident, _ := c.identIn(e); ident != nil && e.info.ObjectOf(ident) != nil {
			p, _ := c.operators()
			return p.describeObject(e.info.ObjectOf(ident), e)
		}
	}
	return Description{}
}

func (c *cursor) describeStream(name, port string) Description {
	op := c.streams()[name]
	if op == nil {
		return Description{}
	}
	p, _ := c.operators()
	d := Description{Code: "stream " + name, Definition: op.namedAt}
	var out *output
	if port != "" {
		d.Code, out = d.Code+"."+port, op.output(port)
	} else if op.hasMainOutput() {
		out = op.outputs[0]
	}
	if out != nil && out.record != nil {
		d.Code += " of " + p.describeStream(out)
	}
	return d
}

func (c *cursor) describeCall() Description {
	d := c.describeOperator(c.call.Name.Value)
	p, operators := c.operators()
	// A pipeline's outputs are those of its exit, which follows its entry.
	for _, op := range slices.Backward(operators) {
		if op.call.Span != c.call.Span || d.Code == "" {
			continue
		}
		for _, out := range op.outputs {
			if out.record != nil && out.isMain() {
				d.Code += "\n// gives " + p.describeStream(out)
			} else if out.record != nil {
				d.Code += "\n// ." + out.name + " gives " + p.describeStream(out)
			}
		}
		break
	}
	return d
}

// describeOperator goes by the syntax alone.
func (a *Analysis) describeOperator(name string) Description {
	for _, f := range families {
		for _, k := range f.kinds {
			if k.name == name {
				return Description{Code: k.usage, Doc: k.summary(), Manual: f.hover(k)}
			}
		}
	}
	for _, s := range a.sources {
		for _, decl := range s.Pipelines {
			if decl.Name.Value == name {
				return Description{Code: "pipeline " + name + "(" + decl.Params.Value + ")", Doc: commentText(decl.Doc), Definition: decl.Name.Pos}
			}
		}
		for _, decl := range s.Operators {
			if decl.Name.Value == name {
				return Description{Code: "operator " + name, Doc: commentText(decl.Doc), Definition: decl.Name.Pos}
			}
		}
	}
	return Description{}
}

func commentText(comments []dsl.Comment) string {
	var group ast.CommentGroup
	for _, comment := range comments {
		group.List = append(group.List, &ast.Comment{Text: comment.Value})
	}
	return strings.TrimSpace(group.Text())
}

// describeCustom leads from an operator's name to its Go type, and from an input to its method.
func (c *cursor) describeCustom() Description {
	var handler string
	if line := around(c, c.custom.Paths); line != nil {
		if handler = around(c, line.Inputs).Value; handler == "" {
			return Description{}
		}
	} else if !c.isIn(c.custom.Name.Span) {
		return Description{}
	}
	for _, p := range c.plannings {
		for _, op := range p.operators {
			if op.custom == nil || op.kind.name != c.custom.Name.Value || op.custom.typ == nil {
				continue
			}
			if object := declarationOf(op.custom.typ, handler, p.Types); object != nil {
				return p.describeObject(object, nil)
			}
		}
	}
	return Description{}
}

func declarationOf(instance types.Type, input string, from *types.Package) types.Object {
	if input != "" {
		method, _, _ := types.LookupFieldOrMethod(instance, true, from, title(input))
		return method
	}
	if pointer, ok := instance.(*types.Pointer); ok {
		instance = pointer.Elem()
	}
	if named, ok := types.Unalias(instance).(*types.Named); ok {
		return named.Obj()
	}
	return nil
}

// describeObject takes the argument that mentions the object, if there is one.
func (s *goScope) describeObject(object types.Object, e *goExpr) Description {
	d := Description{Code: types.ObjectString(object, s.qualify), Definition: s.Fset.Position(object.Pos())}
	stub, isInStub := strings.CutSuffix(d.Definition.Filename, outputSuffix)
	switch imported, isPackage := object.(*types.PkgName); {
	case isPackage:
		d.Definition = dsl.Pos{}
		if loaded := s.program.byPath[imported.Imported().Path()]; loaded != nil && len(loaded.Syntax) > 0 {
			d.Definition = s.Fset.Position(loaded.Syntax[0].Name.Pos())
		}
	case e != nil && object.Parent() == e.scope && specialNames[object.Name()] != "":
		d.Doc = title(specialNames[object.Name()]) + "."
	case e != nil && s.Fset.File(object.Pos()) == e.file:
		d.Definition = e.position(e.file.Offset(object.Pos()))
	case isInStub:
		d.Definition.Filename = stub + ".df"
	case d.Definition.IsValid():
		d.Doc = goComment(d.Definition)
	}
	return d
}

// goComment gives the comment of what is declared at a place. The loader keeps no comments.
func goComment(pos dsl.Pos) string {
	fset := token.NewFileSet()
	file, _ := parser.ParseFile(fset, pos.Filename, nil, parser.ParseComments|parser.SkipObjectResolution)
	if file == nil {
		return ""
	}
	var doc, outer *ast.CommentGroup
	ast.Inspect(file, func(node ast.Node) bool {
		if node == nil || fset.Position(node.Pos()).Offset > pos.Offset || fset.Position(node.End()).Offset <= pos.Offset {
			return false
		}
		switch n := node.(type) {
		case *ast.FuncDecl:
			doc = n.Doc
		case *ast.GenDecl:
			outer = n.Doc
		case *ast.TypeSpec:
			doc = cmp.Or(n.Doc, n.Comment, outer)
		case *ast.ValueSpec:
			doc = cmp.Or(n.Doc, n.Comment, outer)
		case *ast.Field:
			doc = cmp.Or(n.Doc, n.Comment)
		}
		return true
	})
	return strings.TrimSpace(doc.Text())
}
