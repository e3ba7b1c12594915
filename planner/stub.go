package planner

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/dfgen/dfgen/dsl"
)

// stub gives the Go that stands in for a file's output while the package is
// loaded: its imports and function signatures, positioned in the .df file.
func (s *source) stub(problems *dsl.Diagnostics) []byte {
	var text strings.Builder
	at := func(pos dsl.Pos) string { return fmt.Sprintf("/*line %s:%d:%d*/", s.output, pos.Line, pos.Column) }
	fmt.Fprintf(&text, "package %s%s\n", at(s.Package.Pos), s.Package.Value)
	for _, spec := range s.Imports {
		fmt.Fprintf(&text, "import %s%s %q\n", at(spec.Pos), spec.Name.Value, spec.Path)
	}
	fmt.Fprintf(&text, "//line %s:1:1\n", implicitFile)
	fmt.Fprintf(&text, "import (%q; _dfgen %[1]q; _ %q; _ \"cmp\"; _ \"slices\"; _ \"strings\")\n", flowPath, opsPath)
	for _, d := range s.Dataflows {
		params := d.Params
		params.Value, params.Pos.Column = "func("+params.Value+")", params.Pos.Column-len("func(")
		if _, ok := parseGo(token.NewFileSet(), params, problems); !ok {
			s.broken[d] = true
			fmt.Fprintf(&text, "func %s%s() *_dfgen.Dataflow {}\n", at(d.Name.Pos), d.Name.Value)
			continue
		}
		fmt.Fprintf(&text, "func %s%s(%s%s) *_dfgen.Dataflow {}\n", at(d.Name.Pos), d.Name.Value, at(d.Params.Pos), d.Params.Value)
	}
	return []byte(text.String())
}

// implicitFile is where the stub's own imports seem to be, so that complaints
// about them are not taken for the user's.
const implicitFile = "implicit"
