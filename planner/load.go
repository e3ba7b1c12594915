package planner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/dfgen/dfgen/dsl"
)

const outputSuffix = "_df.go"

// source is one .df file on its way to being planned.
type source struct {
	*dsl.File
	output string
	broken map[*dsl.Dataflow]bool // those whose parameters do not parse
}

// Load plans the .df files of some directories, which must be absolute and in
// one module or workspace. Mistakes in programs come as [dsl.Diagnostics].
//
// Generated files are read as stubs, so missing, stale or broken output does not matter.
func Load(ctx context.Context, dirs []string) ([]*Package, error) {
	var problems dsl.Diagnostics
	sources := make(map[string][]*source, len(dirs))
	overlay := map[string][]byte{}
	for _, dir := range dirs {
		var err error
		if sources[dir], err = readSources(dir, overlay, &problems); err != nil {
			return nil, err
		}
	}
	// What follows a syntax error would be reported again as missing.
	if len(problems) > 0 {
		return nil, problems.Err()
	}
	for _, dir := range dirs {
		for _, s := range sources[dir] {
			overlay[s.output] = s.stub(&problems)
		}
	}
	loaded, err := loadGo(ctx, dirs, overlay)
	if err != nil {
		return nil, err
	}
	var planned []*Package
	for _, dir := range dirs {
		files, err := planPackage(loaded[dir], sources[dir], &problems)
		if err != nil {
			return nil, err
		}
		planned = append(planned, &Package{Dir: dir, Files: files})
	}
	if len(problems) > 0 {
		return nil, problems.Err()
	}
	return planned, nil
}

// readSources also hides old output from the loader.
func readSources(dir string, overlay map[string][]byte, problems *dsl.Diagnostics) ([]*source, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var sources []*source
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		isSource := strings.HasSuffix(name, ".df")
		if entry.IsDir() || name[0] == '.' || name[0] == '_' || !isSource && !strings.HasSuffix(name, outputSuffix) {
			continue
		}
		text, err := readAtMost(path, dsl.MaxFileSize+1)
		if err != nil {
			return nil, err
		}
		if !isSource {
			if bytes.Contains(text[:min(len(text), 1024)], []byte(Header)) {
				overlay[path] = []byte("//go:build ignore\n\npackage ignored\n")
			}
			continue
		}
		file, err := dsl.Parse(path, text)
		if syntax, ok := errors.AsType[dsl.Diagnostics](err); ok {
			*problems = append(*problems, syntax...)
		}
		sources = append(sources, &source{file, strings.TrimSuffix(path, ".df") + outputSuffix, map[*dsl.Dataflow]bool{}})
	}
	if len(sources) == 0 {
		return nil, fmt.Errorf("no .df files in %s", dir)
	}
	return sources, nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, limit))
	return text, errors.Join(err, file.Close())
}

// loadGo gives the packages by directory. It reads source, not export data, so
// nothing has to compile.
func loadGo(ctx context.Context, dirs []string, overlay map[string][]byte) (map[string]*packages.Package, error) {
	config := &packages.Config{
		Context: ctx, Dir: dirs[0], Overlay: overlay,
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
		ParseFile: func(fset *token.FileSet, path string, text []byte) (*ast.File, error) {
			file, err := parser.ParseFile(fset, path, text, parser.SkipObjectResolution)
			dropBodies(file)
			return file, err
		},
	}
	loaded, err := packages.Load(config, dirs...)
	if err != nil {
		return nil, err
	}
	byDir := map[string]*packages.Package{}
	for _, dir := range dirs {
		i := slices.IndexFunc(loaded, func(p *packages.Package) bool { return p.Dir == dir && len(p.Syntax) > 0 })
		if i < 0 {
			return nil, notLoaded(dir, loaded)
		}
		byDir[dir] = loaded[i]
	}
	return byDir, nil
}

func notLoaded(dir string, loaded []*packages.Package) error {
	for _, p := range loaded {
		if len(p.Errors) > 0 && len(p.Syntax) == 0 {
			return fmt.Errorf("cannot load the Go package in %s: %s", dir, p.Errors[0].Msg)
		}
	}
	return fmt.Errorf(`%s is not in a Go module; run "go mod init" there`, dir)
}

// dropBodies spares the type checker all that no argument can see.
func dropBodies(file *ast.File) {
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok && f.Body != nil {
			at := f.Body.Lbrace
			f.Body.List = []ast.Stmt{&ast.ForStmt{For: at, Body: &ast.BlockStmt{Lbrace: at, Rbrace: at}}}
		}
	}
}
