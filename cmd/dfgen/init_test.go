package main

import (
	"strings"
	"testing"
)

func TestInitMakesAModule(t *testing.T) {
	p := newDirectory(t, "-- text/a.txt --\nb a B\n")
	p.wantIn("the welcome", p.dfgen("init", "new/My Words"), "wordcount.df", "go run .", "go test")
	p = p.in("new/My Words")
	p.wantIn("go.mod", p.read("go.mod"), "module example.com/My-Words\n", "tool "+toolPath)
	p.goCommand("test")
	p.wantEqual("the counts", p.goCommand("run", ".", "../../text/*.txt"), "2 b\n1 a\n")
	p.goCommand("tool", "dfgen", "check")
	p.dfgen("fmt", "-d", ".")
	p.wantIn("complaint", p.refuses(1, "init"), "wordcount.df is there already")
}

func TestInitJoinsAPackage(t *testing.T) {
	p := newDirectory(t, "-- lib/lib.go --\npackage books\n")
	p.must(makeModule(p.dir, userPath))
	p.wantIn("complaint", p.refuses(2, "init", "-module", "other"), "-module is for a new module")
	p.dfgen("init", "lib")
	p.wantEqual("files", strings.Join(p.in("lib").files(), " "), "lib.go wordcount.df wordcount.go wordcount_df.go wordcount_test.go")
	p.goCommand("test", "./lib")
}

func TestInitUndoesItsWork(t *testing.T) {
	p := newDirectory(t, "-- lib.go --\npackage books\n\nfunc WordCount() {}\n")
	p.wantIn("complaint", p.refuses(1, "init"), "WordCount is already declared")
	p.wantIn("complaint", p.refuses(1, "init", "-module", "not a path", "sub"), "go mod init")
}
