// Package random compiles and runs random programs, and compares the records
// that they give at each time with those of a reference evaluator.
package random

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first program, from which the others count up")
	programs  = flag.Int("programs", 40, "how many programs to try")
	schedules = flag.Int("schedules", 20, "how many simulated schedules to try on each")
	batchSize = flag.Int("batch", 200, "how many programs to compile at once")
	with      = flag.String("with", "", "skip the seeds whose programs lack this text, such as stable or durable")
	race      = flag.Bool("race-programs", false, "run the programs under the race detector")
	patience  = flag.Duration("patience", 20*time.Minute, "how long a batch may run")
	keep      = flag.String("keep", "", "a directory in which to leave each batch's module")
)

func TestRandomPrograms(t *testing.T) {
	dfgen := buildCompiler(t)
	var (
		mutex  sync.Mutex
		passed int
		runs   = map[string]int{}
	)
	t.Cleanup(func() {
		t.Logf("%d of %d programs passed, in %d real runs and %d simulated schedules, with %d faults, %d compensations and %d stops; and in %d simulated clusters, with %d faults",
			passed, *programs, runs[kit.RealRuns], runs[kit.SimulatedRuns], runs[kit.InjectedFaults], runs[kit.Compensations], runs[kit.Stops],
			runs[kit.ClusterRuns], runs[kit.ClusterFaults])
	})
	for seeds := range slices.Chunk(seedsFrom(*firstSeed, *programs), *batchSize) {
		t.Run(fmt.Sprint("from", seeds[0]), func(t *testing.T) {
			t.Parallel()
			var batch []entrant
			for _, seed := range seeds {
				batch = append(batch, generate(seed).entrant())
			}
			verdicts := dfgen.try(t, moduleDir(t), batch)
			mutex.Lock()
			defer mutex.Unlock()
			for _, e := range batch {
				switch v := verdicts[e.name]; {
				case v.passed:
					passed++
					for kind, count := range v.runs {
						runs[kind] += count
					}
				case v.output == "":
					t.Fatalf("the batch ended before %s ran", e.name)
				default:
					t.Errorf("%s\n%s", e.describe(), v.output)
				}
			}
		})
	}
}

// TestWrongProgramsAreCaught changes programs' text but not what they should
// give, as a faulty compiler would.
func TestWrongProgramsAreCaught(t *testing.T) {
	mutations := []struct{ fault, right, wrong string }{
		{"state is lost between times", ", over: all)", ")"},
		{"records come at the wrong time", "every: 2", "every: 3"},
		{"a loop ends early", "limit: 3", "limit: 2"},
		{"records are lost", "broadcast()", "spread()"},
		{"records are repeated", "spread()", "broadcast()"},
		{"values are wrong", "min(", "max("},
		{"windows have the wrong size", "window(4*", "window(5*"},
		{"compensations are lost", ".Reserve(ctx,", ".Reserve(kit.Detached(ctx),"},
		{"a block runs again for another's fault", "kit.Flaky(log.In(1),", "kit.Flaky(log.In(9),"},
		{"a two-phase sink publishes early", "log.Ledger(", "log.HastyLedger("},
	}
	var batch []entrant
	tried := make([][]entrant, len(mutations))
	seed := uint64(0)
	for i, mutation := range mutations {
		// One program may hide a fault, as when the stream concerned is empty.
		// Those that recover compile slowly, so they are used sparingly.
		recovers := strings.Contains(mutation.right, "log.") || strings.Contains(mutation.right, "Reserve")
		tries, longest := 6, 2000
		if recovers {
			tries, longest = 3, 1200
		}
		for ; len(tried[i]) < tries; seed++ {
			// Most are passed over, and a draw costs far less than its evaluation.
			if !strings.Contains(drawProgram(seed, randomFor(seed)).text(), mutation.right) {
				continue
			}
			e := generate(seed).entrant()
			plain := !strings.Contains(e.text, "stable") && !e.trial.Durable
			if strings.Contains(e.text, mutation.right) && len(e.text) <= longest && len(e.trial.Want[1]) >= 5 && plain != recovers {
				e.text = strings.ReplaceAll(e.text, mutation.right, mutation.wrong)
				batch, tried[i] = append(batch, e), append(tried[i], e)
			}
		}
	}
	t.Parallel()
	verdicts := buildCompiler(t).try(t, moduleDir(t), batch)
	for i, mutation := range mutations {
		caught := slices.ContainsFunc(tried[i], func(e entrant) bool {
			v := verdicts[e.name]
			return !v.passed && (strings.Contains(v.output, kit.Mismatch) || strings.Contains(v.output, kit.Repeated))
		})
		if !caught {
			t.Errorf("no comparison noticed that %s", mutation.fault)
		}
	}
}

func TestASeedGivesOneProgram(t *testing.T) {
	for seed := range uint64(50) {
		first, second := generate(seed), generate(seed)
		if first.text() != second.text() || !slices.Equal(first.want[2], second.want[2]) {
			t.Fatalf("seed %d gave two programs, or two results:\n%s\n%s", seed, first.text(), second.text())
		}
	}
}

// TestProgramsAreVaried guards against a generator that has stopped drawing
// something, or whose programs are discarded as too large, or give no records.
func TestProgramsAreVaried(t *testing.T) {
	const sample = 300
	var texts, uses []string
	for seed := range uint64(sample) {
		if p := generate(seed); len(p.want[1]) >= 5 {
			texts, uses = append(texts, p.text()), append(uses, p.uses...)
		}
	}
	if len(texts) < sample*3/4 {
		t.Errorf("only %d of %d programs give five records or more", len(texts), sample)
	}
	for _, p := range slices.Concat(productions(false), productions(true)) {
		if !slices.Contains(uses, p.name) {
			t.Errorf("no program uses the production %s", p.name)
		}
	}
	all := strings.Join(texts, "")
	for _, feature := range []string{
		".rest", ".failed", ".final", "over: epoch", "over: all", "ahead:", "every:", "merge:", "ties:", "limit:",
		"time(system, event)", "\t\t\tloop {", "\t}\n\tloop {", "+ (", "ctx",
		"count(", "sum(", "min(", "max(", "reduce(", "fold(", "discard(",
		".late", ".left", ".right", "decode:", "flow.Unsorted", "slide:", "ttl:", "by:", "retries:", "pipeline ",
		"durable ", "\t\tstable(", "\t\t\tstable(", "1000, concurrency:", "= stable(", "backoff:", ".Hang(", ".Reserve(", "kit.Folding(",
	} {
		if !strings.Contains(all, feature) {
			t.Errorf("no program has %q", feature)
		}
	}
}

func seedsFrom(first uint64, n int) []uint64 {
	var seeds []uint64
	for seed := first; len(seeds) < n; seed++ {
		if *with == "" || strings.Contains(generate(seed).text(), *with) {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

func moduleDir(t *testing.T) string {
	if *keep == "" {
		return t.TempDir()
	}
	return filepath.Join(*keep, t.Name())
}

func (p *program) entrant() entrant {
	// Each program has schedules of its own.
	return entrant{p.seed, p.name(), p.text(), kit.Trial{FirstSchedule: p.seed << 20, Schedules: *schedules, Want: p.want, Durable: p.durable, Pinned: p.pinned}}
}

func (e entrant) describe() string {
	return fmt.Sprintf("seed %d, %s.df:\n%s\nreplay: go test ./generated_test/random -run TestRandomPrograms -seed %[1]d -programs 1 -schedules %[4]d\n",
		e.seed, e.name, e.text, e.trial.Schedules)
}
