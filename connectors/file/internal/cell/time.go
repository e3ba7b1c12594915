package cell

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"time"
	"unsafe"
)

var (
	errNotTime     = errors.New("is not a date or time in a common spelling; give its layout with file.TimeLayout")
	errNumericTime = errors.New("is a number, not a date; if it counts from 1970, give its unit with file.UnixTime, or else its layout with file.TimeLayout")
	errNoSuchTime  = errors.New("is not on the calendar or the clock")
	errEitherOrder = errors.New("could have the day or the month first; say which with file.DayFirst() or file.MonthFirst()")
	errWantDay     = errors.New("has the month first where the day is expected; if the file has months first, use file.MonthFirst()")
	errWantMonth   = errors.New("has the day first where the month is expected; if the file has days first, use file.DayFirst()")
	errZoneName    = errors.New("names its zone by an abbreviation, which several share; use file.TimeLayout, with file.TimeZone for the place")
)

func (c *column) instant(text string, into unsafe.Pointer) (err error) {
	t, isISO := c.byISO(text)
	switch {
	case isISO:
	case c.Layout != "":
		t, err = c.byLayout(text)
	case c.Unit != 0 && respell(text, '.', ",") != "":
		t, err = c.byUnit(text)
	default:
		t, err = c.bySpelling(text)
	}
	if err == nil {
		*(*time.Time)(into) = t.In(c.Zone)
	}
	return err
}

func (c *column) byLayout(text string) (time.Time, error) {
	t, err := time.ParseInLocation(c.Layout, text, c.Zone)
	if err != nil {
		return t, fmt.Errorf("does not fit the layout %q", c.Layout)
	}
	// The time package takes an abbreviation that it does not know for UTC.
	name, offset := t.Zone()
	if t.Location() != c.Zone && offset == 0 && name != "" && name != "UTC" && name != "GMT" && !strings.Contains(c.Layout, "07") {
		return t, errZoneName
	}
	return t, nil
}

func (c *column) byUnit(text string) (time.Time, error) {
	const second = int64(time.Second)
	if end, count := digits(text, 0, 0); end == len(text) && end <= exactDigits && c.Unit <= time.Second && second%int64(c.Unit) == 0 {
		perSecond := second / int64(c.Unit)
		return time.Unix(int64(count)/perSecond, int64(count)%perSecond*int64(c.Unit)), nil
	}
	count, err := (&column{Parser: c.Parser, style: Point}).exact(text)
	if err != nil {
		return time.Time{}, err
	}
	nanoseconds := new(big.Int).Mul(count.Num(), big.NewInt(int64(c.Unit)))
	seconds, rest := nanoseconds.Quo(nanoseconds, count.Denom()).DivMod(nanoseconds, big.NewInt(second), new(big.Int))
	if seconds.BitLen() > 60 {
		return time.Time{}, errNoSuchTime
	}
	return time.Unix(seconds.Int64(), rest.Int64()), nil
}

func (c *column) bySpelling(text string) (time.Time, error) {
	s := spelling{text: text}
	if err := s.read(); err != nil {
		if respell(text, '.', ",") != "" {
			err = errNumericTime
		}
		return time.Time{}, err
	}
	if s.eitherOrder && s.day != s.month {
		if err := c.order(&s); err != nil {
			return time.Time{}, err
		}
	}
	if !s.exists() {
		return time.Time{}, errNoSuchTime
	}
	if s.zoned || c.Zone == time.UTC {
		return s.on(time.UTC), nil
	}
	t := s.on(c.Zone)
	if s.timed && !happensOnce(t, s) {
		return t, fmt.Errorf("is skipped or repeated when the clocks of %v change; give file.TimeZone a fixed offset, or write one in the file", c.Zone)
	}
	return t, nil
}

// order swaps the day and the month of a spelling if the column has the month first.
func (c *column) order(s *spelling) error {
	shown := Unsettled
	switch {
	case min(s.day, s.month) > 12 || max(s.day, s.month) > 31 || min(s.day, s.month) < 1:
		return errNoSuchTime
	case s.day > 12:
		shown = DayFirst
	case s.month > 12:
		shown = MonthFirst
	}
	switch err := c.settle(shown); {
	case err != nil:
		return err
	case c.style == Unsettled && !c.Surveying:
		return errEitherOrder
	case c.style == DayFirst && shown == MonthFirst:
		return errWantDay
	case c.style == MonthFirst && shown == DayFirst:
		return errWantMonth
	case c.style == MonthFirst:
		s.day, s.month = s.month, s.day
	}
	return nil
}

func happensOnce(t time.Time, s spelling) bool {
	shows := func(t time.Time) bool {
		hour, minute, _ := t.Clock()
		return hour == s.hour && minute == s.minute
	}
	_, offset := t.Zone()
	for _, near := range [...]time.Duration{-3 * time.Hour, 3 * time.Hour} {
		if _, other := t.Add(near).Zone(); other != offset && shows(t.Add(time.Duration(offset-other)*time.Second)) {
			return false
		}
	}
	return shows(t)
}
