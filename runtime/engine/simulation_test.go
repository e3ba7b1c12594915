package engine_test

import (
	"errors"
	"maps"
	"regexp"
	"testing"
	"testing/synctest"

	"github.com/dfgen/dfgen/generated_test/simulation"
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
)

// budget is how many schedules the simulator gets to find a bug in.
const budget = 100

// unsafeProgress matches the violations of safety, as against those of liveness.
const unsafeProgress = `behind the frontier|ahead of the true frontier|went back|finished before the run`

var programs = map[string]*engine.Program{
	"stages": handle.Cast[engine.Program](simulation.Stages(func(flow.Time, int) {})),
	"loop":   handle.Cast[engine.Program](simulation.Steps(func(flow.Time, int64) {})),
}

func simulate(t *testing.T, p *engine.Program, seed uint64) (err error) {
	synctest.Test(t, func(t *testing.T) {
		err = p.Simulate(t.Context(), engine.Simulation{Config: engine.Config{Workers: 3}, Seed: seed, MaxSteps: 100_000, Settle: synctest.Wait})
	})
	return err
}

// requireCaught looks for a seed that gives a kind of violation, and gives it again.
func requireCaught(t *testing.T, p *engine.Program, kind string) {
	t.Helper()
	wanted := regexp.MustCompile(kind)
	for seed := range uint64(budget) {
		if violation, found := errors.AsType[*engine.Violation](simulate(t, p, seed)); found && wanted.MatchString(violation.Error()) {
			t.Logf("seed %d: %v", seed, violation)
			if again := simulate(t, p, seed); again == nil || again.Error() != violation.Error() {
				t.Errorf("the replay gave %v", again)
			}
			return
		}
	}
	t.Errorf("none of %d schedules gave a violation that matches %s", budget, kind)
}

func TestSimulatorPassesProgramsWithNoBug(t *testing.T) {
	for name, p := range programs {
		for seed := range uint64(budget) {
			if err := simulate(t, p, seed); err != nil {
				t.Fatalf("%s, seed %d: %v", name, seed, err)
			}
		}
	}
}

func TestSimulatorCatchesProtocolBugs(t *testing.T) {
	for bug, c := range map[string]struct {
		plant func(*engine.Program) *engine.Program
		want  string
	}{
		"a change batch in two halves": {(*engine.Program).WithHalvedBatches, unsafeProgress},
		"initial counts of one":        {(*engine.Program).WithInitialCountsOfOne, unsafeProgress},
		"reordered progress":           {(*engine.Program).WithReorderedProgress, unsafeProgress},
		"an early notification":        {(*engine.Program).WithEarlyNotifications, "is notified at"},
		"lost progress":                {(*engine.Program).WithLostProgress, "can never finish"},
		"a stray count":                {(*engine.Program).WithStrayCount, "is left with a count of -3"},
	} {
		for name, p := range programs {
			t.Run(bug+"/"+name, func(t *testing.T) { requireCaught(t, c.plant(p), c.want) })
		}
	}
}

func TestSimulatorCatchesAMissingTableEntry(t *testing.T) {
	// Losing these changes no frontier. The barrier keeps no capability on its
	// output, and its notifications also hold back count by way of the cycle. An
	// aggregate with no key is sent only partial results.
	harmless := regexp.MustCompile(`^live\.out to |^live\.notify to count|^(sum|count)@\S+\.in to `)
	for name, p := range programs {
		faulty := p.WithEachEntryMissing()
		maps.DeleteFunc(faulty, func(entry string, _ *engine.Program) bool { return harmless.MatchString(entry) })
		if len(faulty) == 0 {
			t.Errorf("%s has no table", name)
		}
		for entry, p := range faulty {
			t.Run(name+"/"+entry, func(t *testing.T) { requireCaught(t, p, unsafeProgress) })
		}
	}
}
