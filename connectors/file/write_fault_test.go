package file_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/connectors/file/internal/publish"
	"github.com/dfgen/dfgen/internal/disk"
	"github.com/dfgen/dfgen/runtime/flow"
)

// failEach calls try once for each file operation, and once for each with all that follow it.
// Those fail while the function that try gives to its argument runs.
func failEach(t *testing.T, kinds []disk.Op, try func(faulty func(func() error) error)) {
	defer func() { publish.Before = nil }()
	failed := map[disk.Op]int{}
	for _, lasting := range []bool{false, true} {
		for n, struck := int64(1), true; struck; n++ {
			fault := &disk.Fault{N: n, Err: syscall.EIO, Lasting: lasting}
			try(func(work func() error) error {
				publish.Before = func(op disk.Op, path string) error {
					err := fault.Before(op, path)
					if err != nil && !lasting {
						failed[op]++
					}
					return err
				}
				err := work()
				if publish.Before, struck = nil, fault.Struck(); errors.Is(err, fault.Err) != struck || !struck && err != nil {
					t.Fatalf("with a fault at operation %d, got the error %v", n, err)
				}
				return err
			})
		}
	}
	t.Logf("failed in turn: %v", failed)
	for _, op := range kinds {
		if failed[op] == 0 {
			t.Errorf("no %s was failed", op)
		}
	}
}

// checkpointed calls a sink as the runtime does, and keeps what a checkpoint would.
type checkpointed struct {
	path  string
	id    uint64
	token []byte
	// fenced says that another run has taken over, so that this one can take no more checkpoints.
	fenced bool
}

// batch gives the lines of a checkpoint, which fill two parts.
func batch(id uint64) []string {
	return []string{fmt.Sprint(id, "a"), fmt.Sprint(id, "b"), fmt.Sprint(id, "c")}
}

// run resumes, and takes checkpoints up to the last. Unless it commits that, it
// also prepares the next, as one that dies may have.
func (c *checkpointed) run(ctx context.Context, last uint64, commits bool) (err error) {
	sink := file.WriteLines(c.path, file.RollSize(6))
	defer func() { err = errors.Join(err, sink.Close()) }()
	if err := errors.Join(sink.Commit(ctx, c.token), sink.Abort(ctx, c.id)); err != nil {
		return err
	}
	for id := c.id + 1; id <= last || !commits; id++ {
		err := sink.Write(ctx, flow.At(0), batch(id))
		if err != nil {
			return err
		}
		token, err := sink.Prepare(ctx, id)
		if err != nil || id > last || c.fenced {
			return err
		}
		if c.id, c.token = id, token; id < last || commits {
			if err := sink.Commit(ctx, token); err != nil {
				return err
			}
		}
	}
	return nil
}

// output gives what is published, and all that the checkpoints cover.
func (c *checkpointed) output(t *testing.T) (published, covered string) {
	parts := folderAt(t, filepath.Dir(c.path)).visible()
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		published += parts[name]
	}
	for id := range c.id {
		covered += strings.Join(batch(id+1), "\n") + "\n"
	}
	return published, covered
}

func TestEveryFileOperationOfACommitFailsInTurn(t *testing.T) {
	kinds := []disk.Op{disk.List, disk.Stat, disk.Create, disk.Write, disk.Sync, disk.Rename, disk.SyncDir, disk.Remove}
	failEach(t, kinds, func(faulty func(func() error) error) {
		dir := t.TempDir()
		c := &checkpointed{path: filepath.Join(dir, "out.txt")}
		err := faulty(func() error {
			if err := c.run(t.Context(), 1, false); err != nil {
				return err
			}
			return c.run(t.Context(), 2, true)
		})
		if published, covered := c.output(t); !strings.HasPrefix(covered, published) {
			t.Fatalf("after %v, %q is published and only %q covered", err, published, covered)
		}
		must(t, c.run(t.Context(), 2, true))
		if published, covered := c.output(t); published != covered || len(folderAt(t, dir)) != 5 {
			t.Fatalf("after %v, the folder has %q, want %q in four parts and a mark", err, folderAt(t, dir), covered)
		}
	})
}

// The successor runs within one of the first run's file operations, and leaves a checkpoint to commit.
func TestARunThatWakesLeavesItsSuccessorsPartsAlone(t *testing.T) {
	defer func() { publish.Before = nil }()
	for pause, struck := 0, true; struck; pause++ {
		dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link") // one process cannot have two sinks with one path
		if err := os.Symlink(dir, link); err != nil {
			t.Skip(err)
		}
		old, next := &checkpointed{path: filepath.Join(link, "out.txt")}, &checkpointed{path: filepath.Join(dir, "out.txt")}
		seen := 0
		publish.Before = func(disk.Op, string) error {
			if seen++; seen == pause+1 {
				old.fenced, next.id, next.token = true, old.id, old.token
				must(t, next.run(t.Context(), next.id+1, false))
			}
			return nil
		}
		err := old.run(t.Context(), 2, true)
		if publish.Before, struck = nil, old.fenced; !struck {
			must(t, err)
			break
		}
		must(t, next.run(t.Context(), 4, true))
		if published, covered := next.output(t); published != covered || len(folderAt(t, dir)) != 9 {
			t.Fatalf("after a pause at operation %d, the folder has %q, want %q in eight parts and a mark", pause, folderAt(t, dir), covered)
		}
	}
}

func TestAFileIsReplacedWholeWhicheverOperationFails(t *testing.T) {
	failEach(t, []disk.Op{disk.Create, disk.Write, disk.Sync, disk.Rename, disk.SyncDir}, func(faulty func(func() error) error) {
		dir := t.TempDir()
		sink := file.WriteLines(write(t, filepath.Join(dir, "out.txt"), "old\n"))
		err := faulty(func() error {
			written := sink.Write(t.Context(), flow.At(0), []string{"new"})
			token, prepared := sink.Prepare(t.Context(), 0)
			return errors.Join(written, prepared, sink.Commit(t.Context(), token), sink.Close())
		})
		if found := folderAt(t, dir).visible(); len(found) != 1 || found["out.txt"] != "new\n" && (err == nil || found["out.txt"] != "old\n") {
			t.Fatalf("after %v, the folder has %q", err, found)
		}
	})
}
