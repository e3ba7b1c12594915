package kit

import (
	"context"
	"encoding/json"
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
}

// The test attributes in which Check reports how many runs gave the wanted result.
const (
	RealRuns      = "real-runs"
	SimulatedRuns = "simulated-runs"
)

// Mismatch is in the message for a run that ends well but gives other records.
const Mismatch = "differs from the reference"

// hang is far longer than any program takes.
const hang = time.Minute

// Check runs a program for real and under simulated schedules, and compares
// what its sites see with the [Trial] in the file NAME.json.
func Check(t *testing.T, name string, build func(*Log) *flow.Dataflow) {
	t.Run(name, func(t *testing.T) {
		trial := readTrial(t, name+".json")
		for _, workers := range WorkerCounts {
			ctx, cancel := context.WithTimeout(t.Context(), hang)
			var log Log
			err := build(&log).Run(ctx, flow.Workers(workers))
			cancel()
			log.require(t, fmt.Sprintf("a real run on %d workers", workers), err, trial.Want[workers])
		}
		t.Attr(RealRuns, strconv.Itoa(len(WorkerCounts)))

		// Simulated workers take turns, which is quickest on one thread.
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		simulated := 0
		flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
			var log Log
			err := s.Run(t.Context(), build(&log))
			log.require(t, fmt.Sprintf("schedule %d on %d workers", s.Seed(), s.Workers()), err, trial.Want[s.Workers()])
			simulated++
		}, flowtest.Seed(trial.FirstSchedule), flowtest.Schedules(trial.Schedules), flowtest.Workers(WorkerCounts...))
		t.Attr(SimulatedRuns, strconv.Itoa(simulated))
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
	if err != nil {
		t.Fatalf("%s failed: %v", run, err)
	}
	if slices.SortFunc(l.seen, Sighting.Compare); !slices.Equal(l.seen, want) {
		t.Fatalf("%s %s (-want +got):\n%s", run, Mismatch, cmp.Diff(want, l.seen, cmp.Transformer("", Sighting.String)))
	}
}
