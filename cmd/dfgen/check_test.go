package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	p := newPackage(t, sumProgram)
	p.write("lib/lib.df", library)
	p.dfgen("./...")
	p.wantEqual("output", p.dfgen("check", "./..."), "")
	p.wantEqual("JSON", p.dfgen("check", "-json"), "{\n  \"problems\": []\n}\n")
	p.replace("sum_df.go", "\n", "\r\n")
	p.dfgen("check")

	p.replace("sum.df", "it * 2", "it * 3")
	p.must(os.Rename(p.path("lib/lib.df"), p.path("lib/new.df")))
	const advice = "\n\trun \"go tool dfgen\" on this package\n"
	p.wantEqual("complaint", p.refuses(1, "check", "./..."),
		"lib/lib_df.go:1:1: lib_df.go was generated from a file that is gone"+advice+
			"lib/new.df:1:1: new_df.go is missing"+advice+
			"sum.df:1:1: sum_df.go is stale"+advice)
	p.wantProblems("orphaned lib/lib_df.go:1:1", "missing lib/new.df:1:1", "stale sum.df:1:1")

	p.replace("sum.df", "it * 3", "it.Size")
	p.wantIn("complaint", p.refuses(1, "check"), "sum.df:5:33: ")
	p.wantProblems("orphaned lib/lib_df.go:1:1", "error sum.df:5:33")
}

func (p place) wantProblems(want ...string) {
	p.Helper()
	before := p.snapshot()
	stdout, stderr := p.exits(1, dfgenBinary, "check", "-json", "./...")
	p.wantUnchanged(before)
	p.wantEqual("standard error", stderr, "")
	var printed struct{ Problems []problem }
	p.must(json.Unmarshal([]byte(stdout), &printed))
	var got []string
	for _, found := range printed.Problems {
		got = append(got, fmt.Sprintf("%s %s:%d:%d", found.Kind, found.File, found.Line, found.Column))
	}
	p.wantEqual("problems", strings.Join(got, ", "), strings.Join(want, ", "))
}
