package planner_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner"
)

// repeat writes n pieces. In the format, %[1]d is the piece's number and %[2]d the next.
func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func dataflow(body string) string { return "package p\n\ndataflow F() time(a, b) {\n" + body + "\n}\n" }

func chainOf(operators int) string {
	return dataflow("input(ints)" + strings.Repeat("\n| map(it + 1)", operators-2) + "\n| discard()")
}

// advances declares Step with n incomparable advances.
func advances(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "in -> out + (%d, %d)\n", i, n-1-i)
	}
	return "operator Step {\n" + text.String() + "}\n"
}

// forks has a cycle with n places at which a record advances one coordinate or the
// other. The table's first row in it has the summaries of all the ways round.
func forks(n int) string {
	return dataflow("start = input(ints)\nback = merge(start, back)"+strings.Repeat("\n| Step()", n)) + advances(2)
}

func selfJoins(n int) string {
	return dataflow("s0 = input(ints) | key(0)\n" + repeat(n, "s%[2]d = s%[1]d | join(s%[1]d) | key(0)\n") + fmt.Sprintf("s%d | count() | discard()", n))
}

func nestedLoops(n int) string {
	return dataflow(strings.Repeat("loop {\n", n) + "input(ints) | feedback() | sink(show)" + strings.Repeat("\n}", n))
}

// Without its limit, most of these would take time that is exponential or quadratic in their size.
func TestPastALimit(t *testing.T) {
	const step = "input(ints) | Step() | discard()"
	tests := map[string]struct{ text, want string }{
		"operators": {chainOf(planner.MaxOperators + 1), `
a.df:3:10: dataflow F has 10001 operators, and the limit is 10000
	split it into several dataflows, joined by channels or feeds`},
		"unknown_operators": {dataflow("input(ints)" + strings.Repeat("|mpa()", 300_000)), `
a.df:3:10: dataflow F has 300001 operators, and the limit is 10000
	split it into several dataflows, joined by channels or feeds`},
		"coordinates": {nestedLoops(5), `
a.df:8:1: time would have 7 coordinates here, and the limit is 6
	the epoch, each declared coordinate after it and each enclosing loop take one`},
		"advances": {dataflow(step) + advances(planner.MaxAntichain+1), `
a.df:71:1: output out has more than the limit of 64 incomparable advances from one input
	declare fewer, smaller advances: EmitAt can always send later`},
		"summaries": {forks(1000), `
a.df:6:3: more than 64 incomparable summaries lead from one port to Step@6:3.in
	give the operators before it fewer alternative advances`},
		"ports": {dataflow(step) + "operator Step {\n" + repeat(50_000, "in%[1]d -> out%[2]d\n") + "}", `
a.df:6:10: operator Step has more inputs or outputs than the limit of 64
	let streams of one type share a port`},
		"doubling_types": {selfJoins(200), `
a.df:12:11: join gives a type that has more than the limit of 500 parts
	before it, map the records to a named type that has only what you need`},
		"doubling_fields": {dataflow("input(ints)" + strings.Repeat("\n| map(Twice)", 200) + "\n| distinct() | discard()"), `
a.df:17:3: map gives a type that has more than the limit of 10000 fields
	pass a pointer, or only the fields that you need`},
	}
	m := newModule(t)
	var dirs []string
	for name, test := range tests {
		m.write(name+"/a.df", test.text)
		dirs = append(dirs, m.addPackage(name))
	}
	_, err := planner.Load(t.Context(), dirs)
	for name, test := range tests {
		if got := strings.TrimSpace(complaints(t, err, filepath.Join(m.dir, name))); got != strings.TrimSpace(test.want) {
			t.Errorf("%s: got\n%s\nwant%s", name, got, test.want)
		}
	}
}

func TestAtALimit(t *testing.T) {
	loaded := preload(t)
	for name, text := range map[string]string{
		"operators":     chainOf(planner.MaxOperators),
		"coordinates":   nestedLoops(4),
		"advances":      dataflow("input(ints) | Step() | discard()") + advances(planner.MaxAntichain),
		"summaries":     forks(planner.MaxAntichain - 1),
		"nested arrays": dataflow("input([]" + strings.Repeat("[1]", 40) + "int{}) | sort(it) | discard()"),
		"type parts":    selfJoins(7),
	} {
		if _, problems := compile(t, loaded, text); problems != nil {
			t.Errorf("%s: %v", name, problems)
		}
	}
}

func TestMistakesAreCapped(t *testing.T) {
	loaded := preload(t)
	const n = planner.MaxOperators / 2
	for name, text := range map[string]string{
		"unknown streams": dataflow(repeat(n, "stream%[1]d = straem%[2]d | discard()\n")),
		"unread streams":  dataflow(repeat(n, "unread%[1]d_%[2]d = input(ints)\n")),
		"arguments":       dataflow(repeat(n, "input(ints) | map(doubel%[1]d%[2]d)\n")),
		"parameters":      "package p\n" + repeat(n, "dataflow F%[1]d(x Missing%[2]d) {}\n"),
	} {
		_, problems := compile(t, loaded, text)
		if len(problems) != dsl.MaxErrors+1 || problems[dsl.MaxErrors].Message != "too many errors: stopped after 50" {
			t.Errorf("%s: got %d errors", name, len(problems))
		}
	}
}

func TestExplainLeavesOutAHugeReach(t *testing.T) {
	loaded := preload(t)
	for want, text := range map[string]string{
		"there are more than 1000000 summaries":                                  chainOf(1500),
		"more than 64 incomparable summaries lead from one port to Step@69:3.in": dataflow("input(ints)"+strings.Repeat("\n| Step()", 1000)+"\n| discard()") + advances(2),
	} {
		file, problems := compile(t, loaded, text)
		if problems != nil {
			t.Fatal(problems)
		}
		if e := file.Plans[0].Explain(); e.ReachOmitted != want || len(e.Reach) > 0 || len(e.Loops) == 0 {
			t.Errorf("got %d pairs, %d loops and %q, want only loops and %q", len(e.Reach), len(e.Loops), e.ReachOmitted, want)
		}
	}
}
