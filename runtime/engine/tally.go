package engine

import (
	"slices"
	"sync/atomic"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// What a run keeps so that it can be inspected. That is a few plain additions a
// batch. All else is worked out when someone asks.

// Tally is a node's share.
type Tally struct {
	// Drawing is, in an input, the time of the split that it last read.
	Drawing *lattice.Time

	given     uint64 // records
	calls     uint64 // that it has awaited, and parts of batches that it has read
	reporters []func(*Report)
	sizes     []*int
}

// Gave counts records that the node hands to its loops.
func (t *Tally) Gave(records int) { t.given += uint64(records) }

// OnReport has a function called when the run is inspected. That can be in the
// middle of a step, wherever the node sends, but never beside one.
func (t *Tally) OnReport(report func(*Report)) { t.reporters = append(t.reporters, report) }

// Keeps adds a count of keys or records to the size of the node's state. The node keeps
// it up to date, so that no inspection has to walk the state.
func (t *Tally) Keeps(size *int) { t.sizes = append(t.sizes, size) }

// Report is what one node on one worker says of itself.
type Report struct {
	// Size is that of the whole input, and Done this worker's part in it.
	Progress
	// Retrial is that of its oldest call, if that has failed.
	Retrial *Retrial
	// Sends says that its calls only send to a channel.
	Sends bool

	claims  []Claim
	lanes   []laneReport
	waiting bool
	advice  error
	state   int
}

// Progress is how much of an input has been read.
type Progress struct {
	Done, Size int64
	InBytes    bool
}

type laneReport struct {
	to     progress.Location
	worker int
	sent   uint64
	full   bool
}

// Claim is a pointstamp that a node is answerable for.
type Claim struct {
	Kind HoldKind
	At   progress.Location
	Time lattice.Time
	Mark uint64 // changes when the holder gets on without leaving that time

	split string
}

// NameSplit says which of an input's several splits is the silent one at a time.
func (r *Report) NameSplit(at lattice.Time, name string) {
	for i := range r.claims {
		if c := &r.claims[i]; c.Kind == HeldBySilence && c.Time == at {
			c.split = name
		}
	}
}

// HoldKind says what holds a frontier back. Of several at one time, the first kind explains most.
type HoldKind int

// Package flow describes these.
const (
	HeldByCode HoldKind = iota
	HeldByCall
	HeldByRollback
	HeldByInput
	HeldByMessage
	HeldBySilence
	HeldByCapability
	HeldByState
)

// Claim adds one, unless another at its location explains as much.
func (r *Report) Claim(c Claim) {
	covers := func(a, b Claim) bool {
		return a.At == b.At && a.Time.LessEq(b.Time) && (a.Time != b.Time || a.Kind <= b.Kind)
	}
	for i := range r.claims {
		if known := &r.claims[i]; covers(*known, c) {
			if known.Time == c.Time {
				known.Mark += c.Mark
			}
			return
		}
	}
	if r.claims = slices.DeleteFunc(r.claims, func(known Claim) bool { return covers(c, known) }); len(r.claims) < 4*widestFront {
		r.claims = append(r.claims, c)
	}
}

// watched is a worker's share.
type watched struct {
	diverted []Diverted // by step of the picture
	guests   []*Worker  // those that it runs
	inLine   bool       // it waits for its turn at the sinks
	prompted atomic.Bool
	answer   atomic.Pointer[answer]
}

// Diverted counts the records that an operator has sent to .late and .failed.
type Diverted struct{ Late, Failed uint64 }

// blockTally is an outermost stable block's share.
type blockTally struct {
	sections, failed   atomic.Uint64
	rollbacks, resumed atomic.Uint64
}

func (b *Stable) tally() *blockTally {
	return &b.run.tallies[slices.Index(b.run.graph.Stable, b.graph)]
}

func (t *blockTally) countSection(failed bool) {
	if t.sections.Add(1); failed {
		t.failed.Add(1)
	}
}

// CountLate counts a record that the operator at a step of the picture has sent to .late.
func (n *Node) CountLate(step int) { n.Worker.divertedAt(step).Late++ }

// CountFailed is CountLate for .failed.
func (n *Node) CountFailed(step int) { n.Worker.divertedAt(step).Failed++ }

func (w *Worker) divertedAt(step int) *Diverted {
	if step >= len(w.diverted) {
		w.diverted = append(w.diverted, make([]Diverted, step+1-len(w.diverted))...)
	}
	return &w.diverted[step]
}
