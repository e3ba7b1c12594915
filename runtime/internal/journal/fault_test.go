package journal_test

import (
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/dfgen/dfgen/internal/disk"
	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/internal/journal"
)

// history is what some runs did before they met an error.
type history struct {
	states             map[uint64]string // of each checkpoint that was attempted
	durable, committed atomic.Uint64
}

// play makes two runs. In the first, a merge is due after the third checkpoint.
func (h *history) play(t *testing.T, store checkpoint.Store) error {
	random := rand.New(rand.NewPCG(3, 3))
	for _, checkpoints := range []int{4, 2} {
		j, _, err := journal.Open(t.Context(), store)
		if err != nil {
			return err
		}
		m := newModel()
		for i := 0; i < checkpoints && err == nil; i++ {
			err = h.take(t, j, m, random, i == 1)
		}
		if err = errors.Join(err, j.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (h *history) take(t *testing.T, j *journal.Journal, m *model, random *rand.Rand, wasteful bool) error {
	id, deltas := j.NextID(), m.change(random, 4, 5)
	if scratch := (journal.Table{Worker: 9}); wasteful {
		deltas[0].Append(scratch, make([]byte, 300<<10))
		deltas[0].Drop(scratch)
	}
	h.states[id] = m.String()
	if err := j.Write(t.Context(), id, manifest(id), deltas); err != nil {
		if j.Write(t.Context(), id+1, manifest(id+1), nil) == nil {
			t.Error("a checkpoint was built on one that failed")
		}
		return err
	}
	h.durable.Store(id)
	j.Settle() // so that the n-th operation is the same every time
	if err := j.MarkCommitted(t.Context(), id); err != nil {
		return err
	}
	h.committed.Store(id)
	j.Settle()
	return nil
}

// verify checks what a later run makes of some files.
func (h *history) verify(t *testing.T, what string, files map[string][]byte) {
	t.Helper()
	store, durable, committed := &memory{files: maps.Clone(files)}, h.durable.Load(), h.committed.Load()
	snapshot, err := restore(t, store)
	switch {
	case err != nil:
		t.Fatalf("%s: %v", what, err)
	case snapshot == nil && durable == 0:
		return
	case snapshot == nil || snapshot.ID < durable:
		t.Fatalf("%s: checkpoint %d is lost", what, durable)
	case describe(snapshot) != h.states[snapshot.ID]:
		t.Fatalf("%s: checkpoint %d is\n%swant\n%s", what, snapshot.ID, describe(snapshot), h.states[snapshot.ID])
	}
	if committed > 0 && !slices.ContainsFunc(store.names(), func(name string) bool {
		return strings.HasSuffix(name, ".committed") && name >= markName(committed)
	}) {
		t.Fatalf("%s: the mark of %d is lost", what, committed)
	}
}

func TestEachFileOperationFails(t *testing.T) {
	failed := map[disk.Op]bool{}
	for n := int64(1); ; n++ {
		dir, fault := t.TempDir(), &disk.Fault{N: n, Err: syscall.ENOSPC}
		check(os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("mine"), 0o600))
		h := &history{states: map[uint64]string{}}
		err := h.play(t, &disk.Dir{Path: dir, Before: func(op disk.Op, path string) error {
			err := fault.Before(op, path)
			failed[op] = failed[op] || err != nil
			return err
		}})
		if !fault.Struck() {
			check(err)
			break
		}
		if !errors.Is(err, syscall.ENOSPC) || errors.Is(err, journal.ErrDamaged) || !strings.Contains(err.Error(), "checkpoints in "+dir) {
			t.Fatalf("operation %d: got %v", n, err)
		}
		files := filesIn(dir)
		h.verify(t, err.Error(), files)
		if string(files["notes.txt"]) != "mine" || slices.ContainsFunc(slices.Collect(maps.Keys(files)), isPartial) {
			t.Fatalf("%v: left %v", err, slices.Collect(maps.Keys(files)))
		}
		must(restore(t, checkpoint.Dir(dir))) // the lock is free
	}
	for _, op := range []disk.Op{disk.List, disk.Read, disk.Create, disk.Write, disk.Sync, disk.Rename, disk.SyncDir, disk.Remove} {
		if !failed[op] {
			t.Errorf("no %s was failed", op)
		}
	}
}

func isPartial(name string) bool { return strings.HasSuffix(name, disk.PartialSuffix) }

// A crash keeps a file's content only as of its last sync, and any subset of the
// changes to the directory since that was synced.
func TestACrashBeforeEachFileOperation(t *testing.T) {
	dir, h := t.TempDir(), &history{states: map[uint64]string{}}
	synced, listed := map[string][]byte{}, map[string]bool{}
	merged := false
	crash := func(op disk.Op, path string) error {
		now := filesIn(dir)
		h.verify(t, "killed before "+string(op)+" "+path, now)
		var unsure []string
		for _, name := range slices.Concat(slices.Collect(maps.Keys(listed)), slices.Collect(maps.Keys(now))) {
			if _, there := now[name]; there != listed[name] {
				unsure = append(unsure, name)
			}
		}
		for subset := range 1 << len(unsure) {
			left := map[string][]byte{}
			for name := range listed {
				left[name] = synced[name]
			}
			for i, name := range unsure {
				if subset>>i&1 == 1 && listed[name] {
					delete(left, name)
				} else if subset>>i&1 == 1 {
					left[name] = synced[name]
				}
			}
			h.verify(t, "power cut before "+string(op)+" "+path, left)
		}
		switch name := filepath.Base(path); op {
		case disk.Sync:
			synced[name] = now[name]
		case disk.Rename:
			synced[strings.TrimSuffix(name, disk.PartialSuffix)] = synced[name]
			merged = merged || strings.HasPrefix(name, fileName(2, 0))
		case disk.SyncDir:
			clear(listed)
			for name := range now {
				listed[name] = true
			}
		}
		return nil
	}
	check(h.play(t, &disk.Dir{Path: dir, Before: crash}))
	check(crash(disk.List, dir))
	if !merged {
		t.Error("nothing was merged")
	}
}

func TestLeftoversGoAndForeignFilesStay(t *testing.T) {
	dir := t.TempDir()
	foreign := []string{"1-0.checkpoint", fileName(1, 0) + ".bak", fileName(1, 1), "7.committed", markName(0), "x.tmp"}
	for _, name := range append([]string{fileName(9, 0) + disk.PartialSuffix}, foreign...) {
		check(os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	check(os.Mkdir(filepath.Join(dir, "folder"), 0o700))
	check((&history{states: map[uint64]string{}}).play(t, checkpoint.Dir(dir)))
	want := slices.Concat(foreign, []string{"folder", "dfgen.lock", fileName(5, 0), fileName(6, 5), markName(6)})
	if got := must(checkpoint.Dir(dir).List(t.Context())); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got %v", got)
	}
}

func TestACheckpointTakesTwoSyncs(t *testing.T) {
	syncs := 0
	j, _ := open(t, &disk.Dir{Path: t.TempDir(), Before: func(op disk.Op, _ string) error {
		if op == disk.Sync || op == disk.SyncDir {
			syncs++
		}
		return nil
	}})
	syncs = 0
	if check(j.Write(t.Context(), 1, manifest(1), newModel().change(rand.New(rand.NewPCG(1, 1)), 100, 5))); syncs != 2 {
		t.Errorf("%d syncs", syncs)
	}
}

func TestAReadErrorIsNotDamage(t *testing.T) {
	for _, cause := range []error{syscall.EIO, fs.ErrNotExist, fs.ErrPermission} {
		dir := t.TempDir()
		j, _ := open(t, checkpoint.Dir(dir))
		check(errors.Join(j.Write(t.Context(), 1, manifest(1), nil), j.Write(t.Context(), 2, manifest(2), nil), j.Close()))
		store := &disk.Dir{Path: dir, Before: func(_ disk.Op, path string) error {
			if filepath.Base(path) == fileName(2, 1) {
				return cause
			}
			return nil
		}}
		_, openErr := restore(t, store)
		if _, listErr := journal.List(t.Context(), store); !errors.Is(openErr, cause) || !errors.Is(listErr, cause) {
			t.Errorf("%v gave %v and %v", cause, openErr, listErr)
		}
	}
}
