package main

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func TestPrintsALineForEachResult(t *testing.T) {
	var out strings.Builder
	if err := run([]string{"0", "100"}, &out); err != nil {
		t.Fatal(err)
	}
	if got := strings.Count(out.String(), "\n"); got != 92 || strings.Count(out.String(), `{"Auction":`) != got {
		t.Errorf("want the 92 bids among 100 events, got:\n%s", &out)
	}
}

func TestRefusesABadCommandLine(t *testing.T) {
	for args, want := range map[string]string{"": "usage", "9": "usage", "1 2 3": "usage", "1 -5": `not "-5"`} {
		if err := run(strings.Fields(args), io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got error %v, want one with %q", args, err, want)
		}
	}
}

func TestStopsWhenItCannotWrite(t *testing.T) {
	_, out := io.Pipe()
	if err := out.Close(); err != nil {
		t.Fatal(err)
	}
	if err := run([]string{"0", "1000000000000"}, out); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got error %v, want %v", err, io.ErrClosedPipe)
	}
}
