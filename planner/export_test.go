package planner

import (
	"context"
	"errors"
	"go/ast"
	"go/token"
	"path/filepath"

	"golang.org/x/tools/go/packages"
)

// Preloaded is a Go package whose imports are loaded once, so that many programs
// can be planned in it without the go command.
type Preloaded struct{ loaded *loadedPackage }

// Preload loads a directory that has one .df file, a.df. What that imports is
// all that later programs can.
func Preload(ctx context.Context, dir string) (*Preloaded, error) {
	stubs := overlay{}
	f, err := readFolder(dir, stubs)
	if err != nil {
		return nil, err
	}
	loaded, err := loadPackage(ctx, f, stubs)
	return &Preloaded{loaded}, err
}

// Plan is Load, as if a.df held text.
func (p *Preloaded) Plan(text []byte) (*File, error) {
	f := &folder{dir: p.loaded.root.Dir}
	if f.parse(filepath.Join(f.dir, "a.df"), text); len(f.syntax) > 0 {
		return nil, f.syntax.Err()
	}
	problems := f.syntax
	files, err := p.loaded.with(overlay{f.sources[0].output: f.sources[0].stub()}, parseDeclarations).plan(f, &problems)
	if err != nil || len(problems) > 0 {
		return nil, errors.Join(err, problems.Err())
	}
	return files[0], nil
}

// Errors gives what Go finds wrong with the package, if this is a.df's output.
func (p *Preloaded) Errors(output []byte, parse func(*token.FileSet, string, []byte) (*ast.File, error)) []packages.Error {
	return p.loaded.with(overlay{filepath.Join(p.loaded.root.Dir, "a"+outputSuffix): output}, parse).roots[0].Errors
}
