package kit

import "time"

// Tick is the unit of event time. It is the runtime's smallest, so that records
// often fall on the very edge of a window or a time to live.
const Tick = time.Nanosecond

// Ticks gives a record's event time, in ticks since 1970. The offset keeps every
// window and watermark after that.
func (r Rec) Ticks() int { return 20 + r.B/3 }

// When gives a record's event time as an instant.
func When(r Rec) time.Time { return time.Unix(0, int64(r.Ticks())) }

// Labelled makes one record of an aggregate's key, value and window.
func Labelled(key, value int, start, end time.Time) Rec {
	return Pack(key, value+int(3*start.UnixNano()+7*end.UnixNano()))
}

// Number is a scan that gives 1, 2, 3 and so on, whatever the order of one time's records.
func Number(seen *int, _ Rec) Rec {
	*seen++
	return Pack(*seen, *seen)
}
