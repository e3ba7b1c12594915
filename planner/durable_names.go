package planner

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/runtime/engine"
)

// What tells a restore whose state is whose, and whether an edit has changed its meaning.

// nameOperators gives each operator that has a node the name that checkpoints know
// it by: its chain's and its kind's. Edits to stateless operators leave it alone.
func (p *planning) nameOperators() {
	var named []*operator
	for _, op := range p.operators {
		if op.expands != nil || (op.node != nil || op.relay != nil) && (op.crossing == 0 || op.crossing == releases) {
			named = append(named, op)
		}
	}
	slices.SortFunc(named, func(a, b *operator) int { return cmp.Compare(a.serial, b.serial) })
	counts := map[string]int{}
	for _, op := range named {
		name := strings.TrimPrefix(op.chain+"."+op.kind.name, ".")
		if op.within != nil {
			name = op.within.entry.savedAs + "/" + name
		}
		op.savedAs = numbered(counts, name)
	}
}

func numbered(counts map[string]int, name string) string {
	if counts[name]++; counts[name] > 1 {
		return fmt.Sprintf("%s#%d", name, counts[name])
	}
	return name
}

func (p *planning) describeState(op *operator, spec *engine.NodeSpec) {
	if op.savedAs == "" {
		return
	}
	spec.Name, spec.Text, spec.Shape = op.savedAs, op.fingerprint(), fmt.Sprintf("depth %d", op.scope.depth)
	if spec.Sides = op.sides(); op.timed {
		spec.Shape += ", event time"
	}
	spec.Copies = op.block == nil && op.holdsCopies(map[*operator]bool{})
	if over := op.options["over"]; over != nil {
		spec.Shape += ", over: " + over.Text.Value
	}
	if op.options["ttl"] != nil {
		spec.Shape += ", ttl:"
	}
	if op.options["merge"] != nil && (op.options["over"] != nil || op.inputs[0].from.window != nil) {
		spec.Shape += ", merge:"
	}
	// Otherwise a join forgets records that have no more partners to come, and so which ones matched.
	if op.kind.name == "join" && op.node != nil && len(op.node.outputs) > 1 {
		spec.Shape += ", .left or .right"
	}
}

// holdsCopies reports whether records can come to an operator from a broadcast, and
// stay on their workers.
func (op *operator) holdsCopies(seen map[*operator]bool) bool {
	switch name := op.kind.name; {
	case name == "broadcast":
		return true
	case seen[op], op.sink, name == "key", name == "exchange", name == "spread":
		return false
	case op.node != nil && !op.kind.custom && op.opens == nil && slices.ContainsFunc(op.node.inputs, op.node.observes):
		return false // its records meet on one worker
	}
	seen[op] = true
	return slices.ContainsFunc(op.timeSources(), func(in *input) bool { return in.from.op.holdsCopies(seen) })
}

// fingerprint tells an operator from others of its name: by its own text, and by what starts its chain.
func (op *operator) fingerprint() string {
	text := op.head + " " + op.written()
	switch {
	case op.crossing != 0:
		text = op.outputs[0].origin().name
	case op.opens != nil && len(op.opens.entries) > 0:
		text = op.opens.entries[0].entryName()
	}
	if op.within != nil {
		text += op.within.entry.fingerprint()
	}
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text)))
}

// sides is as [engine.NodeSpec.Sides].
func (op *operator) sides() string {
	queued := []*operator{op}
	if op.opens != nil {
		queued = op.opens.entries
	}
	passed := statelessAlong(queued, func(at *operator) (next []*operator) {
		for _, in := range at.inputs {
			next = append(next, in.from.op)
		}
		return next
	})
	coming := statelessAlong(queued, func(at *operator) (next []*operator) {
		for _, reader := range at.readers() {
			next = append(next, reader.op)
		}
		return next
	})
	if len(op.inputs) == 0 && op.opens == nil || op.sink || passed+coming == "" {
		return ""
	}
	return passed + "|" + coming
}

// statelessAlong lists the operators that change or drop records, in one direction, as far as the next with state.
func statelessAlong(from []*operator, neighbours func(*operator) []*operator) string {
	var found []string
	var queue []*operator
	seen := map[*operator]bool{}
	for _, op := range from {
		seen[op], queue = true, append(queue, neighbours(op)...)
	}
	for ; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if seen[at] || at.node != nil && (at.kind.custom || slices.ContainsFunc(at.node.inputs, at.node.observes)) {
			continue
		}
		seen[at], queue = true, append(queue, neighbours(at)...)
		if slices.Contains([]string{"map", "flatmap", "filter", "delay"}, at.kind.name) {
			found = append(found, fmt.Sprintf("%s:%.2x", at.kind.name, sha256.Sum256([]byte(at.written()))))
		}
	}
	slices.Sort(found)
	return strings.Join(found, " ")
}

func (n *node) observes(at int) bool { return n.locations[at].observed }
