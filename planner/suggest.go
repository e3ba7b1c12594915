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

// offer notes the likely candidate, or else lists them all if they are few.
func offer(d *dsl.Diagnostic, name string, candidates []string) {
	const most = 12
	if !suggest(d, name, candidates) && len(candidates) > 0 && len(candidates) <= most {
		d.Note("it has %s", strings.Join(candidates, ", "))
	}
}

// nearest allows a slip for every three letters, and gives "" if no candidate is that near.
func nearest(name string, candidates []string) string {
	const longest = 64 // the distance is quadratic
	best, least := "", len(name)/3+1
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		if len(name) > longest || len(candidate) > longest || strings.HasPrefix(candidate, "_") {
			continue
		}
		if n := slips(strings.ToLower(name), strings.ToLower(candidate)); n < least {
			best, least = candidate, n
		}
	}
	return best
}

// slips is the edit distance, except that two letters swapped are one slip, and
// an ending added to a word or left off it is at most two.
func slips(a, b string) int {
	const shortestStem = 4
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	distance := levenshtein.ComputeDistance(a, b)
	switch a, b = a[same:], b[same:]; {
	case len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]:
		return 1
	case same >= shortestStem && (a == "" || b == ""):
		return min(distance, 2)
	}
	return distance
}
