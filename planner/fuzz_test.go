package planner_test

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner"
	"github.com/dfgen/dfgen/templates"
)

// preload gives the fixture's package, in which programs can use these imports.
func preload(t testing.TB) *planner.Preloaded {
	m := newModule(t)
	dir := m.addPackage("p")
	m.write("p/a.df", `package p; import ("fmt"; "os"; "strconv"; "unsafe"; "`+projectPath+`/runtime/predeclared")`)
	loaded, err := planner.Preload(t.Context(), dir)
	must(t, err)
	return loaded
}

// compile plans and prints a program, and fails the test if what is accepted
// does not type-check. It gives the program's mistakes, if it has any.
func compile(t testing.TB, loaded *planner.Preloaded, text string) (*planner.File, dsl.Diagnostics) {
	t.Helper()
	file, err := loaded.Plan([]byte(text))
	if problems, ok := errors.AsType[dsl.Diagnostics](err); ok {
		return nil, problems
	}
	must(t, err)
	output, err := templates.Render(file)
	must(t, err)
	whole := func(fset *token.FileSet, path string, text []byte) (*ast.File, error) {
		return parser.ParseFile(fset, path, text, parser.SkipObjectResolution)
	}
	for _, e := range loaded.Errors(output, whole) {
		// The fixture is loaded without its function bodies, so its imports can seem unused.
		if !strings.Contains(e.Pos, "fixture.go") || !strings.HasSuffix(e.Msg, "and not used") {
			t.Fatalf("%v\nin the output of\n%s\nwhich is\n%s", e, text, output)
		}
	}
	return file, nil
}

// programs gives the .df files of some archives, by name.
func programs(t testing.TB, pattern string) map[string]string {
	all := map[string]string{}
	for _, archive := range archives(t, pattern) {
		for _, file := range archive.Files {
			if path.Ext(file.Name) == ".df" {
				all[file.Name] = string(file.Data)
			}
		}
	}
	return all
}

func TestAwkwardProgramsCompile(t *testing.T) {
	loaded := preload(t)
	for name, text := range programs(t, "testdata/awkward.txtar") {
		t.Run(name, func(t *testing.T) {
			if _, problems := compile(t, loaded, text); problems != nil {
				t.Error(problems)
			}
		})
	}
}

// FuzzPlan checks that any text is either refused at places within it, or
// becomes Go that type-checks.
func FuzzPlan(f *testing.F) {
	loaded := preload(f)
	for _, pattern := range []string{"testdata/awkward.txtar", "testdata/mistakes/*.txtar"} {
		for _, text := range programs(f, pattern) {
			f.Add(text, uint64(0))
		}
	}
	for seed, text := range slices.Sorted(maps.Values(programs(f, "testdata/awkward.txtar"))) {
		f.Add(text, uint64(seed)+1)
	}
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		text = scramble(text, seed)
		file, problems := compile(t, loaded, text)
		for _, problem := range problems {
			misplaced := problem.Pos.Line < 1 || problem.Pos.Line > strings.Count(text, "\n")+1 || problem.Pos.Column < 1
			if badVerb := strings.Contains(problem.String(), "%!") && !strings.Contains(text, "%"); misplaced || badVerb {
				t.Errorf("malformed diagnostic %v for\n%s", problem, text)
			}
		}
		if file != nil {
			for _, plan := range file.Plans {
				if explained := plan.Explain().String(); !strings.HasPrefix(explained, "dataflow "+plan.Name) {
					t.Errorf("%s is explained as\n%s", plan.Name, explained)
				}
			}
		}
	})
}

var (
	wordPattern = regexp.MustCompile(`\w+`)
	callPattern = regexp.MustCompile(`\| \w+\(([^()]|\([^()]*\))*\)`)
	// hazards are names that mean something to Go, to the language or to generated code.
	hazards = strings.Fields("it now ctx nil true len int string any error new flow ops engine run n at record records key err _")
	stages  = strings.Split("| key(it);| key(0);| count();| distinct();| spread();| broadcast();| feedback();| delay(3);| map(it);| map(Twice);"+
		"| map(func(context.Context) int { return 0 }(ctx));| filter(true);| sort(0);| inspect(show);| merge();| flatmap(ints);| max(now.Round(), over: all);"+
		"| top(1, it);| sum(1);| min(it, over: epoch);| exchange(0);| map(Mixed{});| filter(ctx != nil);| map(any);| flatmap(Walk(func(func(int) bool) { _ = it }))", ";")
)

// scramble makes a few changes of whole names and operators, after which a
// program is far more often legal than after a change of bytes. Seed 0 makes none.
func scramble(text string, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(list []string) string { return list[random.IntN(len(list))] }
	for range min(seed, 1+seed%3) {
		words, calls := wordPattern.FindAllString(text, -1), callPattern.FindAllStringIndex(text, -1)
		if len(calls) == 0 {
			break
		}
		at, other := calls[random.IntN(len(calls))], calls[random.IntN(len(calls))]
		switch random.IntN(5) {
		case 0:
			text = regexp.MustCompile(`\b`+pick(words)+`\b`).ReplaceAllString(text, pick(hazards))
		case 1:
			text = text[:at[0]] + text[at[1]:]
		case 2:
			text = text[:at[0]] + text[other[0]:other[1]] + text[at[0]:]
		default:
			text = text[:at[0]] + pick(stages) + text[at[0]:]
		}
	}
	return text
}
