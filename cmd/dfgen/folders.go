package main

import (
	"context"
	"fmt"
	"go/build"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const (
	sourceSuffix = ".df"
	outputSuffix = "_df.go"
)

// folder is a package directory in which dfgen has something to do. All its
// paths are absolute.
type folder struct {
	dir     string
	unit    string   // folders of one unit can be loaded together
	sources []string // its .df files
	orphans []string // output whose source is gone
}

// finder turns patterns into folders. The go command cannot do it, since it
// does not see a directory that has no .go file yet.
type finder struct {
	mainModules func() ([]module, error)
	found       map[string]folder
}

// findFolders gives the folders that the patterns name, in order of path.
func findFolders(ctx context.Context, patterns []string) ([]folder, error) {
	if len(patterns) == 0 {
		patterns = []string{"."}
	}
	f := finder{
		mainModules: sync.OnceValues(func() ([]module, error) { return mainModules(ctx) }),
		found:       map[string]folder{},
	}
	for _, pattern := range patterns {
		if err := f.match(pattern); err != nil {
			return nil, err
		}
	}
	if len(f.found) == 0 {
		return nil, errNoSources(patterns)
	}
	folders := slices.SortedFunc(maps.Values(f.found), func(a, b folder) int { return strings.Compare(a.dir, b.dir) })
	return folders, f.joinWorkspace(folders)
}

func errNoSources(patterns []string) error {
	if len(patterns) == 0 || slices.Equal(patterns, []string{"."}) {
		return fmt.Errorf("no %s files in this directory; name a package, or ./... for all below", sourceSuffix)
	}
	return fmt.Errorf("no %s files in %s", sourceSuffix, strings.Join(patterns, ", "))
}

func (f *finder) match(pattern string) error {
	base, below := strings.CutSuffix(filepath.ToSlash(pattern), "/...")
	dirs, err := f.locate(base, below)
	if err != nil {
		return err
	}
	for _, dir := range dirs {
		if err := f.visit(dir, below); err != nil {
			return err
		}
	}
	return nil
}

// locate finds a directory or an import path. The start of an import path may
// stand for several modules.
func (f *finder) locate(name string, below bool) ([]string, error) {
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		dir, err := filepath.Abs(name)
		return []string{dir}, err
	case err == nil && filepath.Ext(name) != "":
		return nil, fmt.Errorf("%s is a file; name its directory, %q", name, filepath.Dir(name))
	case build.IsLocalImport(name) || filepath.IsAbs(name):
		return nil, fmt.Errorf("%s is not a directory", name)
	}
	modules, err := f.mainModules()
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, m := range modules {
		if rest, inside := strings.CutPrefix(name+"/", m.Path+"/"); inside {
			dir := filepath.Join(m.Dir, rest)
			if info, err := os.Stat(dir); err == nil && info.IsDir() {
				dirs = append(dirs, dir)
			}
		} else if below && strings.HasPrefix(m.Path, name+"/") {
			dirs = append(dirs, m.Dir)
		}
	}
	if len(dirs) == 0 {
		return nil, unknownName(name)
	}
	return dirs, nil
}

// unknownName is an argument that could have been meant as a command or as a package.
type unknownName string

func (name unknownName) Error() string {
	return string(name) + " is not a directory, or a package of this module or workspace"
}

func (f *finder) visit(dir string, below bool) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	here := folder{dir: dir}
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(dir, name)
		switch {
		case isHidden(name):
		case entry.IsDir():
			if below {
				err = f.descend(path)
			}
		case strings.HasSuffix(name, sourceSuffix):
			here.sources = append(here.sources, path)
		case strings.HasSuffix(name, outputSuffix) && isOrphan(path, entries):
			here.orphans = append(here.orphans, path)
		}
		if err != nil {
			return err
		}
	}
	if len(here.sources)+len(here.orphans) > 0 {
		if here.unit = moduleRoot(dir); here.unit == "" {
			return fmt.Errorf("%s is not in a Go module; make one with \"go mod init\"", dir)
		}
		f.found[dir] = here
	}
	return nil
}

// isHidden is true of the files and directories that the go command ignores.
func isHidden(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

// isSkipped is true of the other directories that its patterns leave out.
func isSkipped(name string) bool { return name == "testdata" || name == "vendor" }

// descend visits a subdirectory, unless the go command's patterns leave it out.
func (f *finder) descend(dir string) error {
	if isSkipped(filepath.Base(dir)) {
		return nil
	}
	if isModuleRoot(dir) {
		if modules, err := f.mainModules(); err != nil || !hasRoot(modules, dir) {
			return err
		}
	}
	return f.visit(dir, true)
}

// joinWorkspace puts the modules of a workspace in one unit, so that each may
// use what is about to be generated in another.
func (f *finder) joinWorkspace(folders []folder) error {
	if !slices.ContainsFunc(folders, func(other folder) bool { return other.unit != folders[0].unit }) {
		return nil
	}
	modules, err := f.mainModules()
	for i := range folders {
		if hasRoot(modules, folders[i].unit) {
			folders[i].unit = modules[0].Dir
		}
	}
	return err
}
