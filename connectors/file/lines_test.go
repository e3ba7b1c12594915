package file_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"golang.org/x/text/encoding/unicode"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/connectors/file/internal/readtest"
	"github.com/dfgen/dfgen/runtime/flow"
)

// splitBytes is the documented length of a split.
const splitBytes = 4 << 20

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, path, text string) string {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func tempFile(t testing.TB, text string) string {
	t.Helper()
	return write(t, filepath.Join(t.TempDir(), "lines.txt"), text)
}

func each(t testing.TB, glob string, workers int, found func(string)) error {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	return readtest.Read(file.Lines(glob), found).Run(ctx, flow.Workers(workers))
}

func read(t testing.TB, glob string, workers int) (lines []string, err error) {
	err = each(t, glob, workers, func(line string) { lines = append(lines, line) })
	return lines, err
}

// wantLines checks the lines in order at one worker, and in any order at more.
func wantLines(t *testing.T, glob string, workers int, want []string) {
	t.Helper()
	got, err := read(t, glob, workers)
	must(t, err)
	if workers > 1 {
		slices.Sort(got)
		want = slices.Sorted(slices.Values(want))
	}
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("%d workers: line %d is %.40q (%d bytes), want %.40q (%d bytes)", workers, i, got[i], len(got[i]), want[i], len(want[i]))
		}
	}
	if len(got) != len(want) {
		t.Fatalf("%d workers: got %d lines, want %d", workers, len(got), len(want))
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func utf16(t testing.TB, order unicode.Endianness, text string) string {
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	return encoded
}

func TestFormsOfText(t *testing.T) {
	// Ċ has the byte of a line feed in UTF-16.
	lines := []string{"één", "", "two Ċ 😀"}
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"LF":                    {"één\n\ntwo Ċ 😀\n", lines},
		"CRLF":                  {"één\r\n\r\ntwo Ċ 😀\r\n", lines},
		"no last newline":       {"één\n\r\ntwo Ċ 😀", lines},
		"UTF-8 mark":            {"\uFEFFéén\n\ntwo Ċ 😀\n", lines},
		"UTF-16 little-endian":  {utf16(t, unicode.LittleEndian, "één\r\n\r\ntwo Ċ 😀\r\n"), lines},
		"UTF-16 big-endian":     {utf16(t, unicode.BigEndian, "één\n\ntwo Ċ 😀"), lines},
		"CR":                    {"één\r\rtwo Ċ 😀\r", lines},
		"gzip":                  {gzipped(t, "één\n\n") + gzipped(t, "two Ċ 😀"), lines},
		"zstd of UTF-16":        {zstded(t, utf16(t, unicode.BigEndian, "één\n\ntwo Ċ 😀")), lines},
		"empty":                 {"", nil},
		"only a mark":           {"\uFEFF", nil},
		"only a newline":        {"\n", []string{""}},
		"one byte":              {"x", []string{"x"}},
		"other bytes unchanged": {"a\rb\x00\xe9\n\uFEFFc\r\r\n", []string{"a\rb\x00\xe9", "\uFEFFc\r"}},
	} {
		t.Run(name, func(t *testing.T) { wantLines(t, tempFile(t, c.text), 1, c.want) })
	}
}

func TestLinesOnSplitBoundaries(t *testing.T) {
	for _, ending := range []string{"\n", "\r\n"} {
		// The boundary falls before, on and after each byte of the short lines.
		for shift := -1; shift <= 11; shift++ {
			lines := []string{strings.Repeat("x", splitBytes-shift), "a", "", "b"}
			path := tempFile(t, strings.Join(lines, ending)+strings.Repeat(ending, shift&1))
			wantLines(t, path, 1+shift&2, lines)
		}
	}
}

func TestLineThatCoversWholeSplits(t *testing.T) {
	lines := []string{"first", strings.Repeat("y", 3*splitBytes), "between", strings.Repeat("z", 2*splitBytes)}
	wantLines(t, tempFile(t, strings.Join(lines, "\n")), 2, lines)
}

func randomLines(bytes int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	var lines []string
	for size := 0; size < bytes; size += len(lines[len(lines)-1]) + 1 {
		lines = append(lines, fmt.Sprint(len(lines), strings.Repeat("w", random.IntN(1<<random.IntN(14)))))
	}
	return lines
}

func TestLargeFiles(t *testing.T) {
	lines := randomLines(2*splitBytes + 1000)
	text := strings.Join(lines, "\n")
	for name, c := range map[string]struct {
		text   string
		splits int
	}{
		"UTF-8":  {"\uFEFF" + text, 3},
		"UTF-16": {utf16(t, unicode.LittleEndian, text), 1},
	} {
		t.Run(name, func(t *testing.T) {
			path := tempFile(t, c.text)
			splits, err := file.Lines(path).Splits(t.Context())
			must(t, err)
			var size int64
			for _, split := range splits {
				size += split.Size()
			}
			if len(splits) != c.splits || size != int64(len(c.text)) {
				t.Errorf("got %d splits of %d bytes in all, want %d of %d", len(splits), size, c.splits, len(c.text))
			}
			for _, workers := range []int{1, 2, 5} {
				wantLines(t, path, workers, lines)
			}
		})
	}
}

func TestPatterns(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.txt", "b.txt", "[ab].txt", "[open", "c.log", "..txt"} {
		write(t, name, name)
	}
	must(t, os.Mkdir("folder", 0o700))
	must(t, os.Symlink("nowhere", "broken.link"))

	wantLines(t, "?.txt", 1, []string{"a.txt", "b.txt"})
	wantLines(t, "[ab].txt", 1, []string{"[ab].txt"})
	wantLines(t, ".*.txt", 1, []string{"..txt"})
	wantLines(t, "[open", 1, []string{"[open"})
	for glob, want := range map[string]error{
		"*.csv":       fs.ErrNotExist,
		"missing.txt": fs.ErrNotExist,
		"":            fs.ErrNotExist,
		"*.link":      fs.ErrNotExist,
		"[a":          filepath.ErrBadPattern,
	} {
		if _, err := read(t, glob, 2); !errors.Is(err, want) {
			t.Errorf("%q: got error %v, want %v", glob, err, want)
		}
	}
	_, err := read(t, "*.csv", 1)
	wantError(t, err, `read.df:7:2: input: no file matches "*.csv"`)
	_, err = read(t, "f*", 1)
	wantError(t, err, "folder is a directory")
}

func TestLongestLine(t *testing.T) {
	const first = "short\n"
	path := tempFile(t, first)
	must(t, os.Truncate(path, int64(len(first))+file.MaxLineBytes))
	var lengths []int
	must(t, each(t, path, 2, func(line string) { lengths = append(lengths, len(line)) }))
	if want := []int{5, file.MaxLineBytes}; !slices.Equal(lengths, want) {
		t.Errorf("got lines of %v bytes, want %v", lengths, want)
	}

	must(t, os.Truncate(path, int64(len(first))+file.MaxLineBytes+1))
	_, err := read(t, path, 2)
	wantError(t, err, path+":2: the line is longer than the limit of 64 MiB")
}

func TestFileThatChangesDuringTheRun(t *testing.T) {
	lines := randomLines(2*splitBytes + 1000)
	text := strings.Join(lines, "\n") + "\n"
	readWhile := func(change func(path string) error) (count int, err error) {
		path := tempFile(t, text)
		var changeErr error
		err = each(t, path, 1, func(string) {
			if count++; count == 1 {
				changeErr = change(path)
			}
		})
		must(t, changeErr)
		return count, err
	}

	_, err := readWhile(func(path string) error { return os.Truncate(path, 2*splitBytes) })
	if wantError(t, err, "lines.txt shrank"); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("%v does not wrap io.ErrUnexpectedEOF", err)
	}
	other := tempFile(t, text)
	_, err = readWhile(func(path string) error { return os.Rename(other, path) })
	wantError(t, err, "lines.txt was replaced")
	if _, err = readWhile(os.Remove); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a removed file gave %v", err)
	}
	count, err := readWhile(func(path string) error { return os.Truncate(path, 3*splitBytes) })
	if err != nil || count != len(lines) {
		t.Errorf("a file that grew gave %d lines and error %v, want the %d that it had", count, err, len(lines))
	}
}

func TestNoAllocationPerLine(t *testing.T) {
	const lines = 500_000
	path := tempFile(t, strings.Repeat("a short line\n", lines))
	allocations := testing.AllocsPerRun(1, func() { must(t, each(t, path, 1, func(string) {})) })
	if allocations > lines/100 {
		t.Errorf("%d lines took %.0f allocations", lines, allocations)
	}
}

func BenchmarkLines(b *testing.B) {
	text := strings.Repeat("a line of about the length that a printed book has on its pages\n", 1<<20)
	path := tempFile(b, text)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		must(b, each(b, path, 1, func(string) {}))
	}
}
