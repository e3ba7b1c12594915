package harness

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Must ends the test if there is an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Wraps checks that an error has a cause.
func Wraps(t *testing.T, err, cause error) {
	t.Helper()
	if !errors.Is(err, cause) {
		t.Errorf("got the error %v, want one that wraps %v", err, cause)
	}
}

// Says checks that an error's message has some phrases in it.
func Says(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got the error %v, want one that says %q", err, phrase)
		}
	}
}

// Site is the place of an operator in a .df file.
type Site struct {
	file, operator string
	line, column   int
}

// Locate finds the first operator of a dataflow that starts with some text,
// such as "map(". It looks in the .df files of the test's package.
func Locate(t *testing.T, dataflow, text string) Site {
	t.Helper()
	files, err := filepath.Glob("*.df")
	Must(t, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		Must(t, err)
		_, rest, _ := strings.Cut(string(content), "dataflow "+dataflow+"(")
		body, _, _ := strings.Cut(rest, "\n}")
		if offset := strings.Index(body, text); offset >= 0 {
			before := string(content[:len(content)-len(rest)+offset])
			operator, _, _ := strings.Cut(text, "(")
			return Site{file, operator, strings.Count(before, "\n") + 1, len(before) - strings.LastIndex(before, "\n")}
		}
	}
	t.Fatalf("no dataflow %s has %q", dataflow, text)
	return Site{}
}

// Failed checks that an error starts with the site's position and operator, and has some phrases in it.
func (s Site) Failed(t *testing.T, err error, phrases ...string) {
	t.Helper()
	startsWith(t, err, fmt.Sprintf("%s:%d:%d: %s: ", s.file, s.line, s.column, s.operator))
	Says(t, err, phrases...)
}

// Panicked checks that an error reports a panic on the site's line, and has some phrases in it.
func (s Site) Panicked(t *testing.T, err error, phrases ...string) {
	t.Helper()
	startsWith(t, err, fmt.Sprintf("%s:%d:", s.file, s.line))
	Says(t, err, append(phrases, "panic")...)
}

func startsWith(t *testing.T, err error, prefix string) {
	t.Helper()
	if err == nil || !strings.HasPrefix(err.Error(), prefix) {
		t.Errorf("got the error %.300v, want one that starts with %q", err, prefix)
	}
}
