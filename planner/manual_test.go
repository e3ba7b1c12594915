package planner_test

import (
	"strings"
	"testing"

	"github.com/dfgen/dfgen/planner"
)

func TestManualHasEveryOperatorAndOption(t *testing.T) {
	manual := read(t, "../docs/language.md")
	for name, options := range planner.Options() {
		if !strings.Contains(manual, "`"+name+"(") {
			t.Errorf("the manual lacks the operator %s", name)
		}
		for _, option := range options {
			if !strings.Contains(manual, option+": ") {
				t.Errorf("the manual lacks the option %s of %s", option, name)
			}
		}
	}
}
