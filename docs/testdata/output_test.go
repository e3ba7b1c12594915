package manual

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/runtime/flow"
)

// wantOutput runs a dataflow whose body ends in an "// Output:" comment. That has
// the lines either after it, with commas between them, or below it.
func wantOutput(t *testing.T, d *flow.Dataflow, body string) {
	_, comment, _ := strings.Cut(body, "// Output:")
	want := strings.Split(strings.TrimSpace(comment), ", ")
	if strings.HasPrefix(comment, "\n") {
		want = strings.Split(strings.TrimRight(comment, "\n"), "\n// ")[1:]
	}

	printed, err := os.Create(filepath.Join(t.TempDir(), "printed"))
	must(t, err)
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = printed
	must(t, d.Run(t.Context(), flow.Workers(2)))
	must(t, printed.Close())
	got := strings.Split(strings.TrimSpace(read(t, printed.Name())), "\n")

	if isSorted := strings.Contains(body, "| sort(") || strings.Contains(body, "| top("); !isSorted {
		slices.Sort(got)
		slices.Sort(want)
	}
	if comment == "" || !slices.Equal(got, want) {
		t.Errorf("this printed %q:\n%s", got, body)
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
