package lattice

// Antichain is a set of times of which none is at or before another, in
// lexicographic order, so that equal sets are equal slices. As a frontier, it
// says that only times at or after a member can still appear.
type Antichain []Time

// LessEq reports whether some member is at or before t.
func (a Antichain) LessEq(t Time) bool {
	for i := range a {
		if a[i].LessEq(t) {
			return true
		}
	}
	return false
}

// With adds t, in place, unless a member is at or before it.
func (a Antichain) With(t Time) Antichain {
	if a.LessEq(t) {
		return a
	}
	kept := a[:0]
	for i := range a {
		if !t.LessEq(a[i]) {
			kept = append(kept, a[i])
		}
	}
	kept = append(kept, t)
	for i := len(kept) - 1; i > 0 && t.Before(kept[i-1]); i-- {
		kept[i], kept[i-1] = kept[i-1], t
	}
	return kept
}

// Precedes reports whether the frontier a still allows a time that shares t's
// first scope coordinates and comes before t lexicographically; or, with
// orEqual, t itself. An operator whose state spans a scope waits on this.
func (a Antichain) Precedes(t Time, scope int, orEqual bool) bool {
	rest := t.Suffix(scope)
	for i := range a {
		if !a[i].Prefix(scope).LessEq(t) {
			continue
		}
		if own := a[i].Suffix(scope); own.Before(rest) || orEqual && own == rest {
			return true
		}
	}
	return false
}

// Enters reports whether the frontier a still allows any time that shares t's
// first scope coordinates.
func (a Antichain) Enters(t Time, scope int) bool {
	for i := range a {
		if a[i].Prefix(scope).LessEq(t) {
			return true
		}
	}
	return false
}
