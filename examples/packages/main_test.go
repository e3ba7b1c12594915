package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/runtime/flow"
)

func TestSample(t *testing.T) {
	for name, want := range map[string]string{
		"":        "6\tlibc6\n6\tlibgcc-s1\n3\tlibssl3\n2\tnullmailer\n",
		"libssl3": "1\tpostfix\n2\tmailer\n3\tlogwatcher\n",
		"libc6":   "1\tlibgcc-s1\n1\tlibssl3\n1\tmailer\n1\tnullmailer\n1\tpostfix\n2\tlogwatcher\n",
		"fonts":   "",
	} {
		for _, workers := range []int{1, 2, 5} {
			var got strings.Builder
			if err := report(t.Context(), &got, "sample.txt", name, 4, flow.Workers(workers)); err != nil || got.String() != want {
				t.Errorf("%q, %d workers: got %v and\n%s", name, workers, err, got.String())
			}
		}
	}
}

func TestMistakes(t *testing.T) {
	for index, want := range map[string]string{
		"Package: a\n":             `no package "b"`,
		"Package: b\nnonsense\n":   `the line "nonsense"`,
		"Package: b\n\nDepends: b": "has no Package field",
	} {
		path := filepath.Join(t.TempDir(), "Packages")
		if err := os.WriteFile(path, []byte(index), 0o600); err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		if err := report(t.Context(), &got, path, "b", 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", index, err, want)
		}
	}
}
