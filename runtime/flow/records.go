package flow

import "time"

// Keyed is an aggregate's result for one key.
type Keyed[K comparable, V any] struct {
	Key   K
	Value V
}

// Joined is a pair of records with the same key.
type Joined[K comparable, L, R any] struct {
	Key   K
	Left  L
	Right R
}

// Failed is a record for which an operator's function gave an error. It appears
// on the operator's .failed output.
type Failed[T any] struct {
	Record T
	Err    error
}

// Windowed is an aggregate's result for one window, and one key if there is a key.
// The window has the instants from Start up to, but not including, End.
type Windowed[K comparable, V any] struct {
	Start, End time.Time
	Key        K
	Value      V
}
