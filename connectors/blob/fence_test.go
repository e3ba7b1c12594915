package blob_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"gocloud.dev/blob/memblob"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/connectors/blob/internal/buckettest"
	"github.com/dfgen/dfgen/runtime/checkpoint"
)

// contents reads all of a store.
func contents(ctx context.Context, store checkpoint.Store) (map[string]string, error) {
	names, err := store.List(ctx)
	files := map[string]string{}
	for _, name := range names {
		data, err := store.Read(ctx, name)
		if err != nil {
			return nil, err
		}
		files[name] = string(data)
	}
	return files, err
}

// contest has runs take a store from each other, and checks what each is told.
type contest struct {
	t *testing.T
	buckettest.World
	runs  []*run
	clock int
}

// run is what one holder did. Times are by the contest's clock.
type run struct {
	*buckettest.Process
	lockCalled, lockReturned int
	found                    map[string]string // right after Lock; nil if it was too late to read them
	changes                  []change
}

type change struct {
	name, content string // no content for a Remove
	called        int
	succeeded     bool
}

func (c change) apply(files map[string]string) {
	if files[c.name] = c.content; c.content == "" {
		delete(files, c.name)
	}
}

func newContest(t *testing.T, seed uint64, faults int) *contest {
	return &contest{t: t, World: buckettest.World{Objects: memblob.OpenBucket(nil), Chance: rand.New(rand.NewPCG(seed, 0)), Faults: faults}}
}

func (c *contest) now() int { c.clock++; return c.clock }

func (c *contest) start(changes int) *run {
	r, id := new(run), len(c.runs)
	c.runs = append(c.runs, r)
	r.Process = c.Start(func(bucket *blob.Bucket) {
		ctx, store := c.t.Context(), blob.Checkpoints(bucket, "job")
		r.lockCalled = c.now()
		unlock, err := store.Lock(ctx)
		if err != nil {
			c.t.Errorf("run %d: Lock: %v", id, err)
			return
		}
		defer func() { _ = unlock() }()
		r.lockReturned = c.now()
		r.found, err = contents(ctx, store)
		for i := 0; i < changes && err == nil; i++ {
			next := change{name: fmt.Sprint("name", c.Chance.IntN(3)), called: c.now()}
			if c.Chance.IntN(3) == 0 {
				err = store.Remove(ctx, next.name)
			} else {
				next.content = fmt.Sprintf("change %d of run %d", i, id)
				err = store.Write(ctx, next.name, strings.NewReader(next.content))
			}
			next.succeeded = err == nil
			r.changes = append(r.changes, next)
		}
		if err != nil && (!errors.Is(err, checkpoint.ErrTakenOver) || len(c.runs) == 1) {
			c.t.Errorf("run %d: %v", id, err)
		}
	})
	return r
}

// explain tells whether the runs that are left could have held the store in some
// order, from these files on. A change that failed may have been made before the
// next Lock returned, but not later.
func explain(left []*run, files map[string]string) bool {
	if len(left) == 0 {
		return true
	}
next:
	for i, r := range left {
		rest := slices.Concat(left[:i], left[i+1:])
		if r.found != nil && !maps.Equal(r.found, files) {
			continue
		}
		after, doubtful := maps.Clone(files), map[string]string(nil)
		for _, other := range rest {
			if other.lockReturned < r.lockCalled {
				continue next
			}
		}
		for _, c := range r.changes {
			late := false
			for _, other := range rest {
				late = late || other.lockReturned < c.called
			}
			switch {
			case c.succeeded && late:
				continue next
			case c.succeeded:
				c.apply(after)
			case !late:
				doubtful = maps.Clone(after)
				c.apply(doubtful)
			}
		}
		if explain(rest, after) || doubtful != nil && explain(rest, doubtful) {
			return true
		}
	}
	return false
}

func (c *contest) judge(what string) {
	c.t.Helper()
	for _, r := range c.runs {
		r.Finish()
	}
	c.Settle()
	last := c.start(0)
	last.Finish()
	if last.found == nil || !explain(c.runs, map[string]string{}) {
		for i, r := range c.runs {
			c.t.Logf("run %d: %+v", i, *r)
		}
		c.t.Fatalf("%s: no order of holders explains what the runs saw", what)
	}
	if keys := buckettest.Keys(c.t, c.Objects); len(keys) != len(last.found)+2 {
		c.t.Fatalf("%s: %d files take these objects: %q", what, len(last.found), keys)
	}
}

func TestAHolderPausedAtAnyRequestIsFencedOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(6) {
			for pause, more := 0, true; more; pause++ {
				c := newContest(t, seed, 10*int(seed%2))
				old := c.start(4)
				for range pause {
					more = old.Step()
				}
				// With no changes, the index that the old holder is about to make is still there.
				for range 1 + seed/4 {
					c.start(int(seed % 3 * 2)).Finish()
				}
				reader := blob.Checkpoints(c.Objects, "job")
				before, err := contents(t.Context(), reader)
				old.Finish()
				after, err2 := contents(t.Context(), reader)
				// A Lock that ends last is the latest holder's.
				if fenced := old.lockReturned < c.runs[1].lockCalled; err != nil || err2 != nil || fenced && !maps.Equal(before, after) {
					t.Fatalf("seed %d, pause %d: the old holder turned %v into %v (%v, %v)", seed, pause, before, after, err, err2)
				}
				c.judge(fmt.Sprintf("seed %d, pause %d", seed, pause))
			}
		}
	})
}

func TestHoldersThatWakeAtRandomAgreeOnAnOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for seed := range uint64(200) {
			c := newContest(t, seed, 15*int(seed%2))
			for range 4 {
				c.start(c.Chance.IntN(5))
				for range 6 {
					r := c.runs[c.Chance.IntN(len(c.runs))]
					for range c.Chance.IntN(1 << c.Chance.IntN(7)) {
						r.Step()
					}
				}
			}
			c.judge(fmt.Sprint("seed ", seed))
		}
	})
}
