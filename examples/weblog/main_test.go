package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dfgen/dfgen/runtime/flow"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSample(t *testing.T) {
	const firefox = `192.0.2.1 "Mozilla/5.0 (X11; Linux x86_64) Firefox/124.0"`
	want := []string{
		"ALERT 2024-03-25T09:30:00Z 2024-03-25T09:31:00Z requests=10 errors=2",
		"visit 2024-03-25T09:00:00Z 2024-03-25T09:20:00Z requests=4 errors=0 bytes=8950 " + firefox,
		`visit 2024-03-25T09:05:00Z 2024-03-25T09:05:00Z requests=1 errors=0 bytes=2000 192.0.2.1 "curl/8.5.0"`,
		`visit 2024-03-25T09:30:00Z 2024-03-25T09:30:54Z requests=10 errors=2 bytes=1000 198.51.100.7 "shop-client/2.1"`,
		"visit 2024-03-25T09:50:00Z 2024-03-25T09:50:00Z requests=1 errors=0 bytes=5000 " + firefox,
	}
	for _, workers := range []int{1, 3} {
		var out strings.Builder
		watch, err := fromArguments([]string{"sample.log"}, &out, &out)
		must(t, err)
		must(t, watch.Run(t.Context(), flow.Workers(workers)))
		got := slices.Sorted(strings.SplitSeq(strings.TrimSpace(out.String()), "\n"))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%d workers (-want +got):\n%s", workers, diff)
		}
	}
}

func request(clock string) string {
	return fmt.Sprintf(`192.0.2.1 - - [25/Mar/2024:%s +0000] "GET / HTTP/1.1" 200 7 "-" "curl"`+"\n", clock)
}

func TestSkippedLinesAreReported(t *testing.T) {
	path := filepath.Join(t.TempDir(), "access.log")
	must(t, os.WriteFile(path, []byte(request("10:00:00")+"not a request\n"+request("09:00:00")), 0o600))
	var warnings strings.Builder
	watch, err := fromArguments([]string{path}, io.Discard, &warnings)
	must(t, err)
	must(t, watch.Run(t.Context()))
	for _, want := range []string{`"not a request": `, "late request from 192.0.2.1 at 2024-03-25T09:00:00Z"} {
		if !strings.Contains(warnings.String(), want) {
			t.Errorf("the warnings lack %s:\n%s", want, &warnings)
		}
	}
}

func TestVisitAcrossARotation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "access.log")
	must(t, os.WriteFile(path, []byte(request("08:00:00")+request("10:00:00")), 0o600))
	printed, results := io.Pipe()
	watch, err := fromArguments([]string{"-follow", "-lateness", "10m", path}, results, results)
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	go func() { results.CloseWithError(watch.Run(ctx)) }()

	lines := bufio.NewScanner(printed)
	expect := func(want string) {
		t.Helper()
		if lines.Scan(); !strings.Contains(lines.Text(), want) {
			t.Fatalf("got %q and %v, want %s", lines.Text(), lines.Err(), want)
		}
	}
	expect("T08:00:00Z requests=1")
	must(t, os.Rename(path, path+".1"))
	must(t, os.WriteFile(path, []byte(request("10:01:00")+request("12:00:00")), 0o600))
	expect("T10:01:00Z requests=2")
	if cancel(); lines.Scan() || !errors.Is(lines.Err(), context.Canceled) {
		t.Errorf("got %q and %v, want only the cancellation", lines.Text(), lines.Err())
	}
}
