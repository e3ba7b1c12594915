package watching

import (
	"bytes"
	"os/exec"
	"runtime/debug"
	"runtime/pprof"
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
	listed, err := exec.Command("go", "list", "-deps", "../../examples/wordcount").Output()
	if err != nil || !bytes.Contains(listed, []byte("dfgen/monitor/bar\n")) {
		t.Fatalf("got %v, and:\n%s", err, listed)
	}
	for path := range strings.Lines(string(listed)) {
		for _, heavy := range []string{"net/http", "prometheus", "monitor/live", "monitor/metrics", "dfgen/planner"} {
			if strings.Contains(path, heavy) {
				t.Errorf("wordcount links %s", path)
			}
		}
	}
}
