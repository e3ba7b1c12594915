package file_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/runtime/flow"
)

func refuses(t testing.TB, err error, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
}

func send[T any](t testing.TB, sink *file.Sink[T], records ...T) {
	t.Helper()
	must(t, sink.Write(t.Context(), flow.At(0), records))
}

// complete ends a run without checkpoints, as the runtime does.
func complete[T any](t testing.TB, sink *file.Sink[T], records ...T) {
	t.Helper()
	if len(records) > 0 {
		send(t, sink, records...)
	}
	token, err := sink.Prepare(t.Context(), 0)
	must(t, err)
	must(t, sink.Commit(t.Context(), token))
	must(t, sink.Close())
}

// folder maps the names of files to their contents.
type folder map[string]string

func folderAt(t testing.TB, dir string) folder {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	found := folder{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		found[entry.Name()] = string(data)
	}
	return found
}

func (f folder) visible() folder {
	maps.DeleteFunc(f, func(name, _ string) bool { return name[0] == '.' })
	return f
}

func (f folder) is(t testing.TB, want folder) {
	t.Helper()
	if !maps.Equal(f, want) {
		t.Fatalf("the folder has %.200q, want %.200q", f, want)
	}
}

func TestSinkReplacesAFileOnlyOnCommit(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out.txt")
	must(t, os.WriteFile(path, []byte("old\n"), 0o600))
	long := strings.Repeat("x", 1<<20)
	sink := file.WriteLines(path)
	for _, prepared := range []bool{false, true} {
		send(t, sink, long)
		if prepared {
			_, err := sink.Prepare(t.Context(), 0)
			must(t, err)
		}
		folderAt(t, dir).visible().is(t, folder{"out.txt": "old\n"})
		must(t, sink.Close())
		folderAt(t, dir).is(t, folder{"out.txt": "old\n"})
	}
	complete(t, sink, "a", long, "")
	folderAt(t, dir).is(t, folder{"out.txt": "a\n" + long + "\n\n"})
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v; want the earlier file's permissions", info.Mode(), err)
	}
	complete(t, sink)
	folderAt(t, dir).is(t, folder{"out.txt": ""})
}

func TestSinkWritesThroughALink(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "real"), nil, 0o600))
	must(t, os.Symlink("real", filepath.Join(dir, "link")))
	complete(t, file.WriteLines(filepath.Join(dir, "link")), "a")
	folderAt(t, dir).is(t, folder{"real": "a\n", "link": "a\n"})
}

func TestSinkCompresses(t *testing.T) {
	for ext, open := range map[string]func(io.Reader) (io.Reader, error){
		".gz": func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
		".zst": func(r io.Reader) (io.Reader, error) {
			return zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
		},
	} {
		dir := t.TempDir()
		complete(t, file.WriteLines(filepath.Join(dir, "none.txt"+ext)))
		complete(t, file.WriteLines(filepath.Join(dir, "out.txt"+ext), file.RollSize(4)), "a", "b", "c")
		found := folderAt(t, dir)
		for name, packed := range found {
			reader, err := open(strings.NewReader(packed))
			must(t, err)
			text, err := io.ReadAll(reader)
			must(t, err)
			found[name] = string(text)
		}
		found.is(t, folder{"none.txt" + ext: "", "out-000000001.txt" + ext: "a\nb\n", "out-000000002.txt" + ext: "c\n"})
	}
}

func TestSinkRollsBySize(t *testing.T) {
	dir := t.TempDir()
	sink := file.WriteCSV[int](filepath.Join(dir, "n.csv"), file.RollSize(10))
	send(t, sink, 1, 2, 3, 4, 5)
	whole := folder{"n-000000001.csv": "Value\n1\n2\n", "n-000000002.csv": "Value\n3\n4\n"}
	must(t, sink.Close())
	folderAt(t, dir).is(t, whole)

	refuses(t, sink.Write(t.Context(), flow.At(0), []int{6}), "n-000000002.csv is left from an earlier run")
	must(t, sink.Close())
	folderAt(t, dir).is(t, whole)
}

func TestSinkRollsInSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		sink := file.WriteLines(filepath.Join(dir, "log"), file.RollEvery(time.Minute))
		send(t, sink, "a")
		time.Sleep(59 * time.Second)
		send(t, sink, "b")
		folderAt(t, dir).visible().is(t, folder{})
		time.Sleep(time.Hour)
		folderAt(t, dir).is(t, folder{"log-000000001": "a\nb\n"})
		complete(t, sink, "c")
		folderAt(t, dir).is(t, folder{"log-000000001": "a\nb\n", "log-000000002": "c\n"})
	})
}

func TestSinkPrintsEachBatchAtOnce(t *testing.T) {
	reader, writer, err := os.Pipe()
	must(t, err)
	defer func(was *os.File) { os.Stdout = was }(os.Stdout)
	os.Stdout = writer
	sink := file.WriteCSV[int]("-")
	send(t, sink, 1)
	must(t, reader.SetReadDeadline(time.Now().Add(10*time.Second)))
	got := make([]byte, len("Value\n1\n"))
	_, err = io.ReadFull(reader, got)
	must(t, err)
	complete(t, sink, 2)
	must(t, writer.Close())
	rest, err := io.ReadAll(reader)
	if got = append(got, rest...); err != nil || !bytes.Equal(got, []byte("Value\n1\n2\n")) {
		t.Errorf("got %q, %v", got, err)
	}
	must(t, reader.Close())
}

func TestSinkRefusals(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	busy := file.WriteLines(path)
	send(t, busy, "a")
	for want, sink := range map[string]*file.Sink[string]{
		"the path is empty":   file.WriteLines(""),
		"that is a directory": file.WriteLines(dir),
		"its directory":       file.WriteLines(filepath.Join(dir, "missing", "out")),
		"cannot be rolled":    file.WriteLines("-", file.RollSize(1)),
		"RollSize(0)":         file.WriteLines(path, file.RollSize(0)),
		"RollEvery(-1s)":      file.WriteLines(path, file.RollEvery(-time.Second)),
		"another sink":        file.WriteLines(path),
	} {
		_, err := sink.Prepare(t.Context(), 0)
		refuses(t, err, want)
		refuses(t, sink.Commit(t.Context(), nil), want)
		must(t, sink.Close())
	}
	complete(t, busy)
	folderAt(t, dir).is(t, folder{"out": "a\n"})
}
