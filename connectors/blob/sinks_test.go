package blob_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/connectors/blob/internal/buckettest"
	"github.com/dfgen/dfgen/connectors/blob/internal/copytest"
	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestAnObjectIsReplacedOnlyWhenTheRunCompletes(t *testing.T) {
	bucket := holding(t, "out/a.txt", "old\n")
	sink := blob.WriteLines(bucket, "out/a.txt")
	must(t, sink.Write(t.Context(), flow.At(0), []string{"dropped", large()}))
	wantError(t, complete(t.Context(), blob.WriteLines(bucket, "out/a.txt"), "x"), "another sink is writing")
	must(t, sink.Close())
	if text, hidden := published(t, bucket, "out/"); text != "old\n" || hidden != nil {
		t.Errorf("a run that failed left %.20q and %q", text, hidden)
	}
	must(t, complete(t.Context(), sink, "new", large()))
	if text, hidden := published(t, bucket, "out/"); text != "new\n"+large()+"\n" || hidden != nil {
		t.Errorf("a run that completed left %.20q and %q", text, hidden)
	}
}

// job calls sinks as the runtime does, in runs that take over from each other.
type job struct {
	t *testing.T
	buckettest.World
	holder int // the latest run, which alone can take checkpoints
	safe   saved
	taken  map[string]string // the parts that a consumer has moved away
}

type saved struct {
	id    uint64
	token []byte
	lines int
}

const jobLines = 6

func newJob(t *testing.T, objects *blob.Bucket, seed uint64, faults int) *job {
	return &job{t: t, World: buckettest.World{Objects: objects, Chance: rand.New(rand.NewPCG(seed, 1)), Faults: faults}, taken: map[string]string{}}
}

// start takes over at once. Each run puts other lines in its parts, so that none can stand in for another's.
func (j *job) start() *buckettest.Process {
	j.holder++
	run, at := j.holder, j.safe
	return j.Start(func(bucket *blob.Bucket) {
		ctx, sink := j.t.Context(), blob.WriteLines(bucket, "out/a.txt", file.RollSize(int64(2+run%2*2)))
		err := errors.Join(sink.Commit(ctx, at.token), sink.Abort(ctx, at.id))
		for more := true; more && err == nil; more = at.lines < jobLines {
			for range min(2+run%2, jobLines-at.lines) {
				err = errors.Join(err, sink.Write(ctx, flow.At(0), []string{fmt.Sprint(at.lines)}))
				at.lines++
			}
			at.id++
			if at.token, err = sink.Prepare(ctx, at.id); err != nil || run != j.holder {
				break
			}
			j.safe = at
			err = sink.Commit(ctx, at.token)
		}
		if err = errors.Join(err, sink.Close()); err != nil && run == j.holder {
			j.t.Errorf("run %d: %v", run, err)
		}
	})
}

// consume moves away each part whose staged original is gone.
func (j *job) consume() {
	keys := buckettest.Keys(j.t, j.Objects)
	for _, key := range keys {
		number, visible := strings.CutPrefix(strings.TrimSuffix(key, ".txt"), "out/a-")
		if !visible || slices.ContainsFunc(keys, func(k string) bool { return strings.HasSuffix(k, number+".staged") }) {
			continue
		}
		data, err := j.Objects.ReadAll(j.t.Context(), key)
		must(j.t, errors.Join(err, j.Objects.Delete(j.t.Context(), key)))
		if j.taken[key] != "" {
			j.t.Fatalf("%s was published twice", key)
		}
		j.taken[key] = string(data)
	}
}

func (j *job) judge(what string) {
	j.t.Helper()
	text, hidden := published(j.t, j.Objects, "out/")
	for _, part := range j.taken {
		text += part
	}
	if lines := slices.Sorted(strings.Lines(text)); strings.Join(lines, "") != "0\n1\n2\n3\n4\n5\n" || len(hidden) != 1 || path.Ext(hidden[0]) != ".committed" {
		j.t.Fatalf("%s: published %q, and left %q", what, lines, hidden)
	}
}

// checkPauses stops a run at a request. It wakes once its successor has made some, or is killed.
func checkPauses(t *testing.T, bucket func() *blob.Bucket, stride int, wakes []int) {
	for pause, more := 0, true; more; pause += stride {
		for _, wake := range wakes {
			j := newJob(t, bucket(), uint64(pause), 0)
			old := j.start()
			for range pause {
				more = old.Step()
			}
			next := j.start()
			for range max(wake, -wake) {
				next.Step()
			}
			j.consume()
			if wake >= 0 {
				old.Finish()
			}
			next.Finish()
			j.judge(fmt.Sprintf("pause %d, wake %d", pause, wake))
			old.Finish()
		}
	}
}

func TestPartsAreExactlyOnceWhereverARunIsPausedOrKilled(t *testing.T) {
	checkPauses(t, func() *blob.Bucket { return holding(t) }, 1, []int{-1, 0, 7, 16, 29, 1000})
}

func TestPartsAreExactlyOnceAmongRunsThatWakeAtRandom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(150) {
			j := newJob(t, holding(t), seed, 10*int(seed%2))
			var runs []*buckettest.Process
			for range 4 {
				runs = append(runs, j.start())
				for range 5 {
					run := runs[max(j.Chance.IntN(len(runs)), j.Chance.IntN(len(runs)))]
					for range j.Chance.IntN(1 << j.Chance.IntN(6)) {
						run.Step()
					}
					if j.Faults == 0 { // an upload that arrives very late can bring a staged part back
						j.consume()
					}
				}
			}
			for _, run := range runs {
				run.Finish()
			}
			j.Settle()
			j.start().Finish()
			j.judge(fmt.Sprint("seed ", seed))
		}
	})
}

func TestPartsOfAnotherJobAreNotOverwritten(t *testing.T) {
	bucket, ctx := holding(t), t.Context()
	sink := blob.WriteLines(bucket, "a.txt")
	must(t, errors.Join(sink.Abort(ctx, 0), sink.Write(ctx, flow.At(0), []string{"mine"})))
	token, err := sink.Prepare(ctx, 1)
	must(t, err)
	put(t, bucket, "a-000000001.txt", "them\n")
	wantError(t, sink.Commit(ctx, token), "another run may be writing the same parts")
	must(t, sink.Close())
}

// copyJob copies the object "in" to parts, with its checkpoints in the same bucket.
func copyJob(ctx context.Context, bucket *blob.Bucket, workers int) error {
	return copytest.Lines(blob.Lines(bucket, "in"), blob.WriteLines(bucket, "out/a.txt")).
		Run(ctx, flow.Workers(workers), flow.CheckpointsIn(blob.Checkpoints(bucket, "state"), time.Millisecond))
}

func wantCopy(t *testing.T, bucket *blob.Bucket, want string) {
	t.Helper()
	text, hidden := published(t, bucket, "out/")
	if wantLines(t, text, want); len(hidden) != 1 {
		t.Errorf("left %q", hidden)
	}
}

// checkTakeover pauses a run between a checkpoint and its commit, until another has finished the job.
func checkTakeover(t *testing.T, objects *blob.Bucket) {
	put(t, objects, "in", large())
	paused, wake, ended := make(chan struct{}), make(chan struct{}), make(chan error)
	var struck atomic.Bool
	old := buckettest.Server{Network: func(_ context.Context, r buckettest.Request) error {
		if r.Kind == buckettest.Copy && !struck.Swap(true) {
			close(paused)
			<-wake
		}
		return r.Send()
	}}.Over(objects)
	go func() { ended <- copyJob(t.Context(), old, 2) }()
	select {
	case <-paused:
	case err := <-ended:
		t.Fatal("the run published nothing:", err)
	}
	err := copyJob(t.Context(), objects, 3)
	close(wake)
	if late := <-ended; !errors.Is(late, checkpoint.ErrTakenOver) {
		t.Errorf("the run that woke gave %v", late)
	}
	must(t, err)
	wantCopy(t, objects, large())
}

func TestAJobIsTakenOverBetweenACheckpointAndItsCommit(t *testing.T) { checkTakeover(t, holding(t)) }
