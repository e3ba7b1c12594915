package kit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Sighting is a record that a sink or an inspect saw.
type Sighting struct {
	Site        int // the number that the program's text gives the operator
	Coordinates int
	Event
}

// Compare orders sightings by site, then time, then record.
func (s Sighting) Compare(other Sighting) int {
	return cmp.Or(s.Site-other.Site, slices.Compare(s.At[:], other.At[:]), s.Rec.Code()-other.Rec.Code())
}

// String gives "site 2 at [0 3]: {1 17}".
func (s Sighting) String() string {
	return fmt.Sprintf("site %d at %v: %v", s.Site, s.At[:s.Coordinates], s.Rec)
}

// Log collects what one run's sinks and inspects see, and decides its faults.
type Log struct {
	mutex sync.Mutex
	seen  []Sighting
	injector
	stopper
	prepared    map[int]map[string][]Sighting // by the site of each [Ledger]
	opened      map[int]*Ledger               // likewise
	given       map[uintptr]bool              // by the place of each call of [Once]
	complaints  []error
	compensated int
	stops       int
}

func newLog(seed uint64) *Log {
	return &Log{injector: newInjector(seed), prepared: map[int]map[string][]Sighting{}, opened: map[int]*Ledger{}, given: map[uintptr]bool{}}
}

func sighting(site int, t flow.Time, r Rec) Sighting {
	return Sighting{site, t.Len(), Event{StampOf(t), r}}
}

// Put notes a record.
func (l *Log) Put(site int, t flow.Time, r Rec) {
	l.pulse()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.seen = append(l.seen, sighting(site, t, r))
}

// PutUnless is Put, but gives an error instead if refused.
func (l *Log) PutUnless(refused bool, site int, t flow.Time, r Rec) error {
	if refused {
		return errRefused
	}
	l.Put(site, t, r)
	return nil
}

// Func gives Put as a sink function.
func (l *Log) Func(site int) func(flow.Time, Rec) {
	return func(t flow.Time, r Rec) { l.Put(site, t, r) }
}

// BlockingFunc gives Put as a sink function that may block.
func (l *Log) BlockingFunc(site int) func(context.Context, flow.Time, Rec) {
	return func(_ context.Context, t flow.Time, r Rec) { l.Put(site, t, r) }
}

// Writer gives a sink that takes batches.
func (l *Log) Writer(site int) *Writer { return &Writer{l, site, map[flow.Time][]Rec{}, nil} }

// Writer logs a time's records only when it is told that the time is done.
type Writer struct {
	log     *Log
	site    int
	pending map[flow.Time][]Rec
	done    []flow.Time
}

// Write refuses records at or before a time that is done.
func (w *Writer) Write(_ context.Context, t flow.Time, records []Rec) error {
	if i := slices.IndexFunc(w.done, t.LessEq); i >= 0 {
		return fmt.Errorf("records came at %v after Done(%v)", t, w.done[i])
	}
	w.pending[t] = append(w.pending[t], records...)
	return nil
}

// Done logs a time's records.
func (w *Writer) Done(t flow.Time) error {
	if len(w.pending[t]) == 0 {
		return errors.New("there was a Done with no records, at " + t.String())
	}
	for _, r := range w.pending[t] {
		w.log.Put(w.site, t, r)
	}
	delete(w.pending, t)
	w.done = append(w.done, t)
	return nil
}
