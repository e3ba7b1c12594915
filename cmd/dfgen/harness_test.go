package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

const userPath = "example.com/user"

// The tests share one built command and one user's module.
var projectDir, dfgenBinary, userModule string

func TestMain(m *testing.M) {
	scratch, err := os.MkdirTemp("", "dfgen-test-")
	if err != nil {
		log.Fatal(err)
	}
	status := 1
	if err := setUp(scratch); err != nil {
		log.Print(err)
	} else {
		status = m.Run()
	}
	if err := os.RemoveAll(scratch); err != nil {
		log.Fatal(err)
	}
	os.Exit(status)
}

func setUp(scratch string) (err error) {
	if projectDir, err = filepath.Abs("../.."); err != nil {
		return err
	}
	if scratch, err = filepath.EvalSymlinks(scratch); err != nil {
		return err
	}
	// The space is in every path that the tests use.
	dfgenBinary, userModule = filepath.Join(scratch, "dfgen.exe"), filepath.Join(scratch, "my module")
	if said, err := exec.Command("go", "build", "-o", dfgenBinary, ".").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, said)
	}
	return makeModule(userModule, userPath)
}

// makeModule starts a module that has this copy of dfgen as a tool.
func makeModule(dir, path string) error {
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(projectDir, name))
		if err := errors.Join(err, writeFile(filepath.Join(dir, name), string(content))); err != nil {
			return err
		}
	}
	return exec.Command("go", "mod", "edit", "-module", path, "-require", projectPath+"@v0.0.0",
		"-replace", projectPath+"="+projectDir, "-tool", projectPath+"/cmd/dfgen", filepath.Join(dir, "go.mod")).Run()
}

func writeFile(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}

// place is a directory in which a test acts as a user.
type place struct {
	*testing.T
	dir   string
	env   []string
	stdin string
}

// newPackage makes a directory in the shared module, with a txtar archive's
// files. In them, HERE stands for the directory's import path.
func newPackage(t *testing.T, archive string) place {
	t.Parallel()
	name := regexp.MustCompile(`\W`).ReplaceAllString(t.Name(), "_")
	p := place{T: t, dir: filepath.Join(userModule, name)}
	p.must(os.Mkdir(p.dir, 0o755))
	t.Cleanup(func() { p.must(os.RemoveAll(p.dir)) })
	p.extract(strings.ReplaceAll(archive, "HERE", p.importPath()))
	return p
}

// newDirectory is like newPackage, but in no module.
func newDirectory(t *testing.T, archive string) place {
	t.Parallel()
	p := place{T: t, dir: t.TempDir()}
	p.extract(archive)
	return p
}

func (p place) importPath() string { return userPath + "/" + filepath.Base(p.dir) }

func (p place) path(name string) string { return filepath.Join(p.dir, name) }

func (p place) in(name string) place {
	p.dir = p.path(name)
	return p
}

func (p place) project() place { return place{T: p.T, dir: projectDir} }

func (p place) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p place) extract(archive string) {
	for _, f := range txtar.Parse([]byte(archive)).Files {
		p.write(f.Name, string(f.Data))
	}
}

func (p place) write(name, text string) {
	p.Helper()
	p.must(writeFile(p.path(name), text))
}

func (p place) read(name string) string {
	p.Helper()
	content, err := os.ReadFile(p.path(name))
	p.must(err)
	return string(content)
}

func (p place) replace(name, old, with string) {
	p.Helper()
	text := p.read(name)
	p.wantIn(name, text, old)
	p.write(name, strings.ReplaceAll(text, old, with))
}

func (p place) stat(name string) fs.FileInfo {
	p.Helper()
	info, err := os.Stat(p.path(name))
	p.must(err)
	return info
}

// files lists what is in or below the directory, in order.
func (p place) files() (names []string) {
	p.must(fs.WalkDir(os.DirFS(p.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// snapshot describes every file, so that any change shows.
func (p place) snapshot() map[string]string {
	state := map[string]string{}
	for _, name := range p.files() {
		state[name] = fmt.Sprintln(p.stat(name).ModTime(), p.read(name))
	}
	return state
}

func (p place) wantUnchanged(before map[string]string) {
	p.Helper()
	if diff := gocmp.Diff(before, p.snapshot()); diff != "" {
		p.Errorf("files changed (-before +after):\n%s", diff)
	}
}

func (p place) wantOutputs(want ...string) {
	p.Helper()
	var got []string
	for _, name := range p.files() {
		if strings.Contains(name, "_df.go") {
			got = append(got, name)
		}
	}
	p.wantEqual("generated files", strings.Join(got, ", "), strings.Join(want, ", "))
}

func (p place) wantEqual(what, got, want string) {
	p.Helper()
	if got != want {
		p.Errorf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}

func (p place) wantIn(what, got string, parts ...string) {
	p.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			p.Errorf("%s lacks %q:\n%s", what, part, got)
		}
	}
}

func (p place) command(program string, arguments ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(p.Context(), 5*time.Minute)
	p.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = p.dir, strings.NewReader(p.stdin), time.Second
	cmd.Env = append(cmd.Environ(), p.env...)
	return cmd
}

// exits runs a program, which must end with the status.
func (p place) exits(status int, program string, arguments ...string) (stdout, stderr string) {
	p.Helper()
	var out, complaints strings.Builder
	cmd := p.command(program, arguments...)
	cmd.Stdout, cmd.Stderr = &out, &complaints
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		p.Fatalf("%s %q: %v, want status %d\n%s%s", filepath.Base(program), arguments, cmp.Or(err, errors.New("success")), status, &out, &complaints)
	}
	return out.String(), complaints.String()
}

func (p place) goCommand(arguments ...string) string {
	p.Helper()
	stdout, _ := p.exits(0, "go", arguments...)
	return stdout
}

// dfgen runs the command, which must succeed with no complaint, and gives its output.
func (p place) dfgen(arguments ...string) string {
	p.Helper()
	stdout, stderr := p.exits(0, dfgenBinary, arguments...)
	p.wantEqual("standard error", stderr, "")
	return stdout
}

// refuses runs the command, which must fail and change nothing, and gives its complaint.
func (p place) refuses(status int, arguments ...string) string {
	p.Helper()
	before := p.snapshot()
	stdout, stderr := p.exits(status, dfgenBinary, arguments...)
	p.wantEqual("standard output", stdout, "")
	p.wantUnchanged(before)
	return stderr
}

// wantRun vets the directory's packages, and builds and runs its program.
func (p place) wantRun(want string) {
	p.Helper()
	p.goCommand("vet", "./...")
	p.wantEqual("the program's output", p.goCommand("run", "."), want)
}
