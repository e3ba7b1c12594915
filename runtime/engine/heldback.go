package engine

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// survey is one graph in an inspection. It works frontiers out from the table as a
// tracker does, but keeps with each time the hold that it comes from.
type survey struct {
	graph   *Graph
	width   int // the run's number of workers
	workers []*Worker
	owners  []int     // by location, its node
	placed  [][]reach // by location
	fronts  [][]reach // by location, if that has a row
	inside  map[lattice.Time]*Hold
}

// reach is what a hold makes of the time at a location.
type reach struct {
	time lattice.Time
	hold *Hold
	via  *Waypoint
}

// Waypoint is a node that lies on the path from a hold.
type Waypoint struct {
	Node   *NodeSpec
	Before *Waypoint
}

func newSurvey(graph *Graph, width int) *survey {
	ports := len(graph.Table.Ports)
	v := &survey{
		graph: graph, width: width, owners: make([]int, ports),
		placed: make([][]reach, ports), fronts: make([][]reach, ports), inside: map[lattice.Time]*Hold{},
	}
	for i, spec := range graph.Nodes {
		for _, at := range slices.Concat(spec.Inputs, spec.Outputs) {
			v.owners[at] = i
		}
	}
	return v
}

func (v *survey) stamp(h *Hold, at progress.Location, t lattice.Time) *Hold {
	port := &v.graph.Table.Ports[at]
	h.Port, h.Time, h.Depth = port.Name, t, port.Depth
	return h
}

func (v *survey) place(at progress.Location, h *Hold, t lattice.Time) {
	v.placed[at] = with(v.placed[at], reach{time: t, hold: h})
}

// widestFront bounds the work where thousands of epochs are in different rounds of a loop.
const widestFront = 32

// with keeps the minimal times, in lexicographic order, and for each the hold that explains most.
func with(front []reach, r reach) []reach {
	for i, known := range front {
		if known.time == r.time && weightier(known.hold, r.hold) != known.hold {
			front[i] = r
		}
		if known.time.LessEq(r.time) {
			return front
		}
	}
	front = append(slices.DeleteFunc(front, func(known reach) bool { return r.time.LessEq(known.time) }), r)
	slices.SortFunc(front, func(a, b reach) int { return a.time.Compare(b.time) })
	return front[:min(len(front), widestFront)]
}

func (q *inquiry) propagate() {
	outer := q.surveys[0]
	outer.fill()
	for _, v := range q.surveys[1:] {
		// The gate stands for the open sections, and all that has yet to enter.
		host := &outer.graph.Nodes[v.graph.Host]
		for _, r := range slices.Concat(outer.placed[host.Outputs[0]], outer.merged(outer.fronts, host.Inputs)) {
			r.time = r.time.Prefix(host.Depth)
			v.placed[gate] = with(v.placed[gate], r)
		}
		v.fill()
	}
	for _, h := range q.holds {
		q.followState(h)
	}
}

func (v *survey) fill() {
	for _, row := range slices.Concat(v.graph.Table.Rows, v.graph.Unwatched) {
		extend := func(path progress.Path, r reach) {
			var ok bool
			if r.time, ok = (lattice.Summary{Keep: path.Keep, Add: path.Add}).Apply(r.time); ok {
				v.fronts[row.At] = with(v.fronts[row.At], r)
			}
		}
		for _, path := range row.Counts {
			for _, r := range v.placed[path.From] {
				extend(path, r)
			}
		}
		for _, path := range row.Frontiers {
			for _, r := range v.fronts[path.From] {
				r.via = &Waypoint{&v.graph.Nodes[v.owners[path.From]], r.via}
				extend(path, r)
			}
		}
	}
}

func (v *survey) merged(byLocation [][]reach, locations []progress.Location) (front []reach) {
	for _, at := range locations {
		for _, r := range byLocation[at] {
			front = with(front, r)
		}
	}
	return front
}

// awaited gives what can still reach the inputs that a node watches. A custom
// operator's notifications wait for no others.
func (v *survey) awaited(node int) []reach {
	inputs := v.graph.Nodes[node].Inputs
	if len(v.workers) > 0 {
		w := v.workers[0]
		watched := slices.DeleteFunc(slices.Clone(inputs), func(at progress.Location) bool { return !w.tracker.Watches(at, &w.nodes[node].Waiting) })
		if front := v.merged(v.fronts, watched); len(front) > 0 {
			return front
		}
	}
	return v.merged(v.fronts, inputs)
}

// followState gives an operator's unsent output a cause: what the operator waits for.
// In a loop that can lead back to it, so the search has a limit.
func (q *inquiry) followState(h *Hold) {
	for from, limit := h, 16; h.Kind == HeldByState && h.Cause == nil && from.node != nil && limit > 0; limit-- {
		front := q.surveyOf(from.node.Worker).awaited(from.node.index)
		if len(front) == 0 || front[0].hold == h || front[0].hold == from {
			return
		}
		if from = front[0].hold.Root(); from.Kind != HeldByState {
			h.Cause = from
		}
	}
}

func (q *inquiry) statusOf(v *survey) []NodeStatus {
	all := make([]NodeStatus, len(v.graph.Nodes))
	for i := range all {
		s := &all[i]
		s.NodeSpec, s.Workers = &v.graph.Nodes[i], make([]Counts, v.width)
		front, own := v.merged(v.fronts, s.Inputs), v.merged(v.placed, s.Outputs)
		if len(s.Inputs) == 0 {
			front = own
		}
		for _, r := range front {
			s.Frontier = s.Frontier.With(r.time.Prefix(s.Depth))
		}
		if first := append(v.awaited(i), own...); len(first) > 0 {
			s.Hold, s.Via = first[0].hold, first[0].via
		}
	}
	sent := q.sentTo(v)
	for _, w := range v.workers {
		for i, n := range w.nodes {
			q.count(&all[i], n, sent)
		}
	}
	for i := range all {
		if s := &all[i]; q.aside != nil && q.aside.Node == s.NodeSpec {
			s.Hold, s.Via, s.Waiting = q.aside, nil, true
		}
	}
	return all
}

type address struct {
	worker *Worker
	at     progress.Location
}

// sentTo counts records by their senders, since a busy worker takes none off its links.
func (q *inquiry) sentTo(v *survey) map[address]uint64 {
	sent := map[address]uint64{}
	for _, w := range v.workers {
		for _, n := range w.nodes {
			for _, lane := range q.answers[w].of(n).lanes {
				sent[address{w.run.local(lane.worker), lane.to}] += lane.sent
			}
		}
	}
	return sent
}

// count adds one worker's part to a node's status.
func (q *inquiry) count(s *NodeStatus, n *Node, sent map[address]uint64) {
	counts, report := &s.Workers[n.Worker.index], q.answers[n.Worker].of(n)
	counts.Out, counts.State = counts.Out+peek(&n.given), counts.State+uint64(report.state)
	for _, queue := range n.queues {
		g := queue.peek()
		counts.In += g.taken
		counts.Queued += max(g.arrived, sent[address{n.Worker, g.at}], g.taken) - g.taken
	}
	if report.Size > 0 {
		s.Progress = Progress{s.Progress.Done + report.Done, report.Size, report.InBytes}
	}
	cause := q.causes[n]
	if cause != nil && cause.node == n {
		if s.Waiting = true; s.Hold == nil || s.Hold.Node != n.NodeSpec || s.Hold.Kind > cause.Kind {
			s.Hold, s.Via = cause, nil
		}
	}
	for _, c := range report.claims {
		s.Pending = s.Pending || c.Kind == HeldByState
		s.Waiting = s.Waiting || c.Kind == HeldByState || c.Kind == HeldByCall || cause != nil && c.Kind <= HeldByMessage
	}
	s.Waiting = s.Hold != nil && (s.Waiting || report.waiting && q.hosted(n.NodeSpec) == nil)
}
