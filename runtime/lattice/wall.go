package lattice

import "time"

// The years whose instants can be epochs.
const (
	FirstYear = 1700
	LastYear  = 2200
)

// unixZero is the epoch of 1970, halfway up so that earlier instants fit.
const unixZero = 1 << 63

var (
	firstSecond = time.Date(FirstYear, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
	endSecond   = time.Date(LastYear+1, 1, 1, 0, 0, 0, 0, time.UTC).Unix()
)

// EpochOf gives the epoch that stands for an instant, if its year is in range.
func EpochOf(instant time.Time) (uint64, bool) {
	second := instant.Unix()
	return uint64(instant.UnixNano()) + unixZero, firstSecond <= second && second < endSecond
}

// Wall gives the instant that an epoch stands for, in UTC.
func Wall(epoch uint64) time.Time { return time.Unix(0, int64(epoch-unixZero)).UTC() }
