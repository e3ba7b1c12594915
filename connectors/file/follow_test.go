package file_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/connectors/file/internal/readtest"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/ops"
)

// rotatingLog does to a file what a server and logrotate would.
type rotatingLog struct {
	*testing.T
	path string
}

func newLog(t *testing.T, text string) rotatingLog {
	t.Parallel()
	return rotatingLog{t, write(t, filepath.Join(t.TempDir(), "app.log"), text)}
}

func (l rotatingLog) add(suffix, text string) {
	f, err := os.OpenFile(l.path+suffix, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(l, err)
	_, err = f.WriteString(text)
	must(l, errors.Join(err, f.Close()))
}

func (l rotatingLog) rename(from, to string) { must(l, os.Rename(l.path+from, l.path+to)) }

func (l rotatingLog) text(suffix string) string {
	text, err := os.ReadFile(l.path + suffix)
	must(l, err)
	return string(text)
}

func (l rotatingLog) copyTruncate(to string) {
	write(l, l.path+to, l.text(""))
	must(l, os.Truncate(l.path, 0))
}

func (l rotatingLog) compress(from, to string) {
	write(l, l.path+to, gzipped(l, l.text(from)))
	must(l, os.Remove(l.path+from))
}

// tail is a run that follows a log, and reads only when the test asks it to.
type tail[T any] struct {
	*testing.T
	split textSplit[T]
}

func follow[T any, S textSplit[T]](t *testing.T, input textInput[S], cursor []byte) tail[T] {
	splits, err := input.Splits(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, splits[0].Close()) })
	if cursor != nil {
		must(t, splits[0].UnmarshalBinary(cursor))
	}
	return tail[T]{t, splits[0]}
}

// gives checks that exactly these records come next, and gives the cursor after them.
func (r tail[T]) gives(want ...T) []byte {
	r.Helper()
	count, until := 0, time.Now().Add(10*time.Second)
	runSplits[T](r, 1, []readtest.Split{&erased{close: func() error { return nil }, next: func(c *flow.Control) any {
		if count == len(want) && time.Until(until) > 30*time.Millisecond {
			until = time.Now().Add(30 * time.Millisecond)
		}
		if time.Now().After(until) {
			c.Stop()
			return nil
		}
		record := r.split.Next(c)
		if !ops.Signalled(c) {
			count++
		}
		return record
	}}}).is(r, want)
	cursor, err := r.split.MarshalBinary()
	must(r, err)
	return cursor
}

func (l rotatingLog) follow(cursor []byte) tail[string] {
	return follow(l.T, file.Lines(l.path, file.Follow()), cursor)
}

func TestFollowWaitsForALinesEnd(t *testing.T) {
	log := newLog(t, "")
	run := log.follow(nil)
	run.gives()
	log.add("", "\uFEFFone\r\ntw")
	cursor := run.gives("one")
	log.add("", "o\n")
	run.gives("two")
	log.follow(cursor).gives("two")
}

func TestFollowThroughRenames(t *testing.T) {
	log := newLog(t, "one\n")
	run := log.follow(nil)
	run.gives("one")
	log.rename("", ".1")
	log.add(".1", "two\n")
	run.gives("two") // with no file under the name
	log.add("", "")
	run.gives()
	log.add(".1", "three\n")
	log.add("", "four\n")
	cursor := run.gives("three", "four")

	log.add(".1", "a straggler\nunfinished")
	log.add("", "five\n")
	after := run.gives("a straggler", "unfinished", "five")
	log.follow(cursor).gives("a straggler", "unfinished", "five")
	log.follow(after).gives()
}

func TestFollowCatchesUpWithSeveralRotations(t *testing.T) {
	for _, names := range [][]string{{".10", ".9", ".8"}, {"-20240130", "-20240131", "-20240201"}} {
		t.Run(names[0], func(t *testing.T) {
			log := newLog(t, "one\n")
			log.add(strings.NewReplacer("10", "11", "30", "29").Replace(names[0]), "older\n")
			run, unstarted := log.follow(nil), log.follow(nil)
			cursor := run.gives("one")
			for _, name := range names {
				log.add("", name+"\n")
				log.rename("", name)
			}
			log.compress(names[0], names[0]+".gz")
			log.compress(names[1], names[1]+".gz")
			log.add("", "last\n")
			rest := slices.Concat(names, []string{"last"})
			run.gives(rest...)
			log.follow(cursor).gives(rest...)
			unstarted.gives(append([]string{"one"}, rest...)...)
		})
	}
}

func TestFollowThroughCopyTruncate(t *testing.T) {
	log := newLog(t, "one\n")
	run := log.follow(nil)
	cursor := run.gives("one")
	log.add("", "unread\nhal")
	log.copyTruncate(".1")
	log.add("", "f\nlonger than the file was before\n")
	want := []string{"unread", "half", "longer than the file was before"}
	after := run.gives(want...)
	log.follow(cursor).gives(want...)

	log.add("", "two\n")
	log.rename(".1", ".2")
	write(t, log.path+".1", log.text(""))
	run.gives("two") // the copy is made, and the file not yet emptied
	must(t, os.Truncate(log.path, 0))
	run.gives()
	log.add("", "\x00\x00\x00three\n") // its writer does not append
	run.gives("three")
	log.follow(after).gives("two", "three")

	write(t, log.path, "emptied with no copy\n")
	run.gives("emptied with no copy")
}

func TestFollowRefusals(t *testing.T) {
	log := newLog(t, "one\n")
	cursors := map[string][]byte{log.path + "@0": log.follow(nil).gives("one")}
	write(t, log.path, "another\n")
	wantError(t, resumeOnce(t, file.Lines(log.path, file.Follow()), cursors, 0).err, log.path+": neither the file nor a rotated one")
	log.add(".1", gzipped(t, "old\n"))
	wantError(t, readAll(t, file.Lines(log.path+"*", file.Follow()), 1).err, "would read lines twice")
	wantError(t, readAll(t, file.Lines(log.path+".1", file.Follow()), 1).err, "cannot be followed")
}

func TestFollowCSV(t *testing.T) {
	log := newLog(t, "id;text\n1;\"a\n")
	input := file.CSV[note](log.path, file.Follow())
	run := follow(t, input, nil)
	cursor := run.gives()
	log.add("", "b\"\n")
	log.rename("", ".2")
	log.add(".1", "2;no header\n")
	log.add("", "text,id\nother header,3\n")
	want := []note{{1, "a\nb"}, {2, "no header"}, {3, "other header"}}
	after := run.gives(want...)
	follow(t, input, cursor).gives(want...)
	log.add("", "resumed,4\n")
	follow(t, input, after).gives(note{4, "resumed"})
}

func TestResumeWhereEveryFileStartsAlike(t *testing.T) {
	log := newLog(t, "id,text\n")
	input := file.CSV[note](log.path, file.Follow())
	cursor := follow(t, input, nil).gives()
	log.add("", "1,old\n")
	log.rename("", ".1")
	log.add("", "id,text\n2,new\n")
	follow(t, input, cursor).gives(note{1, "old"}, note{2, "new"})
}

func TestFollowThroughALink(t *testing.T) {
	log, link := newLog(t, "one\n"), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(log.path, link))
	run := follow(t, file.Lines(link, file.Follow()), nil)
	run.gives("one")
	log.add("", "two\n")
	log.copyTruncate(".1")
	log.add("", "three\n")
	run.gives("two", "three")
}

func TestBusyLogDoesNotStarveAnother(t *testing.T) {
	const lines = 2_000_000
	log := newLog(t, strings.Repeat("busy\n", lines))
	log.add("s", "quiet\n")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	before := 0
	err := readtest.Read(file.Lines(log.path+"*", file.Follow()), func(line string) {
		if line == "quiet" {
			cancel()
		} else if ctx.Err() == nil {
			before++
		}
	}).Run(ctx, flow.Workers(1))
	if !errors.Is(err, context.Canceled) || before > lines/2 {
		t.Errorf("the quiet log's line came after %d others, with %v", before, err)
	}
}

// rotate shifts the numbers of a log's old files, and compresses all but the newest.
func (l rotatingLog) rotate(old int, byCopy bool) {
	for number := old; number > 1; number-- {
		l.rename(fmt.Sprint(".", number, ".gz"), fmt.Sprint(".", number+1, ".gz"))
	}
	if old > 0 {
		l.rename(".1", ".2")
		l.compress(".2", ".2.gz")
	}
	if byCopy {
		l.copyTruncate(".1")
	} else {
		l.rename("", ".1")
		l.add("", "")
	}
}

func TestFollowAndResumeWhileRotating(t *testing.T) {
	const rotations, linesEach = 30, 300
	log := newLog(t, "0\n")
	cursors, input := map[string][]byte{}, file.Lines(log.path, file.Follow())
	got := resumeOnce(t, input, cursors, 0).records
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() {
		random := rand.New(rand.NewPCG(9, 10))
		for line := 1; line <= rotations*linesEach; line++ {
			if log.add("", fmt.Sprintln(line)); line%linesEach == 0 {
				log.rotate(line/linesEach-1, random.IntN(2) == 0)
				time.Sleep(time.Duration(random.IntN(20)) * time.Millisecond)
			}
		}
	})
	random := rand.New(rand.NewPCG(11, 12))
	for start := time.Now(); len(got) <= rotations*linesEach && time.Since(start) < 30*time.Second; {
		run := resumeOnce(t, input, cursors, 1+random.IntN(1<<random.IntN(9)))
		if !errors.Is(run.err, fs.ErrNotExist) { // a run cannot start between two files
			must(t, run.err)
		}
		got = append(got, run.records...)
	}
	for i := range rotations*linesEach + 1 {
		if i >= len(got) || got[i] != fmt.Sprint(i) {
			t.Fatalf("line %d is missing or out of place among %d: %q", i, len(got), got[min(i, len(got)):min(i+3, len(got))])
		}
	}
}
