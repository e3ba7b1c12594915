package file_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/connectors/file"
)

func prepare(t testing.TB, sink *file.Sink[string], id uint64, lines ...string) []byte {
	t.Helper()
	send(t, sink, lines...)
	token, err := sink.Prepare(t.Context(), id)
	must(t, err)
	return token
}

func resume(t testing.TB, sink *file.Sink[string], id uint64, token []byte) error {
	t.Helper()
	if token != nil {
		if err := sink.Commit(t.Context(), token); err != nil {
			return err
		}
	}
	return sink.Abort(t.Context(), id)
}

// Runs die between any two calls, and a consumer takes parts away. What it gets
// is each line once, in order.
func TestSinkIsExactlyOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		dir := t.TempDir()
		taken := folder{}
		consume := func() {
			for name, text := range folderAt(t, dir).visible() {
				if taken[name] != "" || text == "" {
					t.Fatalf("%s is empty, or was published twice", name)
				}
				taken[name] = text
				must(t, os.Remove(filepath.Join(dir, name)))
			}
		}
		type checkpoint struct {
			id    uint64
			token []byte
			lines int
		}
		var safe checkpoint
		sink := file.WriteLines(filepath.Join(dir, "out.txt"), file.RollSize(6))
		for range 3 {
			must(t, resume(t, sink, safe.id, safe.token))
			lines, pending := safe.lines, safe
			for step := range random.IntN(8) {
				for range random.IntN(4) {
					send(t, sink, fmt.Sprint(lines))
					lines++
				}
				switch step % 3 {
				case 0:
					pending = checkpoint{safe.id + 1, prepare(t, sink, safe.id+1), lines}
				case 1:
					safe = pending
				case 2:
					must(t, sink.Commit(t.Context(), safe.token))
				}
				if random.IntN(2) == 0 {
					consume()
				}
			}
			must(t, sink.Close())
		}
		must(t, resume(t, sink, safe.id, safe.token))
		must(t, sink.Commit(t.Context(), prepare(t, sink, safe.id+1))) // as a run that completes does
		must(t, sink.Close())
		consume()
		var got, want strings.Builder
		for _, name := range slices.Sorted(maps.Keys(taken)) {
			got.WriteString(taken[name])
		}
		for line := range safe.lines {
			fmt.Fprintln(&want, line)
		}
		if left := folderAt(t, dir); got.String() != want.String() || len(left) != 1 {
			t.Fatalf("got %q, want %d lines; left %q, want only the mark", taken, safe.lines, left)
		}
	}
}

func TestSinkRefusesToRepeatOutput(t *testing.T) {
	dir := t.TempDir()
	sink := file.WriteLines(filepath.Join(dir, "out.txt"))
	must(t, resume(t, sink, 0, nil))
	first := prepare(t, sink, 1, "a")
	must(t, sink.Commit(t.Context(), first))
	must(t, sink.Commit(t.Context(), prepare(t, sink, 2, "b")))
	must(t, sink.Close())
	found := folderAt(t, dir)
	found.is(t, folder{"out-000000001.txt": "a\n", "out-000000002.txt": "b\n", ".out.txt.2-2.committed": found[".out.txt.2-2.committed"]})

	check := func(want string) {
		t.Helper()
		refuses(t, resume(t, sink, 0, nil), want, "starts afresh would repeat it")
		must(t, sink.Close())
		refuses(t, resume(t, sink, 1, first), want, "from checkpoint 1 would repeat it")
		must(t, sink.Close())
	}
	must(t, os.Rename(filepath.Join(dir, "out-000000002.txt"), filepath.Join(dir, "moved")))
	check("output of checkpoint 2")
	must(t, os.Rename(filepath.Join(dir, "moved"), filepath.Join(dir, "out-000000002.txt")))
	must(t, os.Remove(filepath.Join(dir, ".out.txt.2-2.committed")))
	check("out-000000002.txt was already published")
}

func TestSinkNoticesALostPart(t *testing.T) {
	dir := t.TempDir()
	sink := file.WriteLines(filepath.Join(dir, "out.txt"))
	must(t, resume(t, sink, 0, nil))
	token := prepare(t, sink, 1, "a")
	must(t, sink.Close())
	staged, err := filepath.Glob(filepath.Join(dir, ".out.txt.*.000000001.staged"))
	must(t, err)
	must(t, os.Remove(staged[0]))
	refuses(t, resume(t, sink, 1, token), "was removed before it was published")
	must(t, sink.Close())
}

func TestSinkFinishesUnderItsEarlierPath(t *testing.T) {
	dir := t.TempDir()
	sink := file.WriteLines(filepath.Join(dir, "old.txt"))
	must(t, resume(t, sink, 0, nil))
	token := prepare(t, sink, 1, "a")
	must(t, sink.Close())
	sink = file.WriteLines(filepath.Join(dir, "new.txt"))
	must(t, resume(t, sink, 1, token))
	must(t, sink.Commit(t.Context(), prepare(t, sink, 2, "b")))
	must(t, sink.Close())
	folderAt(t, dir).visible().is(t, folder{"old-000000001.txt": "a\n", "new-000000002.txt": "b\n"})
}

func TestSinkCommitsATokenOfVersion1(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, ".out.txt.0-0.committed"), "")
	write(t, filepath.Join(dir, ".out.txt.000000001.staged"), "a\n")
	write(t, filepath.Join(dir, ".out.txt.000000002.staged"), "no checkpoint covers this\n")
	token, err := binary.Append([]byte{1}, binary.BigEndian, []uint64{3, 0, 1})
	must(t, err)
	sink := file.WriteLines(filepath.Join(dir, "out.txt"))
	must(t, resume(t, sink, 3, append(token, filepath.Join(dir, "out.txt")...)))
	must(t, sink.Close())
	folderAt(t, dir).is(t, folder{"out-000000001.txt": "a\n", ".out.txt.3-1.committed": "0-0\n"})
}
