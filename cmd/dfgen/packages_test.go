package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// eachArchive runs a test on the files of each txtar archive in a folder of testdata.
func eachArchive(t *testing.T, folder string, test func(place)) {
	t.Parallel()
	entries, err := os.ReadDir(filepath.Join("testdata", folder))
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		t.Run(strings.TrimSuffix(entry.Name(), ".txtar"), func(t *testing.T) {
			archive, err := os.ReadFile(filepath.Join("testdata", folder, entry.Name()))
			if err != nil {
				t.Fatal(err)
			}
			test(newPackage(t, string(archive)))
		})
	}
}

// Each archive is a program, and in "want" what it prints.
func TestRealPackages(t *testing.T) {
	eachArchive(t, "programs", func(p place) {
		p.dfgen("./...")
		p.wantRun(p.read("want"))
		before := p.snapshot()
		p.dfgen("./...")
		p.wantUnchanged(before)
	})
}

// Each archive is a package that dfgen must refuse, and in "want" its complaint.
func TestRefusedPackages(t *testing.T) {
	eachArchive(t, "refused", func(p place) { p.wantEqual("complaint", p.refuses(1, "./..."), p.read("want")) })
}

func TestWindowsSourceGivesTheSameOutput(t *testing.T) {
	p := newPackage(t, mainProgram)
	const source = "package main\n\n// Main counts bytes.\n//\n// Its text has two lines.\ndataflow Main(show func(int)) {\n" +
		"\tinput([]string{`a\nb`}) // raw\n\t\t| map(func(s string) int {\n\t\t\treturn len(s)\n\t\t}) |\n\t\tsink(show)\n}\n"
	p.write("text.df", source)
	p.dfgen()
	want := p.read("text_df.go")
	p.write("text.df", "\uFEFF"+strings.ReplaceAll(source, "\n", "\r\n"))
	p.dfgen()
	p.wantEqual("output", p.read("text_df.go"), want)
	p.wantRun("3\n")
}

func TestBuildTags(t *testing.T) {
	p := newPackage(t, mainProgram+`-- plain.df --
//go:build !fancy

package main

dataflow Main(show func(int)) {
	input(plain) | sink(show)
}
-- plain.go --
//go:build !fancy

package main

var plain = []int{1}
-- fancy.df --
//go:build fancy

package main

dataflow Main(show func(int)) {
	input(fancy) | map(len(it)) | sink(show)
}
-- fancy.go --
//go:build fancy

package main

var fancy = []string{"ab"}
-- script.go --
//go:build ignore

package script
`)
	fancy := p
	fancy.env = []string{"GOFLAGS=" + os.Getenv("GOFLAGS") + " -tags=fancy"}
	skipping := func(p place, source string) {
		_, note := p.exits(0, dfgenBinary, "./...")
		p.wantIn("note", note, "skipped "+source+": its //go:build line excludes it", "skipped never/lib.df")
	}
	p.write("never/lib.df", "//go:build never\n\n"+library)
	skipping(p, "fancy.df")
	p.wantOutputs("plain_df.go")
	skipping(fancy, "plain.df")
	// Neither run may harm the other's output.
	before := p.snapshot()
	skipping(p, "fancy.df")
	p.wantUnchanged(before)
	p.wantRun("1\n")
	fancy.wantRun("2\n")
}

func TestVendoring(t *testing.T) {
	p := newDirectory(t, sumProgram)
	p.must(makeModule(p.dir, userPath))
	p.replace("sum.df", "package main\n", "package main\n\nimport \""+projectPath+"/connectors/file\"\n")
	p.replace("sum.df", "input([]int{1, 2, 3})", `input(file.Lines("words")) | distinct() | map(len(it))`)
	p.write("words", "one\nthree\none\n")
	// Nothing is generated yet, so no Go file imports what the output will need.
	p.goCommand("mod", "vendor")
	p.dfgen("./...")
	p.wantRun("16\n")
}

func TestWorkspace(t *testing.T) {
	p := newDirectory(t, "")
	p.in("app").extract(mainProgram + `-- app.df --
package main

import "example.com/lib"

dataflow Main(show func(int)) {
	input([]int{4}) | sink(lib.Echo([]int{it}, show).Run(ctx))
}
`)
	p.write("lib/lib.df", library)
	p.must(makeModule(p.path("app"), "example.com/app"))
	p.must(makeModule(p.path("lib"), "example.com/lib"))
	p.goCommand("work", "init", "app", "lib")
	p.dfgen("./...")
	p.wantOutputs("app/app_df.go", "lib/lib_df.go")
	p.in("app").wantRun("4\n")

	p.must(os.Remove(p.path("lib/lib_df.go")))
	p.in("app").dfgen("example.com/lib")
	p.wantOutputs("app/app_df.go", "lib/lib_df.go")
}

// go generate takes one package at a time, in order of name and not of imports.
func TestPackageBeforeTheOutputThatItUses(t *testing.T) {
	p := newPackage(t, mainProgram+`-- top.df --
package main

import (
	"HERE/lib"
	"HERE/mixed"
)

dataflow Main(show func(int)) {
	input([]int{4}) | inspect(lib.Echo([]int{it}, show).Run(ctx)) | sink(mixed.Echo([]int{it + 1}, show).Run(ctx))
}
-- mixed/mixed.go --
package mixed
`)
	p.write("lib/lib.df", library)
	p.write("mixed/mixed.df", strings.Replace(library, "lib", "mixed", 1))
	p.dfgen()
	p.wantOutputs("top_df.go")
	p.dfgen("lib", "mixed")
	p.wantRun("4\n5\n")
}
