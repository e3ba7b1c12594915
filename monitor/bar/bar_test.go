//go:build unix

package bar_test

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/creack/pty"
	"go.uber.org/goleak"

	"github.com/dfgen/dfgen/generated_test/watching"
	"github.com/dfgen/dfgen/monitor/bar"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// onTerminal gives all that a function writes to a pseudo-terminal, split at carriage returns.
func onTerminal(t *testing.T, columns uint16, write func(t *testing.T, terminal *os.File)) []string {
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	if err := pty.Setsize(terminal, &pty.Winsize{Rows: 24, Cols: columns}); err != nil {
		t.Fatal(err)
	}
	const end = "\x00"
	shown := make(chan string)
	go func() {
		text, _ := bufio.NewReader(screen).ReadString(end[0])
		shown <- strings.TrimSuffix(text, end)
	}()
	synctest.Test(t, func(t *testing.T) { write(t, terminal) })
	_, err = terminal.WriteString(end)
	rows := strings.Split(<-shown, "\r")
	if err := errors.Join(err, terminal.Close(), screen.Close()); err != nil {
		t.Fatal(err)
	}
	return rows
}

// readSlowly reads a file of 100-byte lines at 1 MB a second, by the fake clock.
func readSlowly(t *testing.T, path string, option flow.Option) {
	if err := watching.Read(path, 100*time.Microsecond).Run(t.Context(), option, flow.Workers(1)); err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "lines")
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func lines(count int) (text []byte) {
	for i := range uint64(count) {
		text = fmt.Appendf(text, "%099d\n", i*0x9E3779B97F4A7C15)
	}
	return text
}

func wantBars(t *testing.T, rows []string, columns int, pattern string) {
	t.Helper()
	last := len(rows) - 1
	if last < 10 || rows[0] != "" || rows[last-1] != strings.Repeat(" ", columns) || rows[last] != "" {
		t.Fatalf("want several bars, and then an empty row: %q", rows)
	}
	for i, row := range rows[1 : last-1] {
		if len(row) != columns || row[:4] < rows[i][:min(4, len(rows[i]))] {
			t.Errorf("after %q, got %q in %d columns", rows[i], row, columns)
		}
	}
	if row := rows[last/2]; !regexp.MustCompile(pattern).MatchString(row) {
		t.Errorf("half way, got %q; want %s", row, pattern)
	}
}

func TestAFileOnATerminal(t *testing.T) {
	path := writeFile(t, lines(100_000))
	for columns, pattern := range map[int]string{
		100: `^ [56]\d% \[=+> +\] [56]\.\d MB of 10 MB, (1\.[01] MB|9\d\d kB)/s, [45]s left +$`,
		20:  `^ [56]\d% [56]\.\d MB of 10 MB$`,
	} {
		wantBars(t, onTerminal(t, uint16(columns), func(t *testing.T, terminal *os.File) { readSlowly(t, path, bar.ShowOn(terminal)) }), columns, pattern)
	}
}

func TestACompressedFileGoesByItsSizeOnDisk(t *testing.T) {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if _, err := w.Write(lines(100_000)); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	path := writeFile(t, packed.Bytes())
	wantBars(t, onTerminal(t, 80, func(t *testing.T, terminal *os.File) { readSlowly(t, path, bar.ShowOn(terminal)) }), 80, `^ [4-6]\d% .* of 1\.\d MB, .* [4-6]s left`)
}

func TestASliceOnATerminal(t *testing.T) {
	wantBars(t, onTerminal(t, 80, func(t *testing.T, terminal *os.File) {
		if err := watching.Stamped(make([]int64, 200_000), 50*time.Microsecond).Run(t.Context(), bar.ShowOn(terminal), flow.Workers(1)); err != nil {
			t.Fatal(err)
		}
	}), 80, `^ [56]\d% \[=+> +\] 1\d\d,\d\d\d of 200,000, (19|20),\d\d\d/s, [45]s left`)
}

func TestAShortRunDrawsNothing(t *testing.T) {
	path := writeFile(t, lines(10))
	if rows := onTerminal(t, 80, func(t *testing.T, terminal *os.File) { readSlowly(t, path, bar.ShowOn(terminal)) }); len(rows) != 1 || rows[0] != "" {
		t.Errorf("got %q", rows)
	}
}

func TestNothingIsDrawnInAFile(t *testing.T) {
	path := writeFile(t, lines(50_000))
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) { readSlowly(t, path, bar.ShowOn(log)) })
	if written, err := os.ReadFile(log.Name()); len(written) > 0 || errors.Join(err, log.Close()) != nil {
		t.Errorf("got %q, %v", written, err)
	}
}
