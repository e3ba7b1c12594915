package planner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/templates"
)

func TestOutputGrowsLinearly(t *testing.T) {
	// links writes n pieces that each lead from stream sK to the next.
	links := func(format string) func(int) string {
		return func(n int) string {
			return "s0 = input(ints)\n" + repeat(n, format) + fmt.Sprintf("s%d | sink(show)", n)
		}
	}
	loaded := preload(t)
	for name, shape := range map[string]func(int) string{
		"maps":     links("s%[2]d = s%[1]d | map(it + 1)\n"),
		"stateful": links("s%[2]d = s%[1]d | sum(it)\n"),
		"diamonds": links("a%[1]d = s%[1]d | filter(it > 0)\ns%[2]d = merge(a%[1]d, a%[1]d.rest)\n"),
		"taps":     links("s%[2]d = s%[1]d | spread()\ns%[2]d | sink(probe)\n"),
		"fan":      func(n int) string { return "s = input(ints)" + strings.Repeat("\ns | sum(it) | discard()", n) },
		"loop": func(n int) string {
			return "s = input(ints)\nloop {\nnext = merge(s, next)" + strings.Repeat("\n| distinct()", n) + "\n| feedback()\n}"
		},
	} {
		size := func(n int) int {
			file, err := loaded.Plan([]byte(dataflow(shape(n))))
			must(t, err)
			output, err := templates.Render(file)
			must(t, err)
			return len(output)
		}
		// The slack is for longer numbers in names and positions.
		if small, large := size(100), size(400); large > small*9/2 {
			t.Errorf("%s: four times the operators take the output from %d bytes to %d", name, small, large)
		}
	}
}
