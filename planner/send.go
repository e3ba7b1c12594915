package planner

import (
	"go/types"

	"github.com/dfgen/dfgen/planner/code"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// route is how a record picks its worker.
type route struct {
	lane  string // the sender's method that gives the lane, or "" for all of them
	by    code.Expr
	about string
}

var (
	local   = route{lane: "Local", about: "on the same worker"}
	leading = route{lane: "Leading", about: "on the same worker"} // if that is in process 0
	toFirst = route{lane: "First", about: "to worker 0"}
	toAll   = route{about: "to every worker"}
	inTurn  = route{lane: "InTurn", about: "to each worker in turn"}
)

func toOwner(hash code.Expr) route { return route{"Owner", hash, "by key"} }

func modulo(n code.Expr) route { return route{"Modulo", n, "by value"} }

// progressOnly is how a loop reaches a node that takes no records.
const progressOnly = "progress only"

// exchange is where a loop ends, for explain.
type exchange struct {
	to    int // a location
	about string
}

// senderKey makes the branches of a loop share a sender, which keeps their records in order.
type senderKey struct {
	to     int
	moment *moment
	kind   string
}

// reach records that the loop leads to a node's input.
func (l *loop) reach(to int, r record, about string) {
	l.node.graph.addArc(l.from, to, r.summary)
	l.exchanges = append(l.exchanges, exchange{to, about})
}

// connection gives the variable for the loop's connection of some kind to a
// node's input, and reports whether it is yet to be made.
func (l *loop) connection(to *node, input int, r record, kind, about string) (*code.Var, bool) {
	key := senderKey{to.inputs[input], r.moment, kind}
	if l.senders[key] != nil {
		return l.senders[key], false
	}
	l.reach(key.to, r, about)
	name := "to" + title(to.op.subject())
	if to == to.op.node && len(to.op.inputs) > 1 {
		name += title(to.op.inputs[input].name)
	}
	l.senders[key] = variable(name)
	return l.senders[key], true
}

// sender gives the loop's sender for records like r to a node's queue.
func (l *loop) sender(to *node, input int, element types.Type, via route, r record) *code.Var {
	sender, isNew := l.connection(to, input, r, "sender", via.about)
	if isNew {
		if l.isSaved(to.op) || to == to.op.node {
			to.op.keeps = append(to.op.keeps, kept{typ: element, what: "the records"})
		}
		begin := do(sender, "Begin", r.at)
		if r.perRecord {
			begin = do(sender, "Cover", l.at)
		}
		l.wiring = append(l.wiring, bind(call(l.runtime.engine.name("NewSender", element), l.node.handle, number(to.inputs[input])), sender))
		l.before = append(l.before, begin)
	}
	return sender
}

// send gives the step that sends a value, at a record's time, to a node's queue.
func (l *loop) send(to *node, input int, element types.Type, via route, r record, value code.Expr) code.Step {
	sender := l.sender(to, input, element, via, r)
	if to.op.timeless && r.summary == advancing(lattice.Time{}) {
		r.moment = &moment{at: l.at} // the batch's time will do
	}
	return push(sender, to, via, r, value)
}

func push(sender code.Expr, to *node, via route, r record, value code.Expr) code.Step {
	if lane := laneFor(sender, to, via, r); lane != nil {
		return do(lane, "Push", value)
	}
	return do(via.from(sender), "PushAt", r.at, value)
}

// laneFor gives the lane for a record, told its epoch, or nil if its time needs PushAt.
func laneFor(sender code.Expr, to *node, via route, r record) code.Expr {
	switch {
	case !r.perRecord:
		return via.from(sender)
	case via.lane != "" && to.op.scope.depth == 1:
		return method(via.from(sender), "At", method(r.at, "Epoch"))
	}
	return nil
}

func (via route) from(sender code.Expr) code.Expr {
	switch {
	case via.by != nil:
		return method(sender, via.lane, via.by)
	case via.lane != "":
		return method(sender, via.lane)
	}
	return sender
}

// pushEntry is push for a keyed.Entry. A wide one is built in its batch.
func pushEntry(sender code.Expr, to *node, element types.Type, h hashing, r record, value code.Expr) steps {
	via := laneFor(sender, to, h.via, r)
	if via == nil || r.key == nil || !isWide(element) {
		return steps{push(sender, to, h.via, r, h.entry)}
	}
	lane, entry := variable("lane"), variable("entry")
	return steps{
		bind(via, lane), bind(method(lane, "Next"), entry),
		assign(h.hash, field(entry, "Hash")), assign(h.key, field(entry, "Key")), assign(value, field(entry, "Value")),
		do(lane, "Filled"),
	}
}

// hasManyTimes reports whether a node is likely to emit few records at each of
// its times. They are then sent with times of their own, or batches would be as small.
func hasManyTimes(op *operator) bool {
	return op.timed && op.scope.depth == 1 && len(op.inputs) > 0 && op.inputs[0].from.window == nil
}
