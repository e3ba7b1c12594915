package durable

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed")
	trials    = flag.Uint64("trials", 2, "how many seeds each kind of state is restored with")
)

// A program gives its dataflow, whose bodies each read a quota of events in one run.
type program struct {
	name     string
	dataflow func(quota int, out lines) *flow.Dataflow
	kinds    int // of lines that it gives
}

var programs = []program{
	{"by epoch", func(quota int, out lines) *flow.Dataflow {
		return ByEpoch(scripts(someEvents(1, 3, 200), quota, 60), scripts(someEvents(2, 2, 200), quota, 60), flaky(), out)
	}, 16},
	{"by event time", func(quota int, out lines) *flow.Dataflow { return byEventTime(quota, 50*time.Millisecond, out) }, 15},
	{"large", func(quota int, out lines) *flow.Dataflow {
		return Large(scripts(manyEvents(), 1500*quota, 40_000), out)
	}, 3},
	{"bodies", func(quota int, out lines) *flow.Dataflow {
		return Bodies(blockingScripts(someEvents(1, 3, 200), quota, 60), blockingScripts(someEvents(2, 2, 200), quota, 0),
			scripts(someEvents(3, 1, 200), quota, 0), someEvents(4, 1, 200)[0], out)
	}, 3},
}

var manyEvents = sync.OnceValue(func() [][]event { return someEvents(1, 2, 30_000) })

func byEventTime(quota int, size time.Duration, out lines) *flow.Dataflow {
	return ByEventTime(scripts(disordered(someEvents(1, 3, 200)), quota, 0), scripts(disordered(someEvents(2, 2, 200)), quota, 0), size, flaky(), out)
}

func (p program) unbroken(t *testing.T) []string {
	t.Helper()
	want, kinds := unbroken(t, 1, func(out lines) *flow.Dataflow { return p.dataflow(noQuota, out) }), map[string]bool{}
	for _, line := range want {
		kind, _, _ := strings.Cut(line, " at ")
		kinds[kind] = true
	}
	if len(kinds) != p.kinds {
		t.Fatalf("the program gives %v, and should give %d kinds of line", kinds, p.kinds)
	}
	return want
}

func TestEveryKindOfStateIsRestored(t *testing.T) {
	for _, p := range programs {
		want := p.unbroken(t)
		for seed := *firstSeed; seed < *firstSeed+*trials; seed++ {
			for _, workers := range [][]int{{1}, {3}, {1, 2, 3, 5}} {
				if raced && p.name == "large" && (seed > *firstSeed || len(workers) == 1) {
					continue
				}
				t.Run(fmt.Sprintf("%s/seed=%d/workers=%v", p.name, seed, workers), func(t *testing.T) {
					j, random := newJob(t), rand.New(rand.NewPCG(seed, 1))
					for completed := false; !completed; {
						stop := j.crash
						if random.IntN(4) == 0 {
							stop = j.cancel
						}
						completed = stop(p.dataflow(1+random.IntN(30), j.out), workers[random.IntN(len(workers))], after(1+random.IntN(5)))
					}
					j.gave(want...)
					j.finish(p.dataflow(noQuota, j.out), 2) // which has nothing left to do
					j.gave(want...)
				})
			}
		}
	}
}

func TestAWorkersOwnStateStaysWithItsWorker(t *testing.T) {
	j, events := newJob(t), someEvents(1, 1, 90)
	j.crash(PerWorker(scripts(events, 30, 0), j.out), 3, j.committed(30))
	harness.Says(t, j.try(PerWorker(scripts(events, noQuota, 0), j.out), 2), "counts.Tally has state that belongs to a worker", "run with 3 workers")
	j.finish(PerWorker(scripts(events, noQuota, 0), j.out), 3)
	// Two events are rejected: 30 and 61.
	sameLines(t, starting(j.out.committed, "count"), []string{"count at 0: 29", "count at 0: 29", "count at 0: 30"})
}

func TestEpochsByTheClockGoOnFromWhereTheyWere(t *testing.T) {
	j, events := newJob(t), someEvents(1, 1, 30)
	began := time.Now()
	j.crash(PerWorker(scripts(events, 10, 0), j.out), 1, func() bool { return time.Since(began) > 50*time.Millisecond && j.committed(10)() })
	j.crash(PerWorker(scripts(events, 10, 0), j.out), 1, j.committed(20))
	j.finish(PerWorker(scripts(events, noQuota, 0), j.out), 1)
	var epochs, ids, want []int
	for i, line := range starting(j.out.committed, "tick") {
		var epoch, id int
		_, err := fmt.Sscanf(line, "tick at %d: %d", &epoch, &id)
		harness.Must(t, err)
		epochs, ids, want = append(epochs, epoch), append(ids, id), append(want, i)
	}
	if harness.Equal(t, "the events", ids, want); len(ids) != 30 || !slices.IsSorted(epochs) || epochs[10] == 0 {
		t.Errorf("got the epochs %v, want 30 that go on after each restart", epochs)
	}
}

func starting(all []string, prefix string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(line string) bool { return !strings.HasPrefix(line, prefix) })
}
