package main

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// Request is a line of an access log.
type Request struct {
	Visitor Visitor
	At      time.Time
	Status  int
	Bytes   int64
}

// Visitor is as near as a log comes to telling people apart.
type Visitor struct{ Address, Agent string }

var errFormat = errors.New("it is not in the combined log format")

// ParseRequest reads nginx's default format, in which no field has a quote of its own:
//
//	ADDRESS - USER [TIME] "REQUEST" STATUS BYTES "REFERER" "AGENT"
func ParseRequest(line string) (r Request, _ error) {
	var err error
	upTo := func(end string) string {
		field, rest, found := strings.Cut(line, end)
		if line = rest; !found {
			err = errFormat
		}
		return field
	}
	r.Visitor.Address = upTo(" ")
	userAndTime := upTo(`] "`) // a user's name may have brackets
	upTo(`" `)
	status, bytes := upTo(" "), upTo(` "`)
	upTo(`" "`)
	if r.Visitor.Agent = upTo(`"`); err != nil {
		return r, err
	}
	var errs [3]error
	r.At, errs[0] = time.Parse("02/Jan/2006:15:04:05 -0700", userAndTime[strings.LastIndexByte(userAndTime, '[')+1:])
	r.Status, errs[1] = strconv.Atoi(status)
	r.Bytes, errs[2] = strconv.ParseInt(bytes, 10, 64)
	return r, errors.Join(errs[:]...)
}

// Tally sums up some requests.
type Tally struct{ Requests, Errors, Bytes int64 }

// Add counts a request. Only the server's own failures are errors.
func (t *Tally) Add(r Request) {
	t.Requests++
	t.Bytes += r.Bytes
	if r.Status >= 500 {
		t.Errors++
	}
}

// Merge counts the requests of another tally.
func (t *Tally) Merge(other Tally) {
	t.Requests += other.Requests
	t.Errors += other.Errors
	t.Bytes += other.Bytes
}
