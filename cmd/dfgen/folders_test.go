package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	p := newPackage(t, "")
	for _, dir := range []string{"a", "a/b", "ab", "_skipped", ".hidden", "testdata", "vendor/v", "nested"} {
		p.write(dir+"/x.df", library)
	}
	p.write("a/.#x.df", "an editor's lock")
	p.must(makeModule(p.path("nested"), "example.com/nested"))
	for _, c := range []struct{ patterns, want string }{
		{"./a", "a"},
		{"a/ ./a ab", "a ab"},
		{"./a/...", "a/b a"},
		{"HERE/a", "a"},
		{"HERE/a/...", "a/b a"},
		{"./...", "a/b a ab"},
		{"./testdata ./nested", "nested testdata"},
	} {
		p.dfgen(strings.Fields(strings.ReplaceAll(c.patterns, "HERE", p.importPath()))...)
		var outputs []string
		for dir := range strings.FieldsSeq(c.want) {
			outputs = append(outputs, dir+"/x_df.go")
		}
		p.wantOutputs(outputs...)
		for _, output := range outputs {
			p.in(filepath.Dir(output)).goCommand("vet")
			p.must(os.Remove(p.path(output)))
		}
	}
}

func TestNothingToGenerate(t *testing.T) {
	p := newPackage(t, mainProgram)
	for arguments, want := range map[string]string{
		"":              "no .df files in this directory; name a package, or ./... for all below",
		"./...":         "no .df files in ./...",
		"explain .":     "no .df files in this directory; name a package, or ./... for all below",
		"./missing":     "./missing is not a directory",
		"main.go":       "main.go is a file; name its directory, \".\"",
		"net/http":      "net/http is not a directory, or a package of this module or workspace",
		"check strings": "strings is not a directory, or a package of this module or workspace",
	} {
		p.wantEqual("complaint", p.refuses(1, strings.Fields(arguments)...), "dfgen: "+want+"\n")
	}
}

func TestAdviceOnCommandLines(t *testing.T) {
	p := newPackage(t, sumProgram)
	for arguments, want := range map[string]string{
		"explian":         "explian is not a command or a package; did you mean explain?\nRun 'dfgen help'",
		"generate":        "generate is not a command or a package; to generate, run dfgen with no command\nRun 'dfgen help'",
		"completion tcsh": "completion needs the name of a shell: bash, zsh, fish or pwsh\nRun 'dfgen help completion'",
		"check -jsn":      "flag provided but not defined: -jsn\nRun 'dfgen help check'",
	} {
		p.wantEqual("complaint", p.refuses(2, strings.Fields(arguments)...), "dfgen: "+want+" for usage.\n")
	}
}

func TestAModuleWithoutDfgenIsToldHowToAddIt(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("sh is not installed")
	}
	p := newDirectory(t, sumProgram)
	p.goCommand("mod", "init", userPath)
	_, advice, _ := strings.Cut(p.refuses(1), "lacks dfgen's runtime; to add it, run\n")
	p.exits(0, "sh", "-ec", advice)
	p.dfgen()
}

func TestOutsideAnyModule(t *testing.T) {
	p := newDirectory(t, sumProgram)
	p.wantIn("complaint", p.refuses(1), "is not in a Go module", "go mod init")
}

func TestUsage(t *testing.T) {
	p := newPackage(t, sumProgram)
	p.write("lib/lib.df", library)
	for arguments, want := range map[string]string{
		"-json":        "not defined: -json",
		"explain -xml": "not defined: -xml",
		"run":          "run needs the directory",
		"run -v .":     "not defined: -v",
		"run ./...":    "run takes one package",
		"version 2":    "too many arguments for version: 2",
		"init a b":     "too many arguments for init: b",
		"fmt -w":       "-w needs",
		"help me":      "No help topic",
	} {
		p.wantIn("complaint", p.refuses(2, strings.Fields(arguments)...), want, "dfgen help")
	}
}
