package codec

import (
	"fmt"
	"sync"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/wire"
)

// A zone starts with one of these.
const (
	utcZone = iota
	localZone
	fixedZone
	namedZone
)

func appendTime(buf []byte, t time.Time, inKey bool) ([]byte, error) {
	if zone := t.Location(); inKey && (t != t.Round(0) || zone != time.UTC && zone != time.Local) {
		return buf, fmt.Errorf("a key holds the time %v, which would not be == once restored, because of its zone or its monotonic reading; use its UTC() in the key", t)
	}
	return appendZone(appendCount(appendInt(buf, t.Unix()), t.Nanosecond()), t)
}

func appendZone(buf []byte, t time.Time) ([]byte, error) {
	zone := t.Location()
	switch zone {
	case time.UTC:
		return append(buf, utcZone), nil
	case time.Local:
		return append(buf, localZone), nil
	}
	if start, end := t.ZoneBounds(); start.IsZero() && end.IsZero() {
		name, offset := t.Zone()
		return appendInt(appendText(append(buf, fixedZone), name), int64(offset)), nil
	}
	_, err := loadZone(zone.String()) // better to fail now than when restoring
	return appendText(append(buf, namedZone), zone.String()), err
}

var zones sync.Map // name to *time.Location

func loadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, fmt.Errorf(`a time's zone is saved by name: %w; use the time's UTC(), or import _ "time/tzdata"`, err)
	}
	zones.Store(name, zone)
	return zone, nil
}

func readTime(r *wire.Reader) time.Time {
	seconds, nanoseconds := r.Int(), r.Below(1e9)
	return time.Unix(seconds, int64(nanoseconds)).In(readZone(r))
}

// readZone gives UTC if it fails.
func readZone(r *wire.Reader) *time.Location {
	switch r.Below(namedZone + 1) {
	case localZone:
		return time.Local
	case fixedZone:
		return time.FixedZone(r.Text(), int(r.Int()))
	case namedZone:
		zone, err := loadZone(r.Text())
		if err == nil {
			return zone
		}
		r.Fail(err)
	}
	return time.UTC
}
