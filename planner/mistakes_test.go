package planner_test

import (
	"flag"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/dfgen/dfgen/planner"
)

var update = flag.Bool("update", false, "rewrite the wanted messages in testdata/mistakes")

// archives reads the txtar files that match a pattern, by path.
func archives(t testing.TB, pattern string) map[string]*txtar.Archive {
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	all := map[string]*txtar.Archive{}
	for _, name := range paths {
		all[name] = txtar.Parse([]byte(read(t, name)))
	}
	return all
}

// Each folder of an archive is a package with a mistake, and has the exact
// complaint in "want". It also gets a copy of testdata/fixture.go.
func TestMistakes(t *testing.T) {
	m, all := newModule(t), archives(t, "testdata/mistakes/*.txtar")
	var dirs []string
	wants := map[string]*txtar.File{}
	for _, archive := range all {
		for i, file := range archive.Files {
			if path.Base(file.Name) != "want" {
				m.write(file.Name, string(file.Data))
				continue
			}
			dir := m.addPackage(path.Dir(file.Name))
			if wants[dir] != nil {
				t.Fatalf("there are two of %s", file.Name)
			}
			dirs, wants[dir] = append(dirs, dir), &archive.Files[i]
		}
	}
	_, err := planner.Load(t.Context(), dirs)
	for dir, want := range wants {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			switch got := complaints(t, err, dir); {
			case strings.TrimSpace(got) == "":
				t.Error("it was accepted")
			case *update:
				want.Data = []byte(got)
			case got != string(want.Data):
				t.Errorf("got\n%swant\n%s", got, want.Data)
			}
		})
	}
	if *update {
		for name, archive := range all {
			must(t, os.WriteFile(name, txtar.Format(archive), 0o666))
		}
	}
}
