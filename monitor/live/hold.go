package live

import (
	"cmp"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// noticeable is how long a hold lasts before the page points it out unasked.
const noticeable = 2 * time.Second

// level says how much attention a hold deserves. The page has a name for each.
type level int

const (
	passing level = iota // it has not lasted
	idle                 // an input is silent, and no work waits for it
	working              // a time is taking long, but records move
	stuck                // nothing moves where it should
	stalled              // the run has reported it
)

// hold is a [flow.Hold] with its root cause.
type hold struct {
	Level level  `json:"level"`
	Text  string `json:"text"`
	Path  []int  `json:"path,omitempty"`

	Culprit int           `json:"culprit"`
	Kind    flow.HoldKind `json:"kind"`
	For     float64       `json:"for"`
	Slow    bool          `json:"slow,omitempty"` // it moves, but the hold lasts
	Retried bool          `json:"retried,omitempty"`
	Stack   []string      `json:"stack,omitempty"`
}

func newHold(h *flow.Hold, waiting bool) *hold {
	if h == nil {
		return nil
	}
	root := cmp.Or(h.Cause, h)
	made := &hold{
		Level: stuck, Text: h.Brief, Path: h.Path,
		Culprit: root.Operator, Kind: root.Kind, For: root.For.Seconds(), Stack: root.Stack, Retried: root.Failures > 0,
	}
	switch {
	case max(h.For, root.For) < noticeable:
		made.Level = passing
	case root.For < noticeable:
		made.Level, made.Slow = working, true
	case root.Kind == flow.HeldBySilence && !waiting:
		made.Level = idle
	case root.Kind == flow.HeldByInput || root.Kind == flow.HeldByMessage || root.Kind == flow.HeldByState:
		made.Level = working
	}
	return made
}

// worst gives the hold that someone who opens the page should see first, or nil.
func worst(s *flow.Status) *hold {
	if s.Finished {
		return nil
	}
	if s.Stall != nil {
		h := newHold(s.Stall, true)
		h.Level = stalled
		return h
	}
	var found *hold
	consider := func(h *hold) {
		if h != nil && h.Level != passing && (found == nil || h.compare(found) > 0) {
			found = h
		}
	}
	for i := range s.Operators {
		consider(newHold(s.Operators[i].Hold, s.Operators[i].Waiting))
	}
	for _, w := range s.Workers {
		consider(newHold(w.Busy, true))
	}
	return found
}

// compare puts the older of two causes higher, and of one cause's holds the one that reaches further.
func (h *hold) compare(other *hold) int {
	if h.Culprit == other.Culprit {
		return cmp.Or(cmp.Compare(h.Level, other.Level), cmp.Compare(len(h.Path), len(other.Path)))
	}
	return cmp.Or(cmp.Compare(h.Level, other.Level), cmp.Compare(h.For, other.For))
}
