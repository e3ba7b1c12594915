package flow

import (
	"cmp"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
)

// stalls tells a run that is stuck from one that is idle, over a series of inspections.
type stalls struct {
	present []stall
	waits   map[*engine.NodeSpec]wait
	logged  map[culprit]time.Time // when each was last seen
}

type stall struct {
	hold   *engine.Hold
	victim *engine.NodeStatus // nil if it holds nothing else back
}

// culprit is the same for all workers and times, so that a slow operator is not logged for each.
type culprit struct {
	kind engine.HoldKind
	node *engine.NodeSpec
}

// wait is a node's time behind one silent input.
type wait struct {
	silence, since time.Time // when the silence began, and the wait
	in, out        uint64
	fed            time.Time // when in last grew
}

// forgiven is after how many times the patience a culprit that has behaved is logged again.
const forgiven = 10

// update reports whether another look is needed, even if no worker stirs.
func (s *stalls) update(seen *engine.Inspection, patience time.Duration) (suspicious bool) {
	s.present = nil
	consider := func(h *engine.Hold, victim *engine.NodeStatus) {
		if seen.At.Sub(h.Root().Since) < patience {
			suspicious = true
			return
		}
		i := slices.IndexFunc(s.present, func(known stall) bool { return culpritOf(known.hold) == culpritOf(h) })
		if i < 0 {
			s.present = append(s.present, stall{h, victim})
		} else if victim != nil && victim.Step > s.present[i].victim.Step { // the nodes in stable blocks are out of order
			s.present[i] = stall{h, victim}
		}
	}
	waits := map[*engine.NodeSpec]wait{}
	// Downstream first, so that each stall names the furthest operator that it holds back.
	for i := range slices.Backward(seen.Nodes) {
		switch n := &seen.Nodes[i]; {
		case n.Hold == nil || n.Passage:
		case isStuck(n.Hold.Root(), patience), n.Hold.Kind == engine.HeldByCapability && n.Waiting:
			consider(n.Hold, n)
		case n.Hold.Kind == engine.HeldBySilence && n.Waiting:
			w := s.waits[n.NodeSpec].after(n, seen.At)
			if waits[n.NodeSpec] = w; w.fed.Sub(w.since) >= patience && !hasCompany(n.Hold, seen.Holds, w.since) {
				consider(n.Hold, n)
			}
		}
	}
	for _, h := range seen.Holds {
		if isStuck(h, patience) {
			consider(h, nil)
		}
	}
	s.waits = waits
	return suspicious || seen.Restoring || slices.ContainsFunc(s.present, func(found stall) bool { return s.isNew(found, seen.At, patience) })
}

// isStuck reports whether a hold is a stall if it lasts, whatever waits for it. A section is not
// while it merely waits out a backoff, or takes long over one attempt.
func isStuck(h *engine.Hold, patience time.Duration) bool {
	return h.Kind <= engine.HeldByCall || h.Retrial != nil && h.Retrial.Last.Sub(h.Retrial.First) >= patience
}

// hasCompany reports whether an input that has lately had records is no further on than a silent one.
// Their time is then just a long one.
func hasCompany(silent *engine.Hold, all []*engine.Hold, since time.Time) bool {
	return slices.ContainsFunc(all, func(h *engine.Hold) bool {
		return (h.Kind == engine.HeldByInput || h.Kind == engine.HeldBySilence) && h.Time.LessEq(silent.Time) && h.Since.After(since)
	})
}

func culpritOf(h *engine.Hold) culprit { return culprit{h.Root().Kind, h.Root().Node} }

func (w wait) after(n *engine.NodeStatus, now time.Time) wait {
	var in, out uint64
	for _, counts := range n.Workers {
		in, out = in+counts.In, out+counts.Out
	}
	// A join keeps no results back, so it is not held up while it finds some.
	if !w.silence.Equal(n.Hold.Since) || !n.Pending && out > w.out {
		return wait{silence: n.Hold.Since, since: now, in: in, out: out, fed: now}
	}
	if in > w.in {
		w.in, w.fed = in, now
	}
	return w
}

func (s *stalls) isNew(found stall, now time.Time, patience time.Duration) bool {
	last, logged := s.logged[culpritOf(found.hold)]
	// One that began before it was last seen is the same stall, however long ago that was.
	return !logged || found.hold.Root().Since.After(last) && now.Sub(last)/forgiven > patience
}

// unlogged gives the present stalls that are new, and counts them as logged.
func (s *stalls) unlogged(now time.Time, patience time.Duration) (news []stall) {
	for _, found := range s.present {
		if s.isNew(found, now, patience) {
			news = append(news, found)
		}
		if s.logged == nil {
			s.logged = map[culprit]time.Time{}
		}
		s.logged[culpritOf(found.hold)] = now
	}
	return news
}

func logStall(logger *slog.Logger, dataflow string, h *Hold) {
	attributes := []any{"dataflow", dataflow, "why", h.Text}
	if stack := cmp.Or(h.Cause, h).Stack; len(stack) > 0 {
		attributes = append(attributes, "stack", strings.Join(stack, " < "))
	}
	cmp.Or(logger, slog.Default()).Warn("dataflow stalled", attributes...)
}
