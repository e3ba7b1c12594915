package sinks

import (
	"runtime"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
	"github.com/dfgen/dfgen/generated_test/internal/harness"
)

// If a dataflow's function were inlined, its loops would be its caller's closures, into which Go inlines nothing.
func TestLoopsAreNotCopiedIntoTheCaller(t *testing.T) {
	var loop string
	harness.With(t, 1).Run(Failing(numbers{Records: make([]fixture.Timed[int], 1)}, func(int) error {
		caller, _, _, _ := runtime.Caller(1)
		loop = runtime.FuncForPC(caller).Name()
		return nil
	}))
	if !strings.Contains(loop, "/sinks.Failing.func") {
		t.Errorf("the sink was called by %s", loop)
	}
}
