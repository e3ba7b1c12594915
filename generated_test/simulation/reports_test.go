package simulation

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flowtest"
)

const childVariable = "SIMULATION_TEST_CHILD"

// failing runs a test that must fail in a process of its own, and gives what it
// prints. In that process, it does not return.
func failing(t *testing.T, test func(*testing.T), environment ...string) string {
	t.Helper()
	if os.Getenv(childVariable) != "" {
		test(t)
		os.Exit(3)
	}
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	command.Env = append(append(os.Environ(), childVariable+"=1", "FLOWTEST_SEED=", "FLOWTEST_SCHEDULES="), environment...)
	output, err := command.CombinedOutput()
	if !strings.Contains(string(output), "--- FAIL") {
		t.Fatalf("the test did not fail: %v\n%s", err, output)
	}
	return string(output)
}

func TestFailuresAreExplained(t *testing.T) {
	// The dataflows' errors are ignored, since these failures must not depend on a test's care.
	running := func(dataflow func() *flow.Dataflow) func(*testing.T, *flowtest.Schedule) {
		return func(t *testing.T, s *flowtest.Schedule) { _ = s.Run(t.Context(), dataflow()) }
	}
	const replay = `seed 7 failed \(workers: 5\).*FLOWTEST_SEED=7`
	for name, c := range map[string]struct {
		test func(*testing.T, *flowtest.Schedule)
		want string
	}{
		"endless":  {running(Endless), `Endless, step 5000: the run has not ended\n.* holds \{\(0, \d+\)\}.*` + replay},
		"waiting":  {running(neverFed), `waits for ever on an input or a sink.*fed.* holds \{0\}.*` + replay},
		"error":    {func(t *testing.T, _ *flowtest.Schedule) { t.Error("on purpose") }, `on purpose.*` + replay},
		"fatal":    {func(t *testing.T, _ *flowtest.Schedule) { t.Fatal("on purpose") }, `on purpose.*` + replay},
		"panic":    {func(*testing.T, *flowtest.Schedule) { panic("on purpose") }, `panic: on purpose.*` + replay},
		"deadlock": {func(*testing.T, *flowtest.Schedule) { select {} }, replay + `.*deadlock`},
	} {
		t.Run(name, func(t *testing.T) {
			output := failing(t, func(t *testing.T) { flowtest.Run(t, c.test, flowtest.Seed(7), flowtest.MaxSteps(5000)) })
			if !regexp.MustCompile("(?s)"+c.want).MatchString(output) || strings.Count(output, "FLOWTEST_SEED") != 1 {
				t.Errorf("want one report that matches %s, got:\n%s", c.want, output)
			}
		})
	}
}

func TestThePrintedSeedRepeatsTheFailure(t *testing.T) {
	// This test wrongly counts on the order of two inputs.
	orderly := func(t *testing.T) {
		flowtest.Run(t, func(t *testing.T, s *flowtest.Schedule) {
			if events := history(t, s); strings.Index(events, " 8 ") < strings.Index(events, " 0 ") {
				t.Errorf("out of order:\n%s", events)
			}
		}, flowtest.Schedules(10_000))
	}
	report := regexp.MustCompile(`(?s)out of order.*(FLOWTEST_SEED=\d+)`)
	first := report.FindStringSubmatch(failing(t, orderly))
	if first == nil {
		t.Fatal("no seed was printed")
	}
	harness.Equal(t, "the replay", report.FindStringSubmatch(failing(t, orderly, first[1])), first)
}

func TestWhichSchedulesAreTried(t *testing.T) {
	options := []flowtest.Option{flowtest.Seed(10), flowtest.Schedules(3), flowtest.Workers(4, 7)}
	for _, c := range []struct{ seed, schedules, want string }{
		{"", "", "10/4 11/7 12/4 "},
		{"", "4", "10/4 11/7 12/4 13/7 "},
		{"11", "4", "11/7 "},
	} {
		t.Setenv("FLOWTEST_SEED", c.seed)
		t.Setenv("FLOWTEST_SCHEDULES", c.schedules)
		got := ""
		flowtest.Run(t, func(_ *testing.T, s *flowtest.Schedule) { got += fmt.Sprintf("%d/%d ", s.Seed(), s.Workers()) }, options...)
		harness.Equal(t, "the seeds and workers", got, c.want)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		option      flowtest.Option
		environment []string
		want        string
	}{
		"schedules": {flowtest.Schedules(0), nil, "0 schedules asked for"},
		"steps":     {flowtest.MaxSteps(0), nil, "MaxSteps is 0"},
		"nobody":    {flowtest.Workers(), nil, "no number of workers"},
		"workers":   {flowtest.Workers(2, 513), nil, "from 1 to 512"},
		"seed":      {flowtest.Seed(0), []string{"FLOWTEST_SEED=x"}, "FLOWTEST_SEED: "},
		"count":     {flowtest.Seed(0), []string{"FLOWTEST_SCHEDULES=x"}, "FLOWTEST_SCHEDULES: "},
	} {
		t.Run(name, func(t *testing.T) {
			output := failing(t, func(t *testing.T) { flowtest.Run(t, func(*testing.T, *flowtest.Schedule) {}, c.option) }, c.environment...)
			if !strings.Contains(output, c.want) {
				t.Errorf("want %q, got:\n%s", c.want, output)
			}
		})
	}
}
