package manual

import (
	"fmt"
	"os"
	"testing"

	"github.com/dfgen/dfgen/runtime/flow"
)

// These run the dataflows for which the manual shows no test.

// given starts a test in a folder with one file.
func given(t *testing.T, name, text string) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile(name, []byte(text), 0o600))
}

func want(t *testing.T, got, wanted string) {
	t.Helper()
	if got != wanted {
		t.Errorf("got %q, want %q", got, wanted)
	}
}

func TestWordCount(t *testing.T) {
	given(t, "a.txt", "To be to\n")
	got := ""
	must(t, WordCount("*.txt", func(word string, n int64) { got += fmt.Sprintln(word, n) }).Run(t.Context()))
	want(t, got, "to 2\nbe 1\n")
}

func TestTakings(t *testing.T) {
	given(t, "sales.csv", "day,shop,total (EUR),discount\n2024-03-25,north,2.5,\n2024-03-25,north,#DIV/0!,\n")
	var got, skipped string
	show := func(shop string, total float64) { got += fmt.Sprintln(shop, total) }
	must(t, Takings("sales.csv", show, func(err error) { skipped = err.Error() }).Run(t.Context()))
	want(t, got, "north 2.5\n")
	want(t, skipped, `sales.csv:3: column "total (EUR)": "#DIV/0!" is not a number`)
}

func TestCounts(t *testing.T) {
	given(t, "a.txt", "x\nx\n")
	must(t, Counts("a.txt", "out.csv").Run(t.Context()))
	want(t, read(t, "out.csv"), "Key,Value\nx,2\n")
}

func TestCountLogs(t *testing.T) {
	given(t, "a.log", "x\nx\n")
	must(t, countLogs(t.Context()))
	must(t, countLogs(t.Context()))
	want(t, read(t, "counts-000000001.jsonl"), `{"Key":"x","Value":2}`+"\n")
}

func TestTally(t *testing.T) {
	words, counts := make(chan string, 1), make(chan flow.Keyed[string, int64], 1)
	words <- "x"
	close(words)
	must(t, Tally(words, counts).Run(t.Context()))
	want(t, fmt.Sprint(<-counts), "{x 1}")
}
