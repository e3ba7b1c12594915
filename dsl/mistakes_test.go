package dsl_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/dsl"
)

type mistake struct{ name, src, want string }

// mistakes reads the bad programs in testdata/mistakes. Each is a line
// "=== name", the program, a line "---" and the exact errors.
func mistakes(t testing.TB) []mistake {
	t.Helper()
	var list []mistake
	for _, group := range []string{"headers", "declarations", "operators", "statements"} {
		for _, entry := range strings.Split(string(readFile(t, "testdata/mistakes/"+group+".txt")), "=== ")[1:] {
			name, rest, _ := strings.Cut(entry, "\n")
			src, want, _ := strings.Cut(rest, "---\n")
			list = append(list, mistake{group + "/" + name, src, strings.TrimSpace(want)})
		}
	}
	return list
}

func diagnostics(t *testing.T, src string) dsl.Diagnostics {
	t.Helper()
	file, err := dsl.Parse("a.df", []byte(src))
	list, ok := errors.AsType[dsl.Diagnostics](err)
	if file == nil || !ok {
		t.Fatalf("got file %v and error %v, want a file and Diagnostics", file, err)
	}
	return list
}

func checkMistakes(t *testing.T, list []mistake) {
	t.Helper()
	for _, m := range list {
		t.Run(m.name, func(t *testing.T) {
			if got := diagnostics(t, m.src).Error(); got != m.want {
				t.Errorf("got\n%s\nwant\n%s", got, m.want)
			}
		})
	}
}

func TestMistakes(t *testing.T) { checkMistakes(t, mistakes(t)) }

func TestEncodings(t *testing.T) {
	const save = "\n\tsave it as UTF-8"
	checkMistakes(t, []mistake{
		{"UTF-16 LE", "\xFF\xFEp\x00a\x00", "a.df:1:1: this file is UTF-16, not UTF-8" + save},
		{"UTF-16 BE", "\xFE\xFF\x00p\x00a", "a.df:1:1: this file is UTF-16, not UTF-8" + save},
		{"UTF-16 unmarked", "p\x00a\x00", "a.df:1:2: this file holds a NUL byte, so it is UTF-16 or not text" + save},
		{"Latin-1", "package p // \uFFFD\n// caf\xE9 \xE9\n", "a.df:2:7: this file is not valid UTF-8: found the byte 0xe9" + save},
		{"inner mark", "package p\n\uFEFF", "a.df:2:1: a byte order mark may only start a file\n\tdelete this invisible character"},
		{"CR alone", "package p\r\r", "a.df:1:10: expected a line feed after this carriage return\n\tsave the file with LF or CRLF line endings"},
	})
}

func TestFileHoldsWhatParsed(t *testing.T) {
	file, err := dsl.Parse("a.df", []byte(inDataflow("a = input(x\nb = a | f() | 1\nc = b")+"var v int\npipeline P() {\nout = in"))
	if err == nil {
		t.Fatal("no error")
	}
	got := shape(file.Dataflows[0].Body) + ", " + shape(file.Pipelines[0].Body)
	if want := "b=a.|f() c=b., out=in."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLimits(t *testing.T) {
	sized := func(n int) string { return "package p" + strings.Repeat(" ", n-len("package p")) }
	loops := func(n int) string { return inDataflow(strings.Repeat("loop {\n", n) + strings.Repeat("}\n", n)) }
	brackets := func(n int) string { return inDataflow("f(" + strings.Repeat("(", n) + strings.Repeat(")", n) + ")") }
	mustParse(t, sized(dsl.MaxFileSize))
	mustParse(t, loops(dsl.MaxBlockDepth))
	mustParse(t, brackets(dsl.MaxBracketDepth))

	const (
		tooLarge        = "a.df:1:1: this file is larger than the limit of 4 MiB\n\tsplit it into several .df files, and keep data in files of its own"
		tooManyBlocks   = "a.df:35:1: blocks nest deeper than the limit of 32\n\tput some of these blocks side by side"
		tooManyBrackets = "a.df:3:203: brackets nest deeper than the limit of 200\n\tmove this code to a .go file and refer to it by name"
	)
	checkMistakes(t, []mistake{
		{"size", sized(dsl.MaxFileSize + 1), tooLarge},
		{"blocks", loops(dsl.MaxBlockDepth + 1), tooManyBlocks},
		{"unclosed blocks", inDataflow(strings.Repeat("loop {\n", 50_000)), tooManyBlocks},
		{"brackets", brackets(dsl.MaxBracketDepth + 1), tooManyBrackets},
		{"unclosed brackets", inDataflow("f(" + strings.Repeat("[", 50_000)), tooManyBrackets},
	})
}

func TestErrorsAreCapped(t *testing.T) {
	notice := fmt.Sprintf("too many errors: stopped after %d", dsl.MaxErrors)
	for _, line := range []string{"x := y\n", "x = $\n"} {
		list := diagnostics(t, inDataflow(strings.Repeat(line, dsl.MaxErrors)))
		if len(list) != dsl.MaxErrors || strings.Contains(list.Error(), notice) {
			t.Errorf("%q at the limit gave\n%v", line, list)
		}
		list = diagnostics(t, inDataflow(strings.Repeat(line, 10*dsl.MaxErrors)))
		if len(list) != dsl.MaxErrors+1 || list[dsl.MaxErrors].Message != notice {
			t.Errorf("%q past the limit gave\n%v", line, list)
		}
	}
}
