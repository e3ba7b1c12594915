package ops

import (
	"fmt"
	"math"
	"time"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// NoEpoch stands for an instant whose year is out of range.
const NoEpoch = 0

// Epoch gives the epoch of an instant, or [NoEpoch]. It takes a time.Time in parts, so that it inlines.
func Epoch(unixSecond int64, nanosecond int) uint64 {
	if unixSecond < lattice.FirstSecond || unixSecond >= lattice.EndSecond {
		return NoEpoch
	}
	return uint64(unixSecond)*1e9 + uint64(nanosecond) + lattice.UnixZero
}

// Unit is what an integer instant counts, since 1970 UTC.
type Unit struct {
	length      time.Duration
	least, most int64
}

// NewUnit takes a positive duration.
func NewUnit(length time.Duration) *Unit {
	return &Unit{length, lattice.FirstSecond * 1e9 / int64(length), (lattice.EndSecond*1e9 - 1) / int64(length)}
}

// Epoch gives the epoch of an instant, or [NoEpoch].
func (u *Unit) Epoch(count int64) uint64 {
	if count < u.least || count > u.most {
		return NoEpoch
	}
	return uint64(count)*uint64(u.length) + lattice.UnixZero
}

// Signed keeps a huge unsigned count out of range.
func Signed(count uint64) int64 { return int64(min(count, math.MaxInt64)) }

// OutOfRange is the error for an instant that has no epoch.
func OutOfRange(instant time.Time) error { return outOfRange(instant.String()) }

// OutOfRange is the error for a count that has no epoch.
func (u *Unit) OutOfRange(count int64) error {
	return fmt.Errorf("%w; is unit: right?", outOfRange(fmt.Sprintf("%d times %v since 1970", count, u.length)))
}

func outOfRange(instant string) error {
	return fmt.Errorf("%s is outside the years %d to %d", instant, lattice.FirstYear, lattice.LastYear)
}
