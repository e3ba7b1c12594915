package file_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/connectors/file/internal/readtest"
	"github.com/dfgen/dfgen/runtime/flow"
)

func namedPipe(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	return path
}

func TestNamedPipeWithLateWriter(t *testing.T) {
	for _, lines := range [][]string{randomLines(1 << 20), nil} {
		path := namedPipe(t)
		written := make(chan error, 1)
		time.AfterFunc(50*time.Millisecond, func() {
			written <- os.WriteFile(path, []byte("\uFEFF"+strings.Join(lines, "\r\n")), 0)
		})
		wantLines(t, path, 1, lines)
		must(t, <-written)
	}
}

// A shell names a pipe this way for <(command), and /dev/stdin is a link to one.
func TestPipeWhoseWriterHasGone(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	_, err = w.WriteString("one\ntwo")
	must(t, errors.Join(err, w.Close()))
	wantLines(t, fmt.Sprint("/dev/fd/", r.Fd()), 2, []string{"one", "two"})
	must(t, r.Close())
}

func TestCancelWhilePipeHasNoWriter(t *testing.T) {
	defer goleak.VerifyNone(t)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	err := readtest.Read(file.Lines(namedPipe(t)), func(string) {}).Run(ctx, flow.Workers(1))
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestLineArrivesWhilePipeStaysOpen(t *testing.T) {
	defer goleak.VerifyNone(t)
	path := namedPipe(t)
	writer, err := os.OpenFile(path, os.O_RDWR, 0)
	must(t, err)
	_, err = writer.WriteString("first\nunfinish")
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var got string
	err = readtest.Read(file.Lines(path), func(line string) { got += line; cancel() }).Run(ctx, flow.Workers(1))
	if got != "first" || !errors.Is(err, context.Canceled) {
		t.Errorf("got %q and %v, want the first line and then the cancellation", got, err)
	}
	must(t, writer.Close())
}

func TestFileThatOnlyClaimsToBeEmpty(t *testing.T) {
	wantLines(t, "/proc/sys/kernel/ostype", 1, []string{"Linux"})
}

func TestFewFilesAreOpenAtOnce(t *testing.T) {
	const files, workers = 200, 2
	dir := t.TempDir()
	for i := range files {
		write(t, filepath.Join(dir, fmt.Sprint(i)), "line\n")
	}
	countOpen := func() (open int) {
		descriptors, _ := filepath.Glob("/proc/self/fd/*")
		for _, descriptor := range descriptors {
			if target, err := os.Readlink(descriptor); err == nil && filepath.Dir(target) == dir {
				open++
			}
		}
		return open
	}
	lines, most := 0, 0
	must(t, each(t, filepath.Join(dir, "*"), workers, func(string) { lines, most = lines+1, max(most, countOpen()) }))
	if left := countOpen(); lines != files || most > files/10 || left > 0 {
		t.Errorf("got %d lines, with up to %d files open at once and %d at the end", lines, most, left)
	}
}
