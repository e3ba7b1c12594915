package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// reader follows a page at a terminal.
type reader struct {
	*testing.T
	dir  string
	home string // what "~" stands for
}

// TestCommands does what each page says, starting in the clone.
func TestCommands(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("sh is not installed")
	}
	t.Parallel()
	clone, err := filepath.Abs("..")
	must(t, err)
	home := t.TempDir()
	for _, p := range readPages(t, "../README.md", "*.md") {
		t.Run(p.path, func(t *testing.T) {
			r := &reader{t, clone, home}
			for _, b := range p.blocks {
				switch {
				case b.file != "" && !strings.HasPrefix(r.dir, home):
					t.Fatalf("line %d would write %s in the clone", b.line, b.file)
				case b.language == "diff":
					r.edit(b)
				case b.file != "":
					write(t, filepath.Join(r.dir, b.file), b.text)
				case b.language == "console":
					r.converse(b)
				case b.language == "sh" && p.path == "../README.md":
					r.runScript(b)
				}
			}
		})
	}
}

// edit applies a diff of one hunk, which has no header.
func (r *reader) edit(b block) {
	var before, after string
	for line := range strings.Lines(b.text) {
		if line[0] != '+' {
			before += line[1:]
		}
		if line[0] != '-' {
			after += line[1:]
		}
	}
	path := filepath.Join(r.dir, b.file)
	text := read(r.T, path)
	if strings.Count(text, before) != 1 {
		r.Fatalf("line %d: the diff does not fit in one place of\n%s", b.line, text)
	}
	write(r.T, path, strings.Replace(text, before, after, 1))
}

// converse compares what each command prints. One may fail only if the page shows it doing so.
func (r *reader) converse(b block) {
	for _, exchange := range strings.Split("\n"+strings.TrimSpace(b.text), "\n$ ")[1:] {
		command, want, _ := strings.Cut(exchange, "\n")
		got, err := r.run(command)
		pattern := "(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*") + "$"
		if showsMistake := strings.Contains(want, ".df:"); (err != nil) != showsMistake || !regexp.MustCompile(pattern).MatchString(got) {
			r.Fatalf("line %d: %s gave the error %v, and printed\n%s\nbut the page shows\n%s", b.line, command, err, got, want)
		}
	}
}

func (r *reader) runScript(b block) {
	for command := range strings.Lines(b.text) {
		if strings.HasPrefix(command, "go test") { // that is what runs this
			continue
		}
		if said, err := r.run(strings.TrimSpace(command)); err != nil {
			r.Fatalf("line %d: %s%v\n%s", b.line, command, err, said)
		}
	}
}

func (r *reader) run(command string) (string, error) {
	if dir, ok := strings.CutPrefix(command, "cd ~/"); ok {
		r.dir = filepath.Join(r.home, dir)
		return "", nil
	}
	// HOME stays, because Go's settings and caches are there.
	cmd := exec.CommandContext(r.Context(), "sh", "-c", strings.ReplaceAll(command, " ~/", ` "$READER"/`))
	bin := filepath.Join(r.home, "bin")
	cmd.Dir = r.dir
	cmd.Env = append(cmd.Environ(), "READER="+r.home, "GOWORK=off", "GOBIN="+bin, "PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	said, err := cmd.CombinedOutput()
	return strings.TrimRight(string(said), "\n"), err
}
