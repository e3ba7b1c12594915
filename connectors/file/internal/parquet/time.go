package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
)

// unitOf gives the unit of time in a field's tag, or zero.
func unitOf(leaf *leaves.Leaf) (unit time.Duration, err error) {
	for _, option := range leaf.Options {
		unit = map[string]time.Duration{"date": day, "seconds": time.Second, "millis": time.Millisecond, "micros": time.Microsecond, "nanos": 1}[option]
		if unit == 0 {
			return 0, fmt.Errorf("the parquet tag of the field %s has the option %q; the options are date, seconds, millis, micros and nanos", leaf.Field, option)
		}
	}
	return unit, nil
}

// The years 0 to 9999, in seconds. Beyond them are such values as DuckDB's infinity.
const firstSecond, lastSecond = -62167219200, 253402300799

// fromTicks stores counts of the column's unit, or for plain integers, of the tag's.
func fromTicks(c *column, to *leaves.Leaf, unit time.Duration) store[int64] {
	isTime := to.Kind == leaves.Time
	switch {
	case isTime && (c.meaning == timestamps || c.meaning == dates), !isTime && c.meaning == clockTimes:
		unit = c.unit
	case c.meaning != signed:
		return nil
	}
	switch {
	case unit == 0:
		return nil
	case !isTime:
		most := math.MaxInt64 / int64(unit)
		return func(at unsafe.Pointer, ticks int64) error {
			if unit > 1 && (ticks < -most || ticks > most) {
				return misfit(ticks, to)
			}
			return assign(at, time.Duration(ticks)*unit)
		}
	case unit == 1:
		return func(at unsafe.Pointer, ticks int64) error { return assign(at, time.Unix(0, ticks).UTC()) }
	case unit == time.Microsecond:
		return func(at unsafe.Pointer, ticks int64) error { return storeTime(at, time.UnixMicro(ticks)) }
	case unit == time.Millisecond:
		return func(at unsafe.Pointer, ticks int64) error { return storeTime(at, time.UnixMilli(ticks)) }
	}
	seconds := int64(unit / time.Second)
	return func(at unsafe.Pointer, ticks int64) error {
		if ticks < firstSecond/seconds || ticks > lastSecond/seconds {
			return outOfYears(ticks)
		}
		return assign(at, time.Unix(ticks*seconds, 0).UTC())
	}
}

func storeTime(at unsafe.Pointer, t time.Time) error {
	if second := t.Unix(); second < firstSecond || second > lastSecond {
		return outOfYears(second)
	}
	return assign(at, t.UTC())
}

func outOfYears(count int64) error {
	return fmt.Errorf("the time, %d from 1970, is outside the years 0 to 9999", count)
}

// storeInt96 reads the nanoseconds of a day, and then its Julian number.
func storeInt96(at unsafe.Pointer, value string) error {
	const unixEpoch = 2440588
	nanos, days := binary.LittleEndian.Uint64([]byte(value[:8])), binary.LittleEndian.Uint32([]byte(value[8:]))
	return storeTime(at, time.Unix((int64(days)-unixEpoch)*int64(day/time.Second), int64(nanos)))
}

// toTicks counts a unit from 1970. It drops what is finer, and of a date, the zone.
func toTicks(t time.Time, unit time.Duration) (ticks int64, fits bool) {
	second := t.Unix()
	switch unit {
	case 1:
		return t.UnixNano(), second > math.MinInt64/int64(time.Second) && second < math.MaxInt64/int64(time.Second)
	case time.Microsecond:
		ticks = t.UnixMicro()
	case time.Millisecond:
		ticks = t.UnixMilli()
	case time.Second:
		ticks = second
	default:
		year, month, date := t.Date()
		ticks = time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Unix() / int64(day/time.Second)
	}
	return ticks, second >= firstSecond && second <= lastSecond
}
