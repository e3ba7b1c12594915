// Package kit is the Go side of the random programs: their one record type, and
// the functions, inputs, custom operators and sinks that their text names. No
// result here depends on the order in which records arrive.
package kit

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
)

// Rec is the record of every stream. One type lets all the programs of a batch
// share their instances of the runtime's generic code.
type Rec struct{ A, B int }

// A has few values, so that keys collide. B has more, so that a mistake shows.
const (
	rangeOfA = 5
	rangeOfB = 101
)

// Pack makes a record of any two numbers that are not negative.
func Pack(a, b int) Rec { return Rec{a % rangeOfA, b % rangeOfB} }

// Follow adds a record, and one more in each field, to one that should start as zero.
func (r *Rec) Follow(other Rec) { *r = Pack(r.A+other.A+1, r.B+other.B+1) }

// Code gives a number that no other record has.
func (r Rec) Code() int { return r.B*rangeOfA + r.A }

// Mix changes both fields, differently for each salt.
func Mix(r Rec, salt int) Rec { return Pack(r.A+r.B+salt, 7*r.B+r.A+salt) }

// Mixer is Mix as a function value.
func Mixer(salt int) func(Rec) Rec { return func(r Rec) Rec { return Mix(r, salt) } }

// Swap exchanges the fields, as far as they fit.
func Swap(r Rec) Rec { return Pack(r.B, r.A) }

// Spell gives a string of n letters.
func Spell(n int) string { return strings.Repeat("x", n) }

// Pair makes one record of a join's key and its two sides.
func Pair(key int, left, right Rec) Rec { return Pack(key+right.A, left.Code()+3*right.Code()) }

// Offspring gives up to three records.
func Offspring(r Rec) []Rec { return []Rec{r, Mix(r, 1), r}[:r.B%4] }

// OffspringSeq is Offspring as a sequence.
func OffspringSeq(r Rec) iter.Seq[Rec] { return slices.Values(Offspring(r)) }

// Greatest gives the greater of each field.
func Greatest(x, y Rec) Rec { return Rec{max(x.A, y.A), max(x.B, y.B)} }

// AddTo folds a record into a sum.
func AddTo(sum *int, r Rec) { *sum += r.B }

// AddUnlessOdd is AddTo, but refuses a record whose B is odd.
func AddUnlessOdd(sum *int, r Rec) error {
	if r.B%2 == 1 {
		return errRefused
	}
	AddTo(sum, r)
	return nil
}

// AddSums merges two sums.
func AddSums(sum *int, other int) { *sum += other }

// Set holds values of A. As an accumulator, == cannot compare it and assignment
// does not copy it.
type Set map[int]bool

// Collect folds a record into a set.
func Collect(s *Set, r Rec) { Union(s, Set{r.A: true}) }

// Union merges two sets.
func Union(s *Set, other Set) {
	if *s == nil {
		*s = Set{}
	}
	for a := range other {
		(*s)[a] = true
	}
}

// Code gives a number that no other set has.
func (s Set) Code() (bits int) {
	for a := range s {
		bits |= 1 << a
	}
	return bits
}

// Tallies counts the values of A.
type Tallies map[int]int

// Tally folds a record into tallies.
func Tally(t *Tallies, r Rec) { AddTallies(t, Tallies{r.A: 1}) }

// AddTallies merges two.
func AddTallies(t *Tallies, other Tallies) {
	if *t == nil {
		*t = Tallies{}
	}
	for a, count := range other {
		(*t)[a] += count
	}
}

// Weight grows with each record.
func (t Tallies) Weight() (sum int) {
	for a, count := range t {
		sum += (1 + a) * count
	}
	return sum
}

var errRefused = errors.New("the record is refused")

// Unless gives a value, or an error if refused.
func Unless[T any](refused bool, value T) (T, error) {
	if refused {
		return value, errRefused
	}
	return value, nil
}

// Context saves the programs an import that only some would use.
type Context = context.Context

// Blocking gives its value. An expression that calls it mentions ctx, and so is
// run as one that may block.
func Blocking[T any](_ context.Context, value T) T { return value }
