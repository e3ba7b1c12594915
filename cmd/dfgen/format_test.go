package main

import (
	"os"
	"testing"
)

const untidy = "package lib\ndataflow Echo(numbers []int,show func(int)) {\n  input(numbers)|sink(show)\n}"

func TestFormat(t *testing.T) {
	p := newDirectory(t, "")
	for _, name := range []string{"a.df", "sub/b.df", "testdata/c.df", ".d.df"} {
		p.write(name, untidy)
	}
	p.write("tidy.df", library)
	p.must(os.Chmod(p.path("a.df"), 0o640))
	before := p.snapshot()
	p.wantEqual("a file", p.dfgen("fmt", "a.df"), library)
	p.wantEqual("the list", p.dfgen("fmt", "-l", "./..."), "a.df\nsub/b.df\n")
	diff, _ := p.exits(1, dfgenBinary, "fmt", "-d", "a.df", "tidy.df")
	p.wantIn("the difference", diff, "--- a.df.orig\n+++ a.df\n", "\n-  input(numbers)|sink(show)\n", "\n+\tinput(numbers) | sink(show)\n")
	p.stdin = untidy
	p.wantEqual("standard input", p.dfgen("fmt"), library)
	p.wantUnchanged(before)

	p.wantEqual("the list", p.dfgen("fmt", "-l", "-w", "."), "a.df\nsub/b.df\n")
	p.wantEqual("the files", p.read("a.df")+p.read("sub/b.df")+p.read("testdata/c.df"), library+library+untidy)
	p.wantEqual("mode", p.stat("a.df").Mode().String(), "-rw-r-----")
	p.wantEqual("the difference", p.dfgen("fmt", "-d", "."), "")
}

func TestFormatGoesOnAfterAMistake(t *testing.T) {
	p := newDirectory(t, "")
	const broken = "package lib\ndataflow F() {\n"
	p.write("a.df", broken)
	p.write("elsewhere.txt", untidy)
	p.must(os.Symlink("elsewhere.txt", p.path("b.df")))
	_, complaint := p.exits(1, dfgenBinary, "fmt", "-w", "missing.df", ".")
	p.wantIn("complaint", complaint, "missing.df: no such file", `a.df:2:14: this "{" is never closed`)
	p.wantEqual("the files", p.read("a.df")+p.read("elsewhere.txt"), broken+library)
}
