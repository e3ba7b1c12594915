package cell

import (
	"strings"
	"time"
)

// spelling reads a date, with any time and zone after it. One pass takes every
// common order and separator, where time.Parse would need a try for each.
type spelling struct {
	text string
	next int

	year, month, day, hour, minute, second, nanosecond, offset int
	// eitherOrder says that day and month are only the first and second numbers.
	eitherOrder, timed, zoned bool
}

func (s *spelling) on(zone *time.Location) time.Time {
	return time.Date(s.year, time.Month(s.month), s.day, s.hour, s.minute, s.second-s.offset, s.nanosecond, zone)
}

func (s *spelling) exists() bool {
	return s.month >= 1 && s.month <= 12 && s.day >= 1 && s.hour < 24 && s.minute < 60 && s.second < 60 &&
		(s.day <= 28 || time.Date(s.year, time.Month(s.month), s.day, 0, 0, 0, 0, time.UTC).Day() == s.day)
}

func (s *spelling) read() error {
	if !s.date() {
		return errNotTime
	}
	if s.next == len(s.text) {
		return nil
	}
	// A web server's log has a colon here.
	if s.timed = (s.take('T') || s.take(':') || s.gap()) && s.clock(); !s.timed {
		return errNotTime
	}
	return s.zone()
}

func (s *spelling) date() bool {
	first, width := s.number()
	switch width {
	case 8:
		s.year, s.month, s.day = first/10000, first/100%100, first%100
		return true
	case 4:
		s.year = first
		return s.gap() && s.monthNumberOrName() && s.gap() && s.upTo(2, &s.day)
	case 1, 2:
		s.day = first
		if s.skipOrdinal(); !s.gap() {
			return false
		}
		if s.eitherOrder = s.upTo(2, &s.month); !s.eitherOrder && !s.monthName(s.word()) {
			return false
		}
	case 0:
		name := s.word()
		if isWeekday(name) && s.next == len(name) {
			return s.gap() && s.date()
		}
		if !s.monthName(name) || !s.gap() || !s.upTo(2, &s.day) {
			return false
		}
		if s.skipOrdinal(); s.yearAfterTime() {
			return true
		}
	default:
		return false
	}
	return s.gap() && s.exactly(4, &s.year) // a shorter year could be the day, or of another century
}

func (s *spelling) skipOrdinal() {
	switch start := s.next; s.word() {
	case "st", "nd", "rd", "th":
	default:
		s.next = start
	}
}

// yearAfterTime takes the year off the end of what the date command prints: "Mar 25 18:05:00 UTC 2024".
func (s *spelling) yearAfterTime() bool {
	end := strings.LastIndexByte(s.text, ' ')
	year := spelling{text: s.text, next: end + 1}
	if colon := strings.IndexByte(s.text[s.next:], ':'); colon < 0 || colon > len(" 18") || end <= s.next {
		return false
	}
	if !year.exactly(4, &s.year) || year.next < len(s.text) {
		return false
	}
	s.text = s.text[:end]
	return true
}

func (s *spelling) monthNumberOrName() bool { return s.upTo(2, &s.month) || s.monthName(s.word()) }

func (s *spelling) monthName(word string) bool {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			s.month = int(month)
			return true
		}
	}
	return false
}

func isWeekday(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return false
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}

func (s *spelling) clock() bool {
	if end, value := digits(s.text, s.next, 0); end-s.next == len("180500") && s.text[s.next-1] == 'T' {
		s.hour, s.minute, s.second, s.next = int(value/10000), int(value/100%100), int(value%100), end
		return !s.take('.') || s.fraction()
	}
	if !s.upTo(2, &s.hour) || !s.take(':') || !s.exactly(2, &s.minute) {
		return false
	}
	if s.take(':') {
		if !s.exactly(2, &s.second) {
			return false
		}
		if (s.take('.') || s.take(',')) && !s.fraction() {
			return false
		}
	}
	end := s.next
	if !s.take(' ') && strings.HasPrefix(s.text[end:], "\u202f") {
		s.next += len("\u202f")
	}
	half := s.word()
	if len(half) != 2 || half[1]|0x20 != 'm' || half[0]|0x20 != 'a' && half[0]|0x20 != 'p' {
		s.next = end
		return true
	}
	valid := s.hour >= 1 && s.hour <= 12
	if s.hour %= 12; half[0]|0x20 == 'p' {
		s.hour += 12
	}
	return valid
}

func (s *spelling) fraction() bool {
	const places = 9
	start := s.next
	s.next, _ = digits(s.text, start, 0)
	width, value := digits(s.text[start:min(s.next, start+places)], 0, 0)
	s.nanosecond = int(value) * int(powersOfTen[places-width])
	return width > 0
}

func (s *spelling) zone() error {
	s.take(' ')
	name := s.word()
	if s.zoned = name != ""; s.zoned && name != "Z" && name != "z" && name != "UTC" && name != "GMT" {
		return errZoneName
	}
	if west := s.take('-'); west || s.take('+') {
		hours, width := s.number()
		minutes := 0
		if width == 4 {
			hours, minutes = hours/100, hours%100
		} else if width < 1 || width > 2 || s.take(':') && !s.exactly(2, &minutes) {
			return errNotTime
		}
		if hours > 23 || minutes > 59 {
			return errNoSuchTime
		}
		if s.offset, s.zoned = (60*hours+minutes)*60, true; west {
			s.offset = -s.offset
		}
		if s.take(' ') {
			s.word() // a name adds nothing to an offset
		}
	}
	if s.next < len(s.text) {
		return errNotTime
	}
	return nil
}

func (s *spelling) take(b byte) bool {
	found := s.next < len(s.text) && s.text[s.next] == b
	if found {
		s.next++
	}
	return found
}

// gap takes what stands between the parts of a date.
func (s *spelling) gap() bool {
	start := s.next
	if !s.take('-') && !s.take('/') {
		_ = s.take('.') || s.take(',')
		for s.take(' ') {
		}
	}
	return s.next > start
}

func (s *spelling) number() (value, width int) {
	end, read := digits(s.text, s.next, 0)
	width, s.next = end-s.next, end
	return int(read), width
}

func (s *spelling) upTo(most int, into *int) bool {
	end, value := digits(s.text, s.next, 0)
	if end == s.next || end-s.next > most {
		return false
	}
	*into, s.next = int(value), end
	return true
}

func (s *spelling) exactly(want int, into *int) bool {
	value, width := s.number()
	*into = value
	return width == want
}

func (s *spelling) word() string {
	start := s.next
	for s.next < len(s.text) && s.text[s.next]|0x20-'a' < 26 {
		s.next++
	}
	return s.text[start:s.next]
}
