package cell

import "time"

// isoDate is the last date that a column had. Most files have runs of one date.
type isoDate struct {
	text     [len(time.DateOnly)]byte
	midnight int64
	known    bool
}

// byISO is a shortcut for the commonest times: 2006-01-02 15:04:05 in UTC, with or
// without T, Z and a fraction. It declines all others, and all that are wrong.
func (c *column) byISO(text string) (t time.Time, isISO bool) {
	const date, whole = len(time.DateOnly), len(time.DateTime)
	if len(text) < whole || c.Layout != "" || text[4] != '-' || text[date] != 'T' && text[date] != ' ' || text[13] != ':' || text[16] != ':' {
		return t, false
	}
	if !c.last.known || text[:date] != string(c.last.text[:]) {
		s := spelling{text: text[:date]}
		if s.read() != nil || s.timed || s.eitherOrder || !s.exists() {
			return t, false
		}
		c.last = isoDate{[date]byte([]byte(s.text)), s.on(time.UTC).Unix(), true}
	}
	hour, minute, second := pair(text[11:]), pair(text[14:]), pair(text[17:])
	rest, nanosecond := text[whole:], 0
	if len(rest) > 1 && rest[0] == '.' {
		s := spelling{text: rest, next: 1}
		if !s.fraction() {
			return t, false
		}
		rest, nanosecond = rest[s.next:], s.nanosecond
	}
	if hour > 23 || minute > 59 || second > 59 || rest != "Z" && rest != "+00:00" && (rest != "" || c.Zone != time.UTC) {
		return t, false
	}
	return time.Unix(c.last.midnight+(60*hour+minute)*60+second, int64(nanosecond)), true
}

// pair reads two digits, and gives more than 99 for anything else.
func pair(text string) int64 {
	tens, ones := text[0]-'0', text[1]-'0'
	if tens > 9 || ones > 9 {
		return 100
	}
	return int64(10*tens + ones)
}
