package main

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/runtime/flow"
)

type tally struct {
	word string
	n    int64
}

func commonest(text string) []tally {
	counts := map[string]int64{}
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		counts[word]++
	}
	var all []tally
	for word, n := range counts {
		all = append(all, tally{word, n})
	}
	slices.SortFunc(all, func(a, b tally) int { return cmp.Or(cmp.Compare(b.n, a.n), cmp.Compare(a.word, b.word)) })
	return all[:min(len(all), 10)]
}

func checkCounts(t *testing.T, args []string, text string) {
	t.Helper()
	glob, err := pattern(args)
	if err != nil {
		t.Fatal(err)
	}
	want := commonest(text)
	for _, workers := range []int{1, 2, 5} {
		var got []tally
		show := func(word string, n int64) { got = append(got, tally{word, n}) }
		if err := WordCount(glob, show).Run(t.Context(), flow.Workers(workers)); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%d workers: got %v, want %v", workers, got, want)
		}
	}
}

func TestBook(t *testing.T) {
	path, err := pattern(nil)
	if err != nil {
		t.Fatal(err)
	}
	book, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	checkCounts(t, nil, string(book))
}

func TestSeveralFiles(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{"a.txt": "To be, or not\r\nto BE", "b.txt": "Été\tété or\n", "c.txt": "", "other.md": "not not not"}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	checkCounts(t, []string{filepath.Join(dir, "*.txt")}, files["a.txt"]+"\n"+files["b.txt"])
}

func TestNoFileMatches(t *testing.T) {
	err := WordCount(filepath.Join(t.TempDir(), "*.txt"), func(string, int64) {}).Run(t.Context())
	if !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want %v", err, fs.ErrNotExist)
	}
}
