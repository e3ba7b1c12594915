package lattice

import "time"

// The years whose instants can be epochs.
const (
	FirstYear = 1700
	LastYear  = 2200
)

// The start of FirstYear and the end of LastYear, in seconds since 1970.
const (
	FirstSecond = -8_520_336_000
	EndSecond   = 7_289_654_400
)

// UnixZero is the epoch of 1970, halfway up so that earlier instants fit.
const UnixZero = 1 << 63

// EpochOf gives the epoch that stands for an instant, if its year is in range.
func EpochOf(instant time.Time) (uint64, bool) {
	second := instant.Unix()
	return uint64(instant.UnixNano()) + UnixZero, FirstSecond <= second && second < EndSecond
}

// Wall gives the instant that an epoch stands for, in UTC.
func Wall(epoch uint64) time.Time { return time.Unix(0, int64(epoch-UnixZero)).UTC() }
