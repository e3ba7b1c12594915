// Package templates prints a plan as Go. It decides nothing but names and layout.
package templates

import (
	"bytes"
	"fmt"
	"go/format"
	"go/types"
	"path/filepath"

	"github.com/dave/jennifer/jen"
	"golang.org/x/tools/imports"

	"github.com/dfgen/dfgen/planner"

	// A module that has dfgen as a tool then has all that generated code imports,
	// also when it is vendored.
	_ "github.com/dfgen/dfgen/runtime/ops"
	_ "github.com/dfgen/dfgen/runtime/predeclared"
)

const (
	modulePath  = "github.com/dfgen/dfgen/"
	runtimePath = modulePath + "runtime/"
)

// printer writes one file.
type printer struct {
	file   *jen.File
	source string // the .df file's name
	pkg    *types.Package
	*names
}

// Render gives the text of a file's output.
func Render(file *planner.File) ([]byte, error) {
	p := &printer{
		file:   jen.NewFilePathName(file.Package.Path(), file.Package.Name()),
		source: filepath.Base(file.Source), pkg: file.Package, names: newNames(file),
	}
	p.file.HeaderComment(fmt.Sprintf("%s from %s. DO NOT EDIT.\n\n%s", planner.Header, p.source, file.Constraint))
	p.file.Anon(file.BlankImports...)
	for _, plan := range file.Plans {
		p.function(plan)
		p.graph(plan)
	}
	if len(file.Plans) > 0 {
		p.file.Comment(`If this does not compile, the runtime has changed: run "go generate".`)
		p.file.Const().Id("_").Op("=").Add(p.runtime("engine", "FitsVersion2"))
	}
	text, err := p.format()
	if err != nil {
		return nil, fmt.Errorf("%s: dfgen wrote Go that does not parse, which is a bug in dfgen: %w", file.Source, err)
	}
	// A directive changes how gofmt aligns the lines around it, but not their number.
	return format.Source(placeDirectives(text, filepath.Base(file.Output)))
}

// format is gofmt, with the standard library's imports in a group of their own.
func (p *printer) format() ([]byte, error) {
	var text bytes.Buffer
	p.file.NoFormat = true
	if err := p.file.Render(&text); err != nil {
		return nil, err
	}
	return imports.Process("", text.Bytes(), &imports.Options{FormatOnly: true, Comments: true, TabIndent: true, TabWidth: 8})
}

func (p *printer) function(plan *planner.Plan) {
	for _, comment := range plan.Doc {
		p.file.Comment(comment)
	}
	if len(plan.Doc) == 0 {
		p.file.Commentf("%s gives the dataflow of that name in %s.", plan.Name, p.source)
	}
	// Go inlines nothing into the closures of a function that has itself been inlined, and those are all the loops.
	p.file.Comment("//")
	p.file.Comment("//go:noinline")
	defer p.scope()()
	params := make([]jen.Code, len(plan.Params))
	for i, param := range plan.Params {
		params[i] = jen.Id(p.nameParam(param)).Add(p.paramType(param.Type, plan.Variadic && i == len(params)-1))
	}
	p.file.Func().Id(plan.Name).Params(params...).Add(p.typ(plan.Result)).Block(p.steps(plan.Body, false)...).Line()
}

// qualified refers to another package's name.
func (p *printer) qualified(path, packageName, name string) *jen.Statement {
	if path == p.pkg.Path() {
		return jen.Id(name)
	}
	if local := p.nameImport(path, packageName); local == packageName && local == filepath.Base(path) {
		p.file.ImportName(path, local)
	} else {
		p.file.ImportAlias(path, local)
	}
	return jen.Qual(path, name)
}

func (p *printer) runtime(packageName, name string) *jen.Statement {
	return p.qualified(runtimePath+packageName, packageName, name)
}
