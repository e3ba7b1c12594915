package main

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
		if !strings.Contains(out.String(), "\n"+line) {
			t.Errorf("no line starts with %q in:\n%s", line, &out)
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
		1: "| wide | 1 | 9.00 s | 6.00 s **(0.67x)** |",
		3: "| wide | 1 | 2.00 s | 6.00 s (3.00x) |",
		4: "| wide | 1 | 3.00 s | 6.00 s (2.00x) |",
	} {
		wantReport(t, fmt.Sprintf("-workloads wide -workers 1 -runs %d", runs), []contender{
			fake(t, "a", `set -- 9 1 2 4; shift $run; say 2000 $1`),
			fake(t, "b", `say 2000 6`),
		}, "- Tools: fake 1.0", "| Workload | Workers | a v | b v |", want)
	}
}

func TestOtherPeersRunOnlyTheirWorkloads(t *testing.T) {
	few, unbuilt := fake(t, "few", `say 2000 0.004`), fake(t, "unbuilt", "")
	few.workloads, unbuilt.workloads, unbuilt.build = []string{"wide"}, []string{"chain"}, []string{"false"}
	wantReport(t, "-workloads wide,epochs -workers 1 -runs 1", []contender{
		fake(t, "a", `[ $1 = wide ] && say 2000 0.002 || say 500000 0.00002`), few, unbuilt,
	}, "| wide | 1 | 2.00 ms | few v 4.00 ms (2.00x) |", "| epochs | 1 | 20.0 µs | – |")
}

// The slower contender takes 2 s for 2·10^7 records, and each gives its rate as its checksum.
func TestLatencyIsMeasuredAtTheSameRates(t *testing.T) {
	const script = `echo "{\"checksum\": ${4:-1}, \"seconds\": %d, \"median\": %d, \"p99\": $((${4:-0}/100000*%[2]d))}"`
	wantReport(t, "-workloads latency -workers 1 -runs 1", []contender{
		fake(t, "a", fmt.Sprintf(script, 1, 1)), fake(t, "b", fmt.Sprintf(script, 2, 3)),
	}, "| latency at 10%, median (1.00 M/s) | 1 | 1.00 s | 3.00 s (3.00x) |", "| latency at 80%, p99 (8.00 M/s) | 1 | 80.0 s | 240 s (3.00x) |")
}

func TestSavedRunIsPublished(t *testing.T) {
	dir := t.TempDir()
	saved, page := filepath.Join(dir, "run.json"), filepath.Join(dir, "speed.md")
	wantReport(t, "-workloads wide -runs 1 -save "+saved, []contender{
		fake(t, "a", `echo '{"checksum": 2000, "seconds": 1, "allocations": 77}'`), fake(t, "<b>", `say 2000 3`),
	})
	if err := os.WriteFile(page, []byte("Head\n"+reportBegins+"stale\n"+reportEnds+"Foot\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantReport(t, "-from "+saved+" -publish "+page, nil)
	text, err := os.ReadFile(page)
	published := regexp.MustCompile(`(?s)^Head\n<!--.*\(speed.svg\).*\| wide \| 2 \| 1.00 s \| 3.00 s \(3.00x\) [^\n]* 77 \|.*-->\nFoot\n$`)
	if err != nil || !published.Match(text) || strings.Contains(string(text), "stale") {
		t.Errorf("got the error %v and the page:\n%s", err, text)
	}
	var chart struct {
		Texts []string `xml:"text"`
	}
	svg, err := os.ReadFile(filepath.Join(dir, "speed.svg"))
	if err := errors.Join(err, xml.Unmarshal(svg, &chart)); err != nil || !slices.Contains(chart.Texts, "3.00x") || !slices.Contains(chart.Texts, "Against <b> v") {
		t.Errorf("got the error %v and a chart with %q", err, chart.Texts)
	}
	wantFailure(t, "-publish "+saved, nil, "needs these lines")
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
	absent.needs = []string{"no-such-compiler"}
	wantReport(t, "-workloads wide -runs 1", []contender{
		fake(t, "a", `say 2000 1`),
		fake(t, "b", `[ $3 = 1 ] || exit 3; say 2000 2`),
		absent,
	}, "| wide | 1 | 1.00 s | 2.00 s (2.00x) | missing |", "| wide | 2 | 1.00 s | – | missing |",
		"- c v is missing: no-such-compiler is not installed")
	wantFailure(t, "", []contender{absent}, "c cannot be built")
}

func TestContendersMustAgreeWithoutAKnownChecksum(t *testing.T) {
	known := benchmarks
	t.Cleanup(func() { benchmarks = known })
	benchmarks = []benchmark{{name: "open"}}

	wantReport(t, "-runs 2", []contender{fake(t, "a", "say 7 1"), fake(t, "b", "say 7 1")},
		"| open | 2 | 1.00 s | 1.00 s (1.00x) |")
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
