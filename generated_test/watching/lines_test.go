package watching

import (
	"bytes"
	"os/exec"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"
)

func TestAStackTraceNamesTheLine(t *testing.T) {
	var trace string
	if err := Rounds([]int{1}, func(int) int { trace = string(debug.Stack()); return 0 }).Run(t.Context()); err != nil || !strings.Contains(trace, "watching.df:49") {
		t.Errorf("got %v, and:\n%s", err, trace)
	}
}

func TestACPUProfileNamesTheLine(t *testing.T) {
	spin := func(int) int {
		for start := time.Now(); time.Since(start) < 50*time.Millisecond; {
		}
		return 0
	}
	// A busy machine may give the loop no sample, so it goes on until it has one.
	for range 200 {
		var recorded bytes.Buffer
		if err := pprof.StartCPUProfile(&recorded); err != nil {
			t.Skip("the test itself is being profiled:", err)
		}
		ran := Rounds([]int{1}, spin).Run(t.Context())
		pprof.StopCPUProfile()
		parsed, err := profile.Parse(&recorded)
		if ran != nil || err != nil {
			t.Fatal(ran, err)
		}
		for _, location := range parsed.Location {
			for _, line := range location.Line {
				if strings.HasSuffix(line.Function.Filename, "watching.df") && line.Line == 49 {
					return
				}
			}
		}
	}
	t.Error("no sample is in the line of the map")
}

func TestAProgramLinksOnlyWhatItImports(t *testing.T) {
	heavy := []string{"net/http\n", "prometheus", "monitor/live", "dfgen/planner", "franz-go", "nats-io", "jackc/pgx", "gocloud.dev", "golang.org/grpc"}
	for program, needs := range map[string][]string{
		"examples/wordcount":  nil,
		"connectors/kafka":    {"franz-go"},
		"connectors/nats":     {"nats-io", "net/http\n"},
		"connectors/postgres": {"jackc/pgx"},
		"connectors/blob":     {"gocloud.dev", "net/http\n", "golang.org/grpc"},
		"cluster":             {"golang.org/grpc", "net/http\n"},
	} {
		listed, err := exec.Command("go", "list", "-deps", "../../"+program).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range heavy {
			if linked := bytes.Contains(listed, []byte(path)); linked != slices.Contains(needs, path) {
				t.Errorf("%s links %q: %v", program, path, linked)
			}
		}
	}
}
