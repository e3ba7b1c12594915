package planner

import (
	"fmt"
	"go/token"
	"strings"

	"golang.org/x/mod/module"

	"github.com/dfgen/dfgen/dsl"
)

const (
	// excludedFile is the text of a Go file that the loader leaves out.
	excludedFile = "//go:build ignore\n\npackage ignored\n"
	// implicitFile is where the stub's own imports seem to be, so that complaints
	// about them are not taken for the user's.
	implicitFile = "implicit"
)

// stub gives the Go that stands in for a file's output while the package is
// loaded: its imports and function signatures, at their lines and columns in
// the .df file.
func (s *source) stub() []byte {
	if s.Package.Value == "" {
		return []byte(excludedFile)
	}
	var text strings.Builder
	at := func(pos dsl.Pos) string { return fmt.Sprintf("/*line %s:%d:%d*/", s.output, pos.Line, pos.Column) }
	fmt.Fprintf(&text, "%s\n\npackage %s%s\n", s.Constraint, at(s.Package.Pos), s.Package.Value)
	for _, spec := range s.Imports {
		if isLoadable(spec.Path) {
			fmt.Fprintf(&text, "import %s%s%q\n", at(spec.Pos), spec.Name.Value, spec.Path)
		}
	}
	fmt.Fprintf(&text, "//line %s:1:1\n", implicitFile)
	fmt.Fprintf(&text, "import (%q; _dfgen %[1]q; _ %q; _ \"cmp\"; _ \"slices\"; _ \"strings\")\n", flowPath, opsPath)
	function := func(prefix string, name, params dsl.Text) {
		list := ""
		if parseParams(params, new(dsl.Diagnostics)) {
			list = at(params.Pos) + params.Value
		}
		fmt.Fprintf(&text, "func %s%s%s(%s) *_dfgen.Dataflow {}\n", at(name.Pos), prefix, name.Value, list)
	}
	for _, d := range s.Dataflows {
		function("", d.Name, d.Params)
	}
	for _, d := range s.Pipelines {
		function(pipelinePrefix, d.Name, d.Params)
	}
	return []byte(text.String())
}

// isLoadable is false for an import that would spoil the loading of the whole package.
func isLoadable(path string) bool { return path != "C" && module.CheckImportPath(path) == nil }

// parseParams reports whether a parameter list is Go.
func parseParams(params dsl.Text, problems *dsl.Diagnostics) bool {
	_, ok := parseGo(token.NewFileSet(), asFuncType(params), problems)
	return ok
}

// asFuncType makes a parameter list an expression, in which each name keeps its position.
func asFuncType(params dsl.Text) dsl.Text {
	const opening = "func("
	params.Value = opening + params.Value + ")"
	params.Pos.Column, params.Pos.Offset = params.Pos.Column-len(opening), params.Pos.Offset-len(opening)
	return params
}
