package docs

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const projectPath = "github.com/dfgen/dfgen"

// importable has the packages that a block may use without importing them.
var importable = []string{
	"context", "errors", "fmt", "io", "log", "math", "net/http", "slices", "strconv", "strings", "sync/atomic", "testing", "time",
	projectPath + "/cluster", projectPath + "/runtime/checkpoint",
	projectPath + "/connectors/nats", projectPath + "/connectors/postgres", "github.com/jackc/pgx/v5/pgxpool",
	projectPath + "/connectors/file", projectPath + "/monitor/live", projectPath + "/runtime/flow", projectPath + "/runtime/flowtest",
	projectPath + "/connectors/kafka", projectPath + "/connectors/blob",
}

var (
	fileHead     = regexp.MustCompile(`(?m)^(package|import) .*$`)
	declaration  = regexp.MustCompile(`(?m)^(durable|dataflow|pipeline|operator) `)
	dataflowName = regexp.MustCompile(`(?m)^(?:durable )?dataflow (\w+)`)
	testFunction = regexp.MustCompile(`(?m)^func (Test|Example)`)
)

// sources has the files of a package, without their heads. A block has the line numbers that it has in its page.
type sources map[string]string

// place adds a block, with something else where its fences are.
func (s sources) place(name string, b block, before, after string) {
	s[name] += strings.Repeat("\n", b.line-1-strings.Count(s[name], "\n")) + before + "\n" + fileHead.ReplaceAllString(b.text, "") + after
}

// TestPrograms compiles the blocks that are not named files. They make one package, so that it takes one build.
func TestPrograms(t *testing.T) {
	t.Parallel()
	files, dataflows, bodyTests := sources{}, []string{}, "package manual\nimport \"testing\""
	for _, p := range readPages(t, "*.md", "../README.md") {
		name := strings.NewReplacer("../", "top_", "-", "_", ".md", "").Replace(filepath.ToSlash(p.path))
		for _, b := range p.blocks {
			switch {
			case b.file != "":
			case b.language == "go" && testFunction.MatchString(b.text):
				files.place(name+"_test.go", b, "", "")
			case b.language == "go":
				files.place(name+".go", b, "", "")
			case b.language == "df" && declaration.MatchString(b.text):
				files.place(name+".df", b, "", "")
				for _, match := range dataflowName.FindAllStringSubmatch(b.text, -1) {
					dataflows = append(dataflows, match[1])
				}
			case b.language == "df":
				body := fmt.Sprintf("%s_%d", name, b.line)
				files.place(name+".df", b, "dataflow "+body+"() {", "}")
				bodyTests += fmt.Sprintf("\nfunc Test_%s(t *testing.T) { wantOutput(t, %[1]s(), %q) }", body, b.text)
			}
		}
	}

	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata")))
	write(t, filepath.Join(dir, "bodies_test.go"), bodyTests)
	for name, text := range files {
		write(t, filepath.Join(dir, name), "package manual; "+importsOf(text)+text+"\n")
	}
	goText := ""
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	must(t, err)
	for _, path := range paths {
		goText += read(t, path)
	}
	for _, name := range dataflows {
		if !regexp.MustCompile(`[^.\w]` + name + `\(`).MatchString(goText) {
			t.Errorf("nothing runs the dataflow %s; add a test to its page, or to testdata", name)
		}
	}

	clone, err := filepath.Abs("..")
	must(t, err)
	for _, name := range []string{"go.mod", "go.sum"} {
		write(t, filepath.Join(dir, name), read(t, filepath.Join(clone, name)))
	}
	runGo(t, dir, "mod", "edit", "-module", "example.com/manual", "-require", projectPath+"@v0.0.0", "-replace", projectPath+"="+clone)
	runGo(t, clone, "tool", "dfgen", dir)
	// Without optimisation, it compiles in much less time.
	runGo(t, dir, "test", "-vet=off", "-gcflags=-N -l", "-timeout=2m")
}

func importsOf(text string) (imports string) {
	for _, imported := range importable {
		if regexp.MustCompile(`\b` + path.Base(imported) + `\.[A-Z]`).MatchString(text) {
			imports += fmt.Sprintf("import %q; ", imported)
		}
	}
	return imports
}

func runGo(t *testing.T, dir string, arguments ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", arguments...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off")
	if said, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go %s: %v\n%s", strings.Join(arguments, " "), err, said)
	}
}
