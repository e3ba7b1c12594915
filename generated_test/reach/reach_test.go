package reach

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/planner"
	"github.com/dfgen/dfgen/templates"
)

const module = "github.com/dfgen/dfgen"

// asSets compares antichains without regard to order.
var asSets = cmp.Options{cmpopts.EquateEmpty(), cmpopts.SortSlices(func(a, b pair) int { return slices.Compare(a[:], b[:]) })}

func TestCyclesThatDoNotAdvanceAreRefused(t *testing.T) {
	programs := readPrograms(t, false, 61)
	_, err := planner.Load(t.Context(), []string{writeModule(t, programs)})
	problems, _ := errors.AsType[dsl.Diagnostics](err)
	refused := map[string]bool{}
	for _, problem := range problems {
		if !strings.Contains(problem.Message, "cycle never advances time") {
			t.Errorf("another problem: %v", problem)
		}
		refused[filepath.Base(problem.Pos.Filename)] = true
	}
	if len(problems) == 0 {
		t.Fatalf("got %v, want diagnostics", err)
	}
	for _, p := range programs {
		if !refused[p.name()+".df"] {
			t.Errorf("not refused:\n%s", p.source())
		}
	}
}

func TestLegalGraphs(t *testing.T) {
	programs := readPrograms(t, true, 59)
	dir := writeModule(t, programs)
	packages, err := planner.Load(t.Context(), []string{dir})
	harness.Must(t, err)
	plans := map[string]*planner.Plan{}
	for _, file := range packages[0].Files {
		plans[file.Plans[0].Name] = file.Plans[0]
		code, err := templates.Render(file)
		harness.Must(t, err)
		write(t, file.Output, string(code))
	}
	t.Run("summaries", func(t *testing.T) {
		for _, p := range programs {
			p.checkSummaries(t, plans[p.name()].Explain())
		}
	})
	t.Run("frontiers", func(t *testing.T) {
		report := runTables(t, dir, programs)
		for i, p := range programs {
			for s, step := range p.Steps {
				if diff := cmp.Diff(step.Frontiers, report[i][s], asSets); diff != "" {
					t.Fatalf("after step %d (-timely +dfgen):\n%s\n%s", s, diff, p.source())
				}
			}
		}
	})
}

var graphPorts = regexp.MustCompile(`^n\d+\.o\d+ to n\d+\.i\d+$`)

func (p program) checkSummaries(t *testing.T, explanation *planner.Explanation) {
	got, want := map[string][]pair{}, map[string][]pair{}
	for _, r := range p.Reach {
		want[r.From.output()+" to "+r.To.input()] = r.Summaries
	}
	for _, r := range explanation.Reach {
		if path := r.From + " to " + r.To; graphPorts.MatchString(path) {
			for _, summary := range r.Summaries {
				got[path] = append(got[path], pair(summary))
			}
		}
	}
	if diff := cmp.Diff(want, got, asSets); diff != "" {
		t.Fatalf("(-timely +dfgen):\n%s\n%s", diff, p.source())
	}
}

// runTables compiles the generated code, and gives what [Report] makes of its tables.
func runTables(t *testing.T, dir string, programs []program) (report [][]frontiers) {
	var graphs []graph
	var tables strings.Builder
	for _, p := range programs {
		graphs = append(graphs, p.graph)
		fmt.Fprintf(&tables, ", &line%dGraph.Table", p.line)
	}
	write(t, filepath.Join(dir, "main.go"), fmt.Sprintf(`package main

import "os"
import %q

func main() {
	if err := reach.Report(os.Stdin, os.Stdout%s); err != nil {
		panic(err)
	}
}
`, module+"/generated_test/reach", &tables))
	input, err := json.Marshal(graphs)
	harness.Must(t, err)
	// Optimising dataflows that never run would take most of the test's time.
	command := exec.CommandContext(t.Context(), "go", "run", "-gcflags=-N -l", ".")
	command.Dir, command.Stdin, command.Stderr = dir, bytes.NewReader(input), t.Output()
	output, err := command.Output()
	harness.Must(t, err)
	harness.Must(t, json.Unmarshal(output, &report))
	return report
}

func readPrograms(t *testing.T, legal bool, want int) (programs []program) {
	data, err := os.ReadFile("testdata/graphs.jsonl")
	harness.Must(t, err)
	for i, line := range slices.Collect(bytes.Lines(data)) {
		p := program{line: i + 1}
		if harness.Must(t, json.Unmarshal(line, &p.graph)); p.Legal == legal {
			programs = append(programs, p)
		}
	}
	if len(programs) != want {
		t.Fatalf("found %d graphs, want %d", len(programs), want)
	}
	return programs
}

// writeModule puts all the programs in one package, so that it is loaded and compiled once.
func writeModule(t *testing.T, programs []program) (dir string) {
	root, err := filepath.Abs("../..")
	harness.Must(t, err)
	dir = t.TempDir()
	write(t, filepath.Join(dir, "go.mod"), "module example.com/graphs\n\ngo 1.26.0\n")
	write(t, filepath.Join(dir, "go.work"), fmt.Sprintf("go 1.26.0\n\nuse .\nuse %q\n", root))
	for _, p := range programs {
		write(t, filepath.Join(dir, p.name()+".df"), p.source())
		write(t, filepath.Join(dir, p.name()+".go"), p.handlers())
	}
	return dir
}

func write(t *testing.T, path, text string) {
	harness.Must(t, os.WriteFile(path, []byte(text), 0o666))
}
