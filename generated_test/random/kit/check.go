package kit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flowtest"
)

// WorkerCounts are the numbers of workers that each program runs on.
var WorkerCounts = []int{1, 2, 3, 5}

// Trial says how to run a program, and what must come of it.
type Trial struct {
	FirstSchedule uint64
	Schedules     int
	Want          map[int][]Sighting // by number of workers, in order
	Durable       bool
	Pinned        bool // it must resume on the same number of workers
}

// The test attributes in which Check reports how many runs gave the wanted result,
// and what those went through.
const (
	RealRuns       = "real-runs"
	SimulatedRuns  = "simulated-runs"
	InjectedFaults = "faults"
	Compensations  = "compensations"
	Stops          = "stops"
	ClusterRuns    = "cluster-runs"
	ClusterFaults  = "cluster-faults"
)

// Mismatch is in the message for a run that ends well but gives other records.
const Mismatch = "differs from the reference"

// hang is far longer than any program takes.
const hang = time.Minute

// Check runs a program for real and under simulated schedules, and compares
// what its sites see with the [Trial] in the file NAME.json.
func Check(t *testing.T, name string, build func(*Log) *flow.Dataflow) {
	t.Run(name, func(t *testing.T) {
		trial, counts := readTrial(t, name+".json"), map[string]int{}
		passed := func(kind string, log *Log) {
			counts[kind]++
			counts[InjectedFaults] += log.injected
			counts[Compensations] += log.compensated
			counts[Stops] += log.stops
		}
		for _, workers := range WorkerCounts {
			ctx, cancel := context.WithTimeout(t.Context(), hang)
			log := newLog(trial.FirstSchedule + uint64(workers))
			if workers == 3 { // a real timeout takes real time
				log.hangs, log.timeout = 1, 100*time.Millisecond
			}
			err := build(log).Run(ctx, flow.Workers(workers))
			cancel()
			log.require(t, fmt.Sprintf("a real run on %d workers", workers), err, trial.Want[workers])
			if passed(RealRuns, log); trial.Durable {
				resumed := newLog(trial.FirstSchedule - uint64(workers))
				story, err := resumed.runWithStops(t, build, workers, !trial.Pinned, log.pulses)
				resumed.require(t, "a run "+story, err, trial.Want[workers])
				passed(RealRuns, resumed)
			}
		}

		flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
			log := newLog(s.Seed())
			log.resumes = trial.Durable
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			faults, err := s.RunAcross(ctx, func() *flow.Dataflow { return build(log) })
			log.stops = len(faults)
			log.require(t, fmt.Sprintf("cluster %d of %d workers, with faults %q,", s.Seed(), s.Workers(), faults), err, trial.Want[s.Workers()])
			counts[ClusterRuns]++
			counts[ClusterFaults] += len(faults)
		}, flowtest.Seed(trial.FirstSchedule), flowtest.Schedules(max(trial.Schedules/2, 1)), flowtest.Workers(WorkerCounts[1:]...))

		// Simulated workers take turns, which is quickest on one thread.
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
			log := newLog(s.Seed())
			log.hangs = MostFaults
			err := s.Run(t.Context(), build(log))
			log.require(t, fmt.Sprintf("schedule %d on %d workers", s.Seed(), s.Workers()), err, trial.Want[s.Workers()])
			passed(SimulatedRuns, log)
		}, flowtest.Seed(trial.FirstSchedule), flowtest.Schedules(trial.Schedules), flowtest.Workers(WorkerCounts...))
		for attribute, count := range counts {
			t.Attr(attribute, strconv.Itoa(count))
		}
	})
}

func readTrial(t *testing.T, file string) (trial Trial) {
	encoded, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(encoded, &trial); err != nil {
		t.Fatal(err)
	}
	return trial
}

// require compares each site's records at each time, as multisets.
func (l *Log) require(t *testing.T, run string, err error, want []Sighting) {
	wanted := map[Sighting]int{}
	for _, s := range want {
		wanted[s]++
	}
	for _, block := range l.blocks {
		block.settle(l, wanted)
	}
	if err := errors.Join(err, errors.Join(l.complaints...)); err != nil {
		t.Fatalf("%s failed: %v", run, err)
	}
	// After a stop, only two-phase sinks promise not to see a record again.
	l.seen = slices.DeleteFunc(l.seen, func(s Sighting) bool {
		left, isWanted := wanted[s]
		if left > 0 {
			wanted[s]--
		}
		return l.stops > 0 && l.prepared[s.Site] == nil && isWanted && left == 0
	})
	if slices.SortFunc(l.seen, Sighting.Compare); !slices.Equal(l.seen, want) {
		t.Fatalf("%s %s (-want +got):\n%s", run, Mismatch, cmp.Diff(want, l.seen, cmp.Transformer("", Sighting.String)))
	}
}
