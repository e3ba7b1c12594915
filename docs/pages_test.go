package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// page is a Markdown file. Its path is relative to this folder.
type page struct {
	path   string
	prose  string // without the blocks
	blocks []block
}

// block is a fenced piece of code.
type block struct {
	language, file string
	line           int // of the opening fence
	text           string
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$")

func readPage(t *testing.T, path string) page {
	text := read(t, path)
	p := page{path: path, prose: fenced.ReplaceAllString(text, "")}
	for _, at := range fenced.FindAllStringSubmatchIndex(text, -1) {
		p.blocks = append(p.blocks, block{text[at[2]:at[3]], text[at[4]:at[5]], strings.Count(text[:at[0]], "\n") + 1, text[at[6]:at[7]]})
	}
	return p
}

// readPages gives the pages that the patterns match.
func readPages(t *testing.T, patterns ...string) (pages []page) {
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			pages = append(pages, readPage(t, path))
		}
	}
	return pages
}

var (
	link      = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	codeSpan  = regexp.MustCompile("`[^`]*`")
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// links gives the targets that are in this repository.
func (p page) links() (targets []string) {
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(p.prose, ""), -1) {
		if !strings.Contains(match[1], "://") {
			targets = append(targets, match[1])
		}
	}
	return targets
}

// anchors names the headings as GitHub does.
func (p page) anchors() (slugs []string) {
	for _, match := range heading.FindAllStringSubmatch(p.prose, -1) {
		slugs = append(slugs, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return slugs
}

func TestLinksResolve(t *testing.T) {
	for _, p := range readPages(t, "*.md", "../*.md", "../*/README.md") {
		for _, target := range p.links() {
			name, anchor, _ := strings.Cut(target, "#")
			path := filepath.Join(filepath.Dir(p.path), name)
			if name == "" {
				path = p.path
			}
			if _, err := os.Stat(path); err != nil {
				t.Errorf("%s links to %s: %v", p.path, target, err)
			} else if anchor != "" && !slices.Contains(readPage(t, path).anchors(), anchor) {
				t.Errorf("%s links to %s, which has no such heading", p.path, target)
			}
		}
	}
}

func TestTheIndexHasEveryPage(t *testing.T) {
	index := readPage(t, "README.md")
	for _, p := range readPages(t, "*.md") {
		if p.path != index.path && !slices.Contains(index.links(), p.path) {
			t.Errorf("the index lacks %s", p.path)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
}
