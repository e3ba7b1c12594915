// Package arguments tests each form that an operator's argument can take. The
// functions here compute the same few things, once in each form.
package arguments

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync/atomic"

	"github.com/dfgen/dfgen/generated_test/internal/fixture"
)

//go:generate go tool dfgen

// Reading is a number that knows its epoch, so that a function can agree with one of now.
type Reading struct{ Epoch, N int }

// Level is never below the reading's epoch, so it can be a delay.
func (r Reading) Level() int { return r.Epoch + r.N%7 }

// Odd reports whether the number is.
func (r Reading) Odd() bool { return r.N%2 == 1 }

// Steps gives the numbers below the level.
func (r Reading) Steps() []int { return fixture.Upto(r.Level()) }

// spoil changes the level, and gives zero.
func (r *Reading) spoil() int { r.N++; return 0 }

func spoil(n *int) bool { *n++; return true }

type leveller interface{ Level() int }

func level(r Reading) int                                     { return r.Level() }
func levelOf[L leveller](l L) int                             { return l.Level() }
func fallibleLevel(r Reading) (int, error)                    { return r.Level(), nil }
func blockingLevel(_ context.Context, r Reading) int          { return r.Level() }
func remoteLevel(ctx context.Context, r Reading) (int, error) { return r.Level(), ctx.Err() }

func remoteLevelOf[L leveller](ctx context.Context, l L) (int, error) { return l.Level(), ctx.Err() }

func sumOfLevels(readings ...Reading) (sum int) {
	for _, r := range readings {
		sum += r.Level()
	}
	return sum
}

type levelFunc func(Reading) int

type scale struct{ modulus int }

func (s scale) level(r Reading) int { return r.Epoch + r.N%s.modulus }

func levelModulo(modulus int) levelFunc { return scale{modulus}.level }

func odd(r Reading) bool                                     { return r.Odd() }
func isOdd[O interface{ Odd() bool }](o O) bool              { return o.Odd() }
func fallibleOdd(r Reading) (bool, error)                    { return r.Odd(), nil }
func blockingOdd(_ context.Context, r Reading) bool          { return r.Odd() }
func remoteOdd(ctx context.Context, r Reading) (bool, error) { return r.Odd(), ctx.Err() }

func steps(r Reading) iter.Seq[int]                             { return slices.Values(r.Steps()) }
func stepsOf[L leveller](l L) []int                             { return fixture.Upto(l.Level()) }
func fallibleSteps(r Reading) (iter.Seq[int], error)            { return steps(r), nil }
func blockingSteps(_ context.Context, r Reading) iter.Seq[int]  { return steps(r) }
func remoteSteps(ctx context.Context, r Reading) ([]int, error) { return r.Steps(), ctx.Err() }

func plus(a, b int) int                                     { return a + b }
func sumOf[N int | float64](a, b N) N                       { return a + b }
func falliblePlus(a, b int) (int, error)                    { return a + b, nil }
func remotePlus(ctx context.Context, a, b int) (int, error) { return a + b, ctx.Err() }

func addTo(sum *int, n int)                          { *sum += n }
func accumulate[N int | float64](sum *N, n N)        { *sum += n }
func fallibleAddTo(sum *int, n int) error            { *sum += n; return nil }
func remoteAddTo(_ context.Context, sum *int, n int) { *sum += n }

var (
	levelVariable = level
	oddVariable   = odd
	stepsVariable = steps
	plusVariable  = plus
	addToVariable = addTo
)

type total int

func (t total) plus(other total) total { return t + other }
func (t *total) add(n int)             { *t += total(n) }
func (t *total) merge(other total)     { *t += other }

// Tally adds up levels, from any goroutine.
type Tally struct{ sum atomic.Int64 }

func (t *Tally) add(r Reading)                                  { t.sum.Add(int64(r.Level())) }
func (t *Tally) fallibleAdd(r Reading) error                    { t.add(r); return nil }
func (t *Tally) remoteAdd(ctx context.Context, r Reading) error { t.add(r); return ctx.Err() }

// entry brings a tally to the functions that take nothing but the record.
type entry struct {
	tally   *Tally
	reading Reading
}

func (e entry) post()                    { e.tally.add(e.reading) }
func post(e entry)                       { e.post() }
func postAny[P interface{ post() }](p P) { p.post() }

var errRound = errors.New("too round a number")

// vet is why the picky functions fail.
func vet(r Reading) error {
	if r.N%5 == 0 {
		return fmt.Errorf("%d: %w", r.N, errRound)
	}
	return nil
}

func pickyLevel(r Reading) (int, error)                          { return r.Level(), vet(r) }
func pickyRemoteLevel(_ context.Context, r Reading) (int, error) { return pickyLevel(r) }
func pickyOdd(r Reading) (bool, error)                           { return r.Odd(), vet(r) }
func pickyLevels(r Reading) ([]int, error)                       { return []int{r.Level()}, vet(r) }

func pickyAddTo(sum *int, r Reading) error {
	if err := vet(r); err != nil {
		return err
	}
	*sum += r.Level()
	return nil
}

func cappedPlus(a, b int) (int, error) {
	if a+b > 50 {
		return -1, errors.New("too much")
	}
	return a + b, nil
}
