package planner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/dfgen/dfgen/dsl"
)

const (
	outputSuffix = "_df.go"
	// headerReach is how far a licence or a merge conflict may push the header down.
	headerReach = 4096
)

// folder is a directory's .df files.
type folder struct {
	dir     string
	sources []*source
	syntax  dsl.Diagnostics
}

// source is one .df file on its way to being planned.
type source struct {
	*dsl.File
	output string
}

// overlay has the text that the Go loader reads in place of some files.
type overlay map[string][]byte

// Load plans the .df files of some directories, which must be absolute and in
// one module or workspace. Mistakes in programs come as [dsl.Diagnostics].
//
// Generated files are read as stubs, so missing, stale or broken output does not
// matter. A .df file whose build constraint is not met is left out.
func Load(ctx context.Context, dirs []string) ([]*Package, error) {
	var problems dsl.Diagnostics
	var parsed []*folder
	stubs := overlay{}
	for _, dir := range dirs {
		f, err := readFolder(dir, stubs)
		if err != nil {
			return nil, err
		}
		if len(f.sources) == 0 {
			return nil, fmt.Errorf("no .df files in %s", dir)
		}
		// What follows a syntax error would be reported again as missing.
		if problems = append(problems, f.syntax...); len(f.syntax) == 0 {
			parsed = append(parsed, f)
		}
	}
	if len(parsed) == 0 {
		return nil, problems.Err()
	}
	program, err := loadGo(ctx, dirs, stubs)
	if err != nil {
		return nil, err
	}
	var planned []*Package
	for _, f := range parsed {
		files, err := program.plan(f, &problems)
		if err != nil {
			return nil, err
		}
		planned = append(planned, &Package{Dir: f.dir, Files: files})
	}
	if len(problems) > 0 {
		return nil, problems.Err()
	}
	return planned, nil
}

// readFolder parses a directory's .df files, and puts stubs in place of all its output.
func readFolder(dir string, stubs overlay) (*folder, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	f := &folder{dir: dir}
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		isSource := strings.HasSuffix(name, ".df")
		if entry.IsDir() || name[0] == '.' || name[0] == '_' || !isSource && !strings.HasSuffix(name, outputSuffix) {
			continue
		}
		text, err := readAtMost(path, dsl.MaxFileSize+1)
		switch {
		case err != nil:
			return nil, err
		case isSource:
			f.parse(path, text)
		case bytes.Contains(text[:min(len(text), headerReach)], []byte(Header)):
			stubs[path] = []byte(excludedFile)
		}
	}
	for _, s := range f.sources {
		stubs[s.output] = s.stub()
	}
	return f, nil
}

func (f *folder) parse(path string, text []byte) {
	file, err := dsl.Parse(path, text)
	syntax, _ := errors.AsType[dsl.Diagnostics](err)
	f.syntax = append(f.syntax, syntax...)
	f.sources = append(f.sources, &source{file, strings.TrimSuffix(path, ".df") + outputSuffix})
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, limit))
	return text, errors.Join(err, file.Close())
}
