package planner

import (
	"cmp"
	"go/token"
	"strings"

	"github.com/dfgen/dfgen/dsl"
)

// checkImports reports whether a file's imports are all sound.
func (pkg *goPackage) checkImports(s *source, problems *dsl.Diagnostics) bool {
	before := len(*problems)
	for _, spec := range s.Imports {
		imported := pkg.program.byPath[spec.Path]
		switch {
		case spec.Path == "C":
			problems.Add(spec.Pos, "a .df file cannot import \"C\"").Note("wrap the call in a function in a .go file")
		case !isLoadable(spec.Path):
			problems.Add(spec.Pos, "%q is not an import path", spec.Path).Note("name the package by its module's path, as a .go file would")
		case pkg.program.imports(spec.Path, pkg.PkgPath, map[string]bool{}):
			problems.Add(spec.Pos, "importing %q makes an import cycle", spec.Path).Note("move what both packages need to a third")
		case imported == nil || len(imported.GoFiles) == 0:
			d := problems.Add(spec.Pos, "cannot find package %q", spec.Path)
			if first, _, _ := strings.Cut(spec.Path, "/"); strings.Contains(first, ".") && !pkg.isInOwnModule(spec.Path) {
				d.Note("Go's tools do not see imports in .df files; run \"go get %s\"", spec.Path)
			}
		case !importable(pkg.PkgPath, spec.Path) || imported.Name == "main":
			problems.Add(spec.Pos, "package %s cannot import %q", pkg.PkgPath, spec.Path)
		default:
			pkg.reportStubErrors(s, spec.Span, problems)
		}
	}
	return len(*problems) == before
}

func (pkg *goPackage) isInOwnModule(path string) bool {
	return pkg.Module != nil && strings.HasPrefix(path, pkg.Module.Path+"/")
}

// reportStubErrors reports what Go finds wrong with an import or with
// parameters, and whether there was anything.
func (pkg *goPackage) reportStubErrors(s *source, span dsl.Span, problems *dsl.Diagnostics) (found bool) {
	for _, e := range pkg.TypeErrors {
		pos := pkg.Fset.Position(e.Pos)
		// Arguments are not in the stub, so every import seems unused. A tab starts a footnote.
		if pos.Filename != s.output || !within(pos, span) || isUnusedImport(e.Msg) || strings.HasPrefix(e.Msg, "\t") {
			continue
		}
		pos.Filename, found = s.Path, true
		d := problems.Add(pos, "%s", e.Msg)
		if name, undefined := strings.CutPrefix(e.Msg, "undefined: "); undefined {
			pkg.explainUndefined(d, name, pkg.isQualifier(e.Pos), pkg.Types.Scope().Innermost(e.Pos), nil)
		}
	}
	return found
}

// isQualifier reports whether a name in the package's files has a dot after it.
func (pkg *goPackage) isQualifier(pos token.Pos) bool {
	for _, file := range pkg.Syntax {
		if file.FileStart <= pos && pos <= file.FileEnd {
			selector := selectorAt(file, pos)
			return selector != nil && selector.Sel.Pos() != pos
		}
	}
	return false
}

func within(pos dsl.Pos, span dsl.Span) bool {
	return comparePos(span.Pos, pos) <= 0 && comparePos(pos, span.End) <= 0
}

// comparePos orders places in one file.
func comparePos(a, b dsl.Pos) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}
