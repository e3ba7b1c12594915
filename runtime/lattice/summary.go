package lattice

// Summary is the least that a path does to a time: it keeps the first Keep
// coordinates, zeroes those of the loops that it leaves, and then adds Add.
type Summary struct {
	Keep int
	Add  Time
}

// Apply gives the time at the path's end. There is none if a counter overflows.
func (s Summary) Apply(t Time) (Time, bool) { return t.Prefix(s.Keep).Plus(s.Add) }

// Then gives the summary of s followed by next, unless a counter overflows.
func (s Summary) Then(next Summary) (Summary, bool) {
	add, ok := next.Apply(s.Add)
	return Summary{min(s.Keep, next.Keep), add}, ok
}

// LessEq reports whether s never gives a later time than other does.
func (s Summary) LessEq(other Summary) bool { return s.Keep <= other.Keep && s.Add.LessEq(other.Add) }

// Summaries is an antichain of summaries: none is at or before another.
type Summaries []Summary

// Insert adds s unless a member is at or before it, and reports whether it did.
func (set *Summaries) Insert(s Summary) bool {
	for _, member := range *set {
		if member.LessEq(s) {
			return false
		}
	}
	kept := (*set)[:0]
	for _, member := range *set {
		if !s.LessEq(member) {
			kept = append(kept, member)
		}
	}
	kept = append(kept, s)
	*set = kept
	return true
}
