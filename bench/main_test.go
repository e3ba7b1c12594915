package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	m.Run()
}

// fake is a contender whose program is a shell script. In the script, "say
// CHECKSUM SECONDS" prints a report and $run counts the earlier calls.
func fake(t *testing.T, name, script string) contender {
	t.Helper()
	const prelude = `#!/bin/sh
say() { echo "{\"checksum\": $1, \"seconds\": $2}"; }
touch "$0.calls"; run=$(wc -l < "$0.calls"); echo >> "$0.calls"
`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "source"), []byte(prelude+script), 0o700); err != nil {
		t.Fatal(err)
	}
	return contender{
		name:     name,
		variants: []string{"v"},
		dir:      dir,
		build:    []string{"cp", "source", "program"},
		program:  "program",
		versions: [][]string{{"echo", "fake 1.0"}},
	}
}

func wantReport(t *testing.T, args string, contenders []contender, wantLines ...string) {
	t.Helper()
	var out strings.Builder
	if err := run(t.Context(), strings.Fields(args), contenders, &out); err != nil {
		t.Fatal(err)
	}
	for _, line := range wantLines {
		if !strings.Contains(out.String(), "\n"+line+"\n") {
			t.Errorf("no line %q in:\n%s", line, &out)
		}
	}
}

func wantFailure(t *testing.T, args string, contenders []contender, want string) {
	t.Helper()
	var out strings.Builder
	err := run(t.Context(), strings.Fields(args), contenders, &out)
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
	if out.Len() > 0 {
		t.Errorf("a failed run printed figures:\n%s", &out)
	}
}

func TestMediansAndRatios(t *testing.T) {
	for runs, want := range map[int]string{
		1: "| wide | 1 | 9 | 6 (0.67x) |",
		3: "| wide | 1 | 2 | 6 (3.00x) |",
		4: "| wide | 1 | 3 | 6 (2.00x) |",
	} {
		wantReport(t, fmt.Sprintf("-workloads wide -workers 1 -runs %d", runs), []contender{
			fake(t, "a", `set -- 9 1 2 4; shift $run; say 2000 $1`),
			fake(t, "b", `say 2000 6`),
		}, "- Tools: fake 1.0", "| Workload | Workers | a v | b v |", want)
	}
}

func TestGeometricMeanCoversOnlyDataWorkloads(t *testing.T) {
	const script = `case $1 in wide) say 2000 %s;; chain) say 7551623231657205070 %s;; bfs) say 13395963 %s;; esac`
	wantReport(t, "-workloads wide,chain,bfs -runs 1", []contender{
		fake(t, "a", fmt.Sprintf(script, "1", "1", "1")),
		fake(t, "b", fmt.Sprintf(script, "100", "$((2*$3))", "$((8*$3))")),
		fake(t, "partial", `[ $1 = bfs ] || exit 3; say 13395963 1`),
	}, "| data, geometric mean | 1 | – | (4.00x) | – |", "| data, geometric mean | 2 | – | (8.00x) | – |")
}

func TestAllocationsAreOptional(t *testing.T) {
	wantReport(t, "-workloads wide -workers 1 -runs 1", []contender{
		fake(t, "a", `echo '{"checksum": 2000, "seconds": 1, "allocations": 77}'`),
		fake(t, "b", `say 2000 1`),
	}, "| wide | 1 | 77 | – |")
}

func TestContendersTakeTurns(t *testing.T) {
	calls := filepath.Join(t.TempDir(), "calls")
	logging := func(name string) contender {
		return fake(t, name, fmt.Sprintf(`echo %s "$@" >> %q; say 2000 1`, name, calls))
	}
	wantReport(t, "-workloads wide -workers 3 -runs 2", []contender{logging("a"), logging("b")})
	got, err := os.ReadFile(calls)
	if want := strings.Repeat("a wide v 3\nb wide v 3\n", 2); err != nil || string(got) != want {
		t.Errorf("got calls %q, %v; want %q", got, err, want)
	}
}

func TestUnsupportedAndMissing(t *testing.T) {
	absent := fake(t, "c", "exit 1")
	absent.build = []string{"no-such-compiler"}
	wantReport(t, "-workloads wide -runs 1", []contender{
		fake(t, "a", `say 2000 1`),
		fake(t, "b", `[ $3 = 1 ] || exit 3; say 2000 2`),
		absent,
	}, "| wide | 1 | 1 | 2 (2.00x) | missing |", "| wide | 2 | 1 | – | missing |",
		"- c v is missing: no-such-compiler is not installed")
	wantFailure(t, "", []contender{absent}, "no contender can be built")
}

func TestContendersMustAgreeWithoutAKnownChecksum(t *testing.T) {
	known := benchmarks
	t.Cleanup(func() { benchmarks = known })
	benchmarks = []benchmark{{name: "open"}}

	wantReport(t, "-runs 2", []contender{fake(t, "a", "say 7 1"), fake(t, "b", "say 7 1")},
		"| open | 2 | 1 | 1 (1.00x) |")
	// These two are the same float64.
	wantFailure(t, "-runs 1", []contender{
		fake(t, "a", "say 18446744073709551615 1"),
		fake(t, "b", "say 18446744073709551614 1"),
	}, "open, b v, workers=1: got checksum 18446744073709551614, but the checksum of open, a v, workers=1 is 18446744073709551615")
	wantFailure(t, "-runs 1", []contender{fake(t, "a", "say $3 1")}, "workers=2: got checksum 2")
}

func TestBadRunFails(t *testing.T) {
	for script, want := range map[string]string{
		`say 1999 1`:                "got checksum 1999, but the known checksum is 2000",
		`say $((2000+run)) 1`:       "got checksum 2001",
		`echo broken >&2; exit 1`:   "exit status 1\nbroken",
		`echo hello`:                `bad report "hello"`,
		`echo '{"checksum": 2000}'`: "bad report",
		`echo '{"seconds": 1}'`:     "bad report",
	} {
		wantFailure(t, "-workloads wide", []contender{fake(t, "a", script)}, want)
	}
	wantFailure(t, "-workloads wide -timeout 50ms", []contender{fake(t, "a", "exec sleep 60")}, "timed out after 50ms")
}

func TestFailedBuildFails(t *testing.T) {
	broken := fake(t, "b", "")
	broken.build = []string{"false"}
	wantFailure(t, "-workloads wide", []contender{fake(t, "a", "say 2000 1"), broken}, "building b")
}

func TestBadOptions(t *testing.T) {
	for args, want := range map[string]string{
		"-workloads chian": `no workload "chian"`,
		"-workers 1,0":     `not "0"`,
		"-runs 0":          "must be positive",
		"chain":            `unexpected argument "chain"`,
	} {
		wantFailure(t, args, nil, want)
	}
}
