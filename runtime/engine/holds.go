package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// Who holds each pointstamp, and why. What those hold back is in heldback.go.

// Hold is a pointstamp or running code, with its holder.
type Hold struct {
	Kind   HoldKind
	Node   *NodeSpec
	Port   string // the name of its location, if it has one
	Worker int    // -1 if that is not known
	Time   lattice.Time
	Depth  int // zero if the time is not known
	Since  time.Time
	Cause  *Hold
	Stack  []Frame
	Advice error

	Retrial   *Retrial
	Block     string // the site of the stable block that is rolling back
	Split     string // the one that is silent, if the input has several
	Method    string // of a call that no step makes
	Elsewhere bool   // another process has it
	Sends     bool   // the call is a send to a channel

	node  *Node // nil with no worker
	aside *aside
	mark  uint64
}

type holdKey struct {
	kind HoldKind
	spec *NodeSpec
	node *Node
	time lattice.Time
	mark uint64
}

func (h *Hold) key() holdKey { return holdKey{h.Kind, h.Node, h.node, h.Time, h.mark} }

// receiver gives an address that is on the stack of the holder's call.
func (h *Hold) receiver() string {
	if h.aside != nil {
		return fmt.Sprintf("%p", h.aside)
	}
	return fmt.Sprintf("%p", h.node)
}

// Root gives the hold's cause, or else itself.
func (h *Hold) Root() *Hold { return cmp.Or(h.Cause, h) }

// weightier gives the hold that explains more. Either may be nil.
func weightier(a, b *Hold) *Hold {
	if a == nil || b != nil && cmp.Or(cmp.Compare(b.Root().Kind, a.Root().Kind), cmp.Compare(b.Kind, a.Kind)) < 0 {
		return b
	}
	return a
}

// inquiry is one inspection's working.
type inquiry struct {
	clustered bool
	serial    uint64
	answers   map[*Worker]*answer // of every worker that is built, even if it has none
	surveys   []*survey           // the outer graph, then each block's
	busy      map[*Worker]*Hold
	causes    map[*Node]*Hold
	aside     *Hold
	holds     []*Hold
}

func newInquiry(r *Run, enrolled []*Worker, serial uint64) *inquiry {
	q := &inquiry{clustered: r.cluster != nil, serial: serial, answers: map[*Worker]*answer{}, busy: map[*Worker]*Hold{}, causes: map[*Node]*Hold{}}
	for _, graph := range append([]*Graph{r.graph}, r.graph.Stable...) {
		q.surveys = append(q.surveys, newSurvey(graph, r.width))
	}
	slices.SortStableFunc(enrolled, func(a, b *Worker) int { return a.index - b.index })
	for _, w := range enrolled {
		v := q.surveyOf(w)
		q.answers[w], v.workers = w.answer.Load(), append(v.workers, w)
	}
	return q
}

func (q *inquiry) surveyOf(w *Worker) *survey {
	return q.surveys[slices.IndexFunc(q.surveys, func(v *survey) bool { return v.graph == w.run.graph })]
}

// fresh gives a worker's answer to this inspection, or nil.
func (q *inquiry) fresh(w *Worker) *answer {
	if a := q.answers[w]; a != nil && a.serial >= q.serial {
		return a
	}
	return nil
}

func (q *inquiry) newHold(kind HoldKind, n *Node) *Hold {
	h := &Hold{Kind: kind, Node: n.NodeSpec, Worker: n.Worker.index, node: n}
	if kind < HeldBySilence {
		h.mark = n.peekMark()
	}
	if report := q.answers[n.Worker].of(n); kind == HeldByCall {
		h.Retrial, h.Sends = report.Retrial, report.Sends
	}
	q.holds = append(q.holds, h)
	return h
}

// working gives a hold for what a node is in the middle of, and puts it at its location.
func (q *inquiry) working(kind HoldKind, n *Node) *Hold {
	h, v := q.newHold(kind, n), q.surveyOf(n.Worker)
	if at, t, seen := n.peekWork(); seen {
		v.place(at, v.stamp(h, at, t), t)
	}
	return h
}

func (q *inquiry) findHolds() {
	outer := q.surveys[0]
	q.findBusy(outer)
	for _, v := range slices.Backward(q.surveys) {
		for _, w := range v.workers {
			for _, n := range w.nodes {
				q.placeClaims(v, n)
			}
		}
	}
	q.placeUnclaimed(outer)
	q.propagate()
}

func (q *inquiry) findBusy(outer *survey) {
	var inLine []*Node
	for _, w := range outer.workers {
		switch n := q.running(w); {
		case n == nil:
		case peek(&w.inLine):
			inLine = append(inLine, n)
		default:
			q.busy[w] = q.working(HeldByCode, n)
			if last := q.answers[w]; last != nil {
				q.busy[w].mark += last.serial
			}
		}
	}
	// Those that wait to call a sink are kept by the one that is in a sink.
	for _, n := range inLine {
		r := n.Worker.run
		q.busy[n.Worker] = q.busy[r.workers[peek(&r.turn.holder)]]
	}
}

// running gives the node whose code keeps a worker from answering, or nil.
func (q *inquiry) running(w *Worker) *Node {
	n := w.peekStep()
	if n == nil || q.fresh(w) != nil {
		return nil
	}
	if inside := q.hosted(n.NodeSpec); inside != nil {
		for _, g := range inside.workers {
			if current := g.peekStep(); g.host == n && current != nil {
				return current
			}
		}
	}
	return n
}

func (q *inquiry) placeClaims(v *survey, n *Node) {
	report, cause := q.fresh(n.Worker).of(n), q.cause(n)
	for _, c := range report.claims {
		if cause != nil && cause.node == n && cause.Kind == HeldByCall && cause.Depth > 0 {
			v.place(c.At, cause, c.Time)
			continue
		}
		h := v.stamp(q.newHold(c.Kind, n), c.At, c.Time)
		if h.mark, h.Advice, h.Split = h.mark+c.Mark, report.advice, c.split; c.Kind == HeldByInput || c.Kind == HeldByMessage || c.Kind == HeldByState {
			h.Cause = cause
		}
		v.place(c.At, h, c.Time)
	}
}

// cause gives what keeps a node from its next step, or nil if nothing does.
func (q *inquiry) cause(n *Node) *Hold {
	cause, known := q.causes[n]
	if known {
		return cause
	}
	q.causes[n] = nil
	w, v := n.Worker, q.surveyOf(n.Worker)
	if w.guest != nil {
		cause = q.busy[w.host.Worker]
	} else {
		cause = q.busy[w]
	}
	if n.away.Load() {
		cause = q.working(HeldByCall, n)
	}
	if inside := q.hosted(n.NodeSpec); inside != nil {
		for _, s := range q.sectionsOf(inside) {
			if within := q.inside(inside, s.at); within != nil {
				cause = weightier(cause, within.Root())
			}
		}
	}
	for _, lane := range q.fresh(w).of(n).lanes {
		to := w.run.local(lane.worker)
		if _, built := q.answers[to]; lane.full && built {
			reader := to.nodes[v.owners[lane.to]]
			further := q.cause(reader)
			if further == nil {
				further = q.newHold(HeldByMessage, reader)
			}
			cause = weightier(cause, further.Root())
		}
	}
	q.causes[n] = cause
	return cause
}
