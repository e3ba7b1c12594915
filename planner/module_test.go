package planner_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/dsl"
)

const projectPath = "github.com/dfgen/dfgen"

// module is a user's module, in a temporary directory.
type module struct {
	t   testing.TB
	dir string
}

func newModule(t testing.TB) module {
	project, err := filepath.Abs("..")
	must(t, err)
	m := module{t, t.TempDir()}
	m.write("go.mod", strings.Replace(read(t, "../go.mod"), projectPath, "example.com/user", 1)+
		fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", projectPath, project))
	m.write("go.sum", read(t, "../go.sum"))
	return m
}

func (m module) write(name, text string) {
	path := filepath.Join(m.dir, name)
	must(m.t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(m.t, os.WriteFile(path, []byte(text), 0o666))
}

// addPackage gives the directory of a new package, which has the fixture's Go.
func (m module) addPackage(name string) string {
	m.write(name+"/fixture.go", read(m.t, "testdata/fixture.go"))
	return filepath.Join(m.dir, name)
}

// complaints gives the text of the diagnostics in one directory, without that directory's name.
func complaints(t testing.TB, err error, dir string) string {
	t.Helper()
	problems, ok := errors.AsType[dsl.Diagnostics](err)
	if err != nil && !ok {
		t.Fatalf("got %v, want diagnostics", err)
	}
	var text strings.Builder
	for _, problem := range problems {
		if filepath.Dir(problem.Pos.Filename) == dir {
			fmt.Fprintln(&text, problem)
		}
	}
	return strings.ReplaceAll(text.String(), dir+string(filepath.Separator), "")
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
