package durable

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/internal/disk"
	"github.com/dfgen/dfgen/runtime/flow"
)

const smallTraffic = 100

// stopTraffic cancels a run once it has read some events, or else lets it complete.
func stopTraffic(t *testing.T, dir string, events int, options ...flow.Option) error {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var mutex sync.Mutex
	err := Traffic(dir, func(event) {
		mutex.Lock()
		defer mutex.Unlock()
		if events--; events == 0 {
			cancel()
		}
	}, flaky()).Run(ctx, append([]flow.Option{flow.Workers(2), flow.Checkpoints(checkpointsOf(dir), time.Hour)}, options...)...)
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// operation is one on a file. A file may have several of one kind.
type operation struct {
	op   disk.Op
	file string
	nth  int
}

// failTraffic runs Traffic three times, with the disk full at one operation or from then
// on, and then once more. It gives the operations that it saw, and whether that was among them.
func failTraffic(t *testing.T, fatal operation, lasting bool, want []string) (seen []operation, struck bool) {
	dir, counts := trafficFiles(t, smallTraffic), map[operation]int{}
	var mutex sync.Mutex
	store := &disk.Dir{Path: checkpointsOf(dir), Before: func(op disk.Op, path string) error {
		mutex.Lock()
		defer mutex.Unlock()
		kind := operation{op: op, file: strings.TrimPrefix(path, dir)}
		counts[kind]++
		this := operation{op, kind.file, counts[kind]}
		if seen = append(seen, this); this == fatal || struck && lasting {
			struck = true
			return syscall.ENOSPC
		}
		return nil
	}}
	var err error
	for _, events := range []int{100, 100, -1} {
		if err = stopTraffic(t, dir, events, flow.CheckpointsIn(store, time.Hour)); err != nil {
			break
		}
	}
	if struck {
		harness.Wraps(t, err, syscall.ENOSPC)
		harness.Says(t, err, store.Path)
	} else {
		harness.Must(t, err)
	}
	harness.Must(t, stopTraffic(t, dir, -1, flow.Workers(3)))
	sameLines(t, published(t, dir), want)
	return seen, struck
}

// Runs differ a little, so each operation that any of them has is put on the list.
func TestEveryFileOperationFailsInTurn(t *testing.T) {
	t.Parallel()
	want := unbrokenTraffic(t, smallTraffic)
	for _, lasting := range []bool{false, true} {
		if raced && lasting {
			break
		}
		failed, list := map[disk.Op]int{}, []operation{{}}
		for i := 0; i < len(list); i++ {
			seen, struck := failTraffic(t, list[i], lasting, want)
			for again := 0; i > 0 && !struck && again < 3; again++ {
				seen, struck = failTraffic(t, list[i], lasting, want)
			}
			if list = append(list, slices.DeleteFunc(seen, func(o operation) bool { return slices.Contains(list, o) })...); struck {
				failed[list[i].op]++
			}
		}
		t.Logf("%d operations were seen", len(list)-1)
		requireEveryKind(t, failed, disk.List, disk.Read, disk.Create, disk.Write, disk.Sync, disk.Rename, disk.SyncDir)
	}
}

// One run's many checkpoints also merge and remove files.
func TestEveryFileOperationOfALongRunFailsInTurn(t *testing.T) {
	t.Parallel()
	dataflow := func(quota int, out lines) *flow.Dataflow {
		return Totals(scripts(someEvents(1, 1, 2000), quota, 0), out)
	}
	want, failed := unbroken(t, 1, func(out lines) *flow.Dataflow { return dataflow(noQuota, out) }), map[disk.Op]int{}
	stride := int64(1)
	if raced {
		stride = 3
	}
	for n, struck := int64(1), true; struck; n += stride {
		j, dir, fault := newJob(t), t.TempDir(), &disk.Fault{N: n, Err: errCrash}
		store := &disk.Dir{Path: dir, Before: func(op disk.Op, path string) error {
			err := fault.Before(op, path)
			if err != nil {
				failed[op]++
			}
			return err
		}}
		ctx, cancel := context.WithCancel(t.Context())
		err := j.run(ctx, dataflow(1000, j.out), 2, flow.CheckpointsIn(store, time.Microsecond), flow.OnCheckpoint(func(c flow.Checkpoint) {
			if c.ID == 20 {
				cancel()
			}
		}))
		cancel()
		if struck = fault.Struck(); !errors.Is(err, context.Canceled) {
			harness.Wraps(t, err, errCrash)
		}
		j.finish(dataflow(noQuota, j.out), 3, flow.Checkpoints(dir, time.Hour))
		j.gave(want...)
	}
	if stride == 1 {
		requireEveryKind(t, failed, disk.Read, disk.Create, disk.Write, disk.Sync, disk.Rename, disk.SyncDir, disk.Remove)
	}
}

func requireEveryKind(t *testing.T, failed map[disk.Op]int, kinds ...disk.Op) {
	t.Helper()
	t.Logf("failed in turn: %v", failed)
	for _, op := range kinds {
		if failed[op] == 0 {
			t.Errorf("no %s was failed", op)
		}
	}
}

func tearNewest(t *testing.T, dir string) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(dir, "*.checkpoint"))
	harness.Must(t, err)
	harness.Must(t, os.Truncate(slices.Max(files), 40))
}

func TestTornCheckpointWithoutOutputFallsBack(t *testing.T) {
	dir := trafficFiles(t, smallTraffic)
	harness.Must(t, stopTraffic(t, dir, 100))
	harness.Must(t, stopTraffic(t, dir, -1))
	harness.Must(t, stopTraffic(t, dir, -1)) // which has nothing to add
	tearNewest(t, checkpointsOf(dir))
	harness.Must(t, stopTraffic(t, dir, -1))
	sameLines(t, published(t, dir), unbrokenTraffic(t, smallTraffic))
}

func TestTornCheckpointWithCommittedOutputIsRefused(t *testing.T) {
	dir := trafficFiles(t, 20*smallTraffic)
	harness.Must(t, stopTraffic(t, dir, 1))
	harness.Must(t, stopTraffic(t, dir, -1))
	before := published(t, dir)
	tearNewest(t, checkpointsOf(dir))
	harness.Says(t, stopTraffic(t, dir, -1), "committed")
	sameLines(t, published(t, dir), before)
}

func TestLostCheckpointsNeverRepeatOutput(t *testing.T) {
	dir := trafficFiles(t, smallTraffic)
	harness.Must(t, stopTraffic(t, dir, -1))
	before := published(t, dir)
	harness.Must(t, os.RemoveAll(checkpointsOf(dir)))
	harness.Says(t, stopTraffic(t, dir, -1), "already published")
	sameLines(t, published(t, dir), before)
}

func TestSecondProcessIsRefused(t *testing.T) {
	dir := trafficFiles(t, smallTraffic)
	var complaint []byte
	var once sync.Once
	harness.Must(t, stopTraffic(t, dir, -1, flow.OnCheckpoint(func(flow.Checkpoint) {
		once.Do(func() { complaint, _ = victim(t.Context(), dir, 1).CombinedOutput() })
	})))
	harness.Says(t, errors.New(string(complaint)), "another run is using the directory")
	sameLines(t, published(t, dir), unbrokenTraffic(t, smallTraffic))
}

func TestCheckpointsAreIncrementalAndStorageIsBounded(t *testing.T) {
	if raced {
		t.Skip("it measures sizes, and the long run above also merges files")
	}
	const keys, changes, rounds = 50_000, 2000, 500
	j, body := newJob(t), &metered{keys: keys}
	body.allowed.Store(keys)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var sizes []int
	written, mostStored := 0, 0
	harness.Wraps(t, j.run(ctx, Metered(body), 2, flow.OnCheckpoint(func(c flow.Checkpoint) {
		sizes, written, mostStored = append(sizes, c.Bytes), written+c.Bytes, max(mostStored, j.store.size())
		if given := body.given.Load(); given == keys+rounds*changes {
			cancel()
		} else if given == body.allowed.Load() {
			body.allowed.Add(changes)
		}
	})), context.Canceled)
	whole := 0 // the first checkpoint of a run has all its state
	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	harness.Wraps(t, j.run(ctx, Metered(&metered{keys: keys}), 2, flow.OnCheckpoint(func(c flow.Checkpoint) {
		whole = max(whole, c.Bytes)
		cancel()
	})), context.Canceled)
	if typical := slices.Max(sizes[len(sizes)/2:]); typical > whole/4 {
		t.Errorf("a checkpoint after %d changes has %d bytes, and all %d keys have %d", changes, typical, keys, whole)
	}
	// Three times the state starts a merge. That may double before the merge has written its own copy.
	if written < 16*whole || mostStored > 8*whole+512<<10 {
		t.Errorf("%d bytes were written and up to %d stored, for a state of %d", written, mostStored, whole)
	}
}
