package random

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

var kitPath = reflect.TypeFor[kit.Rec]().PkgPath()

// entrant is a program in a batch.
type entrant struct {
	seed       uint64
	name, text string
	trial      kit.Trial
}

// verdict is what came of an entrant.
type verdict struct {
	passed bool
	output string         // empty if it never ran
	runs   map[string]int // by kit.RealRuns and the other attributes
}

// compiler is a dfgen built from this module.
type compiler struct{ root, path string }

func buildCompiler(t *testing.T) compiler {
	root, err := filepath.Abs("../..")
	must(t, err)
	// Listing what the programs are built from tells go test when a cached result is stale.
	for _, sources := range []string{"cmd", "dsl", "planner", "templates", "runtime", "generated_test/random/kit"} {
		must(t, filepath.WalkDir(filepath.Join(root, sources), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
	c := compiler{root, filepath.Join(t.TempDir(), "dfgen")}
	if output, err := execute(t, root, "go", "build", "-o", c.path, "./cmd/dfgen"); err != nil {
		t.Fatalf("building dfgen: %v\n%s", err, output)
	}
	return c
}

// try puts programs in one package, runs dfgen and the Go compiler on it once,
// and has kit.Check run each program.
func (c compiler) try(t *testing.T, dir string, batch []entrant) map[string]*verdict {
	c.writeModule(t, dir, batch)
	started := time.Now()
	if output, err := execute(t, dir, c.path); err != nil {
		t.Fatalf("dfgen: %v\n%s%s", err, output, textsNamedIn(output, batch))
	}
	generated := time.Now()
	// Optimising the programs would take far longer than it saves.
	if output, err := execute(t, dir, "go", "test", "-c", "-race="+strconv.FormatBool(*race), "-o=batch.test", "-vet=off", "-gcflags=-N -l -dwarf=false", "-ldflags=-s -w"); err != nil {
		t.Fatalf("compiling what dfgen wrote: %v\n%s%s", err, output, textsNamedIn(output, batch))
	}
	compiled := time.Now()
	events, err := execute(t, dir, "go", "tool", "test2json", "./batch.test", "-test.v=test2json", fmt.Sprint("-test.timeout=", *patience))
	t.Logf("%d programs: dfgen %.1fs, Go compiler %.1fs, runs %.1fs", len(batch),
		generated.Sub(started).Seconds(), compiled.Sub(generated).Seconds(), time.Since(compiled).Seconds())
	verdicts := readVerdicts(t, events, batch)
	if err != nil && !slices.ContainsFunc(batch, func(e entrant) bool { return !verdicts[e.name].passed }) {
		t.Fatalf("every program passed, but the batch failed: %v\n%s", err, events)
	}
	return verdicts
}

func (c compiler) writeModule(t *testing.T, dir string, batch []entrant) {
	must(t, os.MkdirAll(dir, 0o777))
	write := func(name, content string) { must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666)) }
	var checks strings.Builder
	for _, e := range batch {
		trial, err := json.Marshal(e.trial)
		must(t, err)
		write(e.name+".json", string(trial))
		write(e.name+".df", e.text)
		fmt.Fprintf(&checks, "\tkit.Check(t, %q, %[1]s)\n", e.name)
	}
	write("go.mod", "module example.com/batch\n\ngo 1.26.0\n")
	write("go.work", fmt.Sprintf("go 1.26.0\n\nuse .\nuse %q\n", c.root))
	write("batch_test.go", fmt.Sprintf("package batch\n\nimport \"testing\"\nimport %q\n\nfunc Test(t *testing.T) {\n%s}\n", kitPath, &checks))
}

// readVerdicts decodes the output of test2json.
func readVerdicts(t *testing.T, events []byte, batch []entrant) map[string]*verdict {
	verdicts := map[string]*verdict{}
	for _, e := range batch {
		verdicts[e.name] = &verdict{runs: map[string]int{}}
	}
	var running *verdict // a crash is reported under no test's name
	for decoder := json.NewDecoder(bytes.NewReader(events)); ; {
		var event struct{ Action, Test, Output, Key, Value string }
		if err := decoder.Decode(&event); errors.Is(err, io.EOF) {
			return verdicts
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, events)
		}
		named := verdicts[strings.TrimPrefix(event.Test, "Test/")]
		switch {
		case event.Action == "run":
			running = named
		case event.Action == "output" && running != nil:
			running.output += event.Output
		case event.Action == "pass" && named != nil:
			named.passed = true
		case event.Action == "attr":
			count, err := strconv.Atoi(event.Value)
			must(t, err)
			named.runs[event.Key] = count
		}
	}
}

// textsNamedIn gives the programs that a compiler's messages are about.
func textsNamedIn(output []byte, batch []entrant) (texts string) {
	for _, e := range batch {
		if bytes.Contains(output, []byte(e.name+".df")) || bytes.Contains(output, []byte(e.name+"_df.go")) {
			texts += "\n" + e.describe()
		}
	}
	return texts
}

func execute(t *testing.T, dir, name string, arguments ...string) ([]byte, error) {
	command := exec.CommandContext(t.Context(), name, arguments...)
	command.Dir = dir
	return command.CombinedOutput()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
