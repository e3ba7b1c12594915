package planner

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/dfgen/dfgen/dsl"
)

// Workspace plans one directory again and again, as its .df files are edited.
// It runs the go command only when an import or a file on disk has changed.
type Workspace struct {
	dir     string
	loaded  *loadedPackage
	failure error             // why loaded is nil
	headers string            // what the last load depended on in the .df files
	stamps  map[string]string // and on disk, by directory
}

// NewWorkspace takes an absolute directory, and reads nothing yet.
func NewWorkspace(dir string) *Workspace { return &Workspace{dir: dir} }

// Analysis is what is known about a directory's .df files, however wrong they are.
type Analysis struct {
	// Mistakes are those that [Load] would report.
	Mistakes dsl.Diagnostics

	sources   []*source
	plannings []*planning
}

// Analyze plans the directory with some files' text in place of what is on disk.
// The Analysis is never nil; with an error it knows only the syntax.
func (w *Workspace) Analyze(ctx context.Context, unsaved map[string][]byte) (*Analysis, error) {
	a, stubs := new(Analysis), overlay{}
	f, err := readFolder(w.dir, stubs)
	if err != nil {
		return a, err
	}
	f.substitute(unsaved, stubs)
	a.sources, a.Mistakes = f.sources, sorted(f.syntax)
	if len(f.sources) == 0 {
		return a, nil
	}
	if headers := f.headers(); headers != w.headers || w.IsOutdated() {
		w.headers = headers
		w.load(ctx, f, stubs)
	}
	if w.failure != nil {
		return a, w.failure
	}
	var problems dsl.Diagnostics
	files, err := w.loaded.with(stubs, parseDeclarations).plan(f, &problems)
	for _, file := range files {
		a.plannings = append(a.plannings, file.plannings...)
	}
	if len(f.syntax) == 0 {
		a.Mistakes = sorted(problems)
	}
	return a, err
}

func sorted(problems dsl.Diagnostics) dsl.Diagnostics {
	list, _ := errors.AsType[dsl.Diagnostics](problems.Err())
	return list
}

func (f *folder) substitute(unsaved map[string][]byte, stubs overlay) {
	isUnsaved := func(path string) bool { _, found := unsaved[path]; return found }
	f.sources = slices.DeleteFunc(f.sources, func(s *source) bool { return isUnsaved(s.Path) })
	f.syntax = slices.DeleteFunc(f.syntax, func(d *dsl.Diagnostic) bool { return isUnsaved(d.Pos.Filename) })
	for path, text := range unsaved {
		f.parse(path, text)
	}
	slices.SortFunc(f.sources, func(a, b *source) int { return strings.Compare(a.Path, b.Path) })
	for _, s := range f.sources {
		stubs[s.output] = s.stub()
	}
}

func (f *folder) headers() string {
	var text strings.Builder
	for _, s := range f.sources {
		fmt.Fprintf(&text, "%q %q %q", s.Path, s.Constraint, s.Package.Value)
		for _, spec := range s.Imports {
			fmt.Fprintf(&text, " %q", spec.Path)
		}
	}
	return text.String()
}

func (w *Workspace) load(ctx context.Context, f *folder, stubs overlay) {
	// Stamps come first, so that a change during the load is seen next time.
	// The directories above are for their go.mod and go.work, present or future.
	stamps := map[string]string{}
	for dir := w.dir; stamps[dir] == ""; dir = filepath.Dir(dir) {
		stamps[dir] = w.stamp(dir)
	}
	for dir := range w.stamps {
		stamps[dir] = w.stamp(dir)
	}
	w.stamps = stamps
	if w.loaded, w.failure = loadPackage(ctx, f, stubs); w.failure != nil {
		return
	}
	for _, dir := range w.loaded.program.ownDirs() {
		if stamps[dir] == "" {
			stamps[dir] = w.stamp(dir)
		}
	}
}

// IsOutdated reports whether a file that the last analysis depended on has changed on disk.
func (w *Workspace) IsOutdated() bool {
	for dir, stamp := range w.stamps {
		if w.stamp(dir) != stamp {
			return true
		}
	}
	return false
}

func (w *Workspace) stamp(dir string) string {
	entries, err := os.ReadDir(dir)
	stamp := fmt.Appendln(nil, err)
	for _, entry := range entries {
		name := entry.Name()
		isGo := strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, outputSuffix) && !strings.HasSuffix(name, "_test.go")
		if isGo || strings.HasPrefix(name, "go.") || strings.HasSuffix(name, ".df") && dir != w.dir {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
				stamp = fmt.Appendln(stamp, name, info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return string(stamp)
}

// loadedPackage is a Go package that can be checked again with other stubs.
type loadedPackage struct {
	program *goProgram
	root    *packages.Package
	files   []*token.File
}

func loadPackage(ctx context.Context, f *folder, stubs overlay) (*loadedPackage, error) {
	program, err := loadGo(ctx, []string{f.dir}, stubs)
	if err != nil {
		return nil, err
	}
	root, _, err := program.packageIn(f)
	if err != nil {
		return nil, err
	}
	return &loadedPackage{program, root, slices.Collect(root.Fset.Iterate)}, nil
}

// with does the loader's work for the package alone, with some of its files replaced.
func (l *loadedPackage) with(texts overlay, parse func(*token.FileSet, string, []byte) (*ast.File, error)) *goProgram {
	root := *l.root
	root.Fset, root.Types = token.NewFileSet(), types.NewPackage(root.PkgPath, root.Name)
	root.Fset.AddExistingFiles(l.files...)
	root.Syntax, root.TypeErrors = slices.Clone(root.Syntax), nil
	root.Errors = slices.DeleteFunc(slices.Clone(root.Errors), func(e packages.Error) bool { return e.Kind == packages.TypeError })
	for i, file := range root.Syntax {
		path := root.Fset.File(file.FileStart).Name()
		if text, replaced := texts[path]; replaced {
			var err error
			if root.Syntax[i], err = parse(root.Fset, path, text); err != nil {
				root.Errors = append(root.Errors, packages.Error{Pos: path + ":1", Msg: err.Error(), Kind: packages.ParseError})
			}
		}
	}
	config := &types.Config{Importer: l, Error: func(err error) {
		e, _ := errors.AsType[types.Error](err)
		root.TypeErrors = append(root.TypeErrors, e)
		root.Errors = append(root.Errors, packages.Error{Pos: e.Fset.Position(e.Pos).String(), Msg: e.Msg, Kind: packages.TypeError})
	}}
	if root.Module != nil && root.Module.GoVersion != "" {
		config.GoVersion = "go" + root.Module.GoVersion
	}
	_ = types.NewChecker(config, root.Fset, root.Types, nil).Files(root.Syntax) // config.Error has had them all
	program := &goProgram{roots: []*packages.Package{&root}, byPath: maps.Clone(l.program.byPath)}
	program.byPath[root.PkgPath] = &root
	return program
}

// Import makes l a [types.Importer].
func (l *loadedPackage) Import(path string) (*types.Package, error) {
	if imported := l.program.byPath[path]; imported != nil && imported != l.root && imported.Types != nil && imported.Name != "" {
		return imported.Types, nil
	}
	return nil, errors.New("it is not loaded")
}
