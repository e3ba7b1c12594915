package main

import (
	"log"
	"time"
)

// Report prints what [Watch] finds. Its sinks run at once, which a Logger allows.
type Report struct{ results, warnings *log.Logger }

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Visit prints one visitor's run of requests.
func (r *Report) Visit(v Visitor, first, last time.Time, t Tally) {
	r.results.Printf("visit %s %s requests=%d errors=%d bytes=%d %s %q", stamp(first), stamp(last), t.Requests, t.Errors, t.Bytes, v.Address, v.Agent)
}

// Alert prints a span of time with too many errors.
func (r *Report) Alert(start, end time.Time, t Tally) {
	r.results.Printf("ALERT %s %s requests=%d errors=%d", stamp(start), stamp(end), t.Requests, t.Errors)
}

// Unreadable warns of a line that is not counted.
func (r *Report) Unreadable(line string, err error) {
	r.warnings.Printf("skipped %.200q: %v", line, err)
}

// Late warns of a request that came after its time was reported on.
func (r *Report) Late(request Request) {
	r.warnings.Printf("skipped a late request from %s at %s; raise -lateness", request.Visitor.Address, stamp(request.At))
}
