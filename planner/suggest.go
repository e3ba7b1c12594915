package planner

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/dfgen/dfgen/dsl"
)

// suggest notes the candidate that a name is a likely misspelling of, and
// reports whether there was one.
func suggest(d *dsl.Diagnostic, name string, candidates []string) bool {
	best := nearest(name, candidates)
	if best != "" {
		d.Note("did you mean %s?", best)
	}
	return best != ""
}

func nearest(name string, candidates []string) string {
	const longest = 64 // the distance is quadratic
	best, least := "", max(len(name)/3, min(len(name)/2, 2), 1)+1
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		if len(name) > longest || len(candidate) > longest || strings.HasPrefix(candidate, "_") {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

// offer notes the likely candidate, or else lists them all.
func offer(d *dsl.Diagnostic, name string, candidates []string) {
	if !suggest(d, name, candidates) && len(candidates) > 0 {
		d.Note("it has %s", strings.Join(candidates, ", "))
	}
}
