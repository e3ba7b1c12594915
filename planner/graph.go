package planner

import (
	"fmt"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// scope is the dataflow's body, or a loop.
type scope struct {
	outer *scope
	depth int // the number of time coordinates
}

// shared gives the number of coordinates that survive from one scope into another.
func shared(a, b *scope) int {
	for a != b {
		if a.depth >= b.depth {
			a = a.outer
		} else {
			b = b.outer
		}
	}
	return a.depth
}

// operator is one use of a kind.
type operator struct {
	kind          *kind
	call          *dsl.Call
	quoted        string // kept, since a wide merge is quoted once for each of its streams
	name          string // of its stream, if it ends a named chain
	namedAt       dsl.Pos
	previous      *operator // in its chain
	scope         *scope
	args          []*dsl.Arg // the positional ones that are Go
	options       map[string]*dsl.Arg
	inputs        []*input
	outputs       []*output
	paths         []path
	custom        *custom
	within        *expansion   // the pipeline that it is part of, if any
	expands       *expansion   // the one that it is the entry of
	serial        int          // its place in the source
	chain, head   string       // the name of its chain, and what starts that
	block         *stableBlock // the innermost that it is in, if any
	opens         *stableBlock // the one that it stands for
	crossing      crossing
	before, after []*operator // those that a stable block connects it to
	broken        bool        // a mistake in it has been reported

	// Set when it is typed.
	known   int // how many of its first inputs are typed
	checked bool
	lowering
	setup    steps // runs once a run
	blocks   bool
	timed    bool                // its epochs are instants
	reads    types.Type          // in an input, what "it" is
	function *function           // the one that gives a value for each record, if any
	source   *code.Var           // in an input, its splits
	timeless bool                // it is a sink that never asks for a record's time
	needs    []*operator         // whose setup it uses
	lock     *code.Var           // held while its function blocks, if another operator has that function too
	foldTime *code.Var           // in the function with which an aggregate folds a batch
	stores   func() [2]narrowing // how one that pairs two streams stores them
	keeps    []kept
	keyUsed  bool // something downstream uses the key that it passes on

	// Set when it is placed.
	relay   *node // a queue before it, which ends the loops that feed it
	node    *node
	parcel  *parcel // what its relay is sent, if not whole records
	savedAs string  // in a durable dataflow
	step    int     // in the picture, if it is drawn
}

type input struct {
	op    *operator
	name  string
	index int
	from  *output // nil only after a mistake
	pos   dsl.Pos // where it is connected
	port  int     // in the graph before fusion
}

type output struct {
	op       *operator
	name     string
	scope    *scope
	optional bool       // it need not be read
	record   types.Type // nil until it is known, or if the output does not exist
	key      types.Type // nil if the stream has none
	window   *window    // nil if the stream has none
	keyless  bool       // the graph's shape shows that it has no key, before any type is known
	readers  []*input
	port     int
}

// path is a summary from one of an operator's inputs to one of its outputs.
type path struct {
	from    *input
	to      *output
	advance lattice.Time
}

func (op *operator) pos() dsl.Pos { return op.call.Name.Pos }

// record and key give the types of the first input.
func (op *operator) record() types.Type {
	if len(op.inputs) == 0 {
		return op.reads
	}
	return op.inputs[0].from.record
}

func (op *operator) key() types.Type { return op.inputs[0].from.key }

func (op *operator) output(name string) *output {
	if i := slices.IndexFunc(op.outputs, func(o *output) bool { return o.name == name }); i >= 0 {
		return op.outputs[i]
	}
	return nil
}

// label is the operator's name in tables: its stream's, or its kind and place.
func (op *operator) label() string {
	outer := ""
	if op.within != nil {
		outer = op.within.entry.label() + "/"
	}
	if op.name != "" {
		return outer + op.name
	}
	return fmt.Sprintf("%s%s@%d:%d", outer, op.kind.name, op.pos().Line, op.pos().Column)
}

// subject is the operator's name in messages.
func (op *operator) subject() string {
	if op.name != "" {
		return op.name
	}
	return op.kind.name
}

// hint starts the names of the operator's variables.
func (op *operator) hint() string { return untitle(op.subject()) }

// site starts the operator's errors at run time.
func (op *operator) site() code.Text {
	pos := op.pos()
	return code.Text(fmt.Sprintf("%s:%d:%d: %s", filepath.Base(pos.Filename), pos.Line, pos.Column, op.kind.name))
}

// quote gives the operator as it was written.
func (op *operator) quote() string {
	if op.quoted == "" {
		op.quoted = op.writeQuote()
	}
	return op.quoted
}

func (op *operator) writeQuote() string {
	args := make([]string, len(op.call.Args))
	for i, arg := range op.call.Args {
		if args[i] = arg.Text.Value; arg.Label.Value != "" {
			args[i] = arg.Label.Value + ": " + args[i]
		}
	}
	text := op.kind.name + "(" + abbreviate(strings.Join(args, ", ")) + ")"
	if op.name != "" {
		return op.name + " = " + text
	}
	return text
}

func (in *input) label() string { return in.op.label() + "." + in.name }

func (out *output) label() string { return out.op.label() + "." + out.name }

// subject is the stream's name in messages.
func (out *output) subject() string {
	switch out = out.origin(); {
	case out.op.expands != nil:
		return "in"
	case out.op.name == "":
		return "the output of " + out.op.kind.name
	case out == out.op.outputs[0] && !out.op.kind.custom:
		return out.op.name
	}
	return out.label()
}

// readers gives every input that reads one of the operator's outputs.
func (op *operator) readers() []*input {
	var all []*input
	for _, out := range op.outputs {
		all = append(all, out.readers...)
	}
	return all
}

// order sorts the operators so that only edges that close a cycle point back.
func (p *planning) order() {
	seen := make(map[*operator]bool, len(p.operators))
	var finished []*operator
	var visit func(*operator)
	visit = func(op *operator) {
		if seen[op] {
			return
		}
		seen[op] = true
		for _, reader := range slices.Backward(op.readers()) {
			visit(reader.op)
		}
		for _, next := range slices.Backward(op.after) {
			visit(next)
		}
		finished = append(finished, op)
	}
	for _, op := range slices.Backward(p.operators) {
		if len(op.inputs)+len(op.before) == 0 {
			visit(op)
		}
	}
	for _, op := range p.operators {
		visit(op)
	}
	slices.Reverse(finished)
	// An edge that points back has no limit on its queue. So all that is downstream
	// of a cycle must follow the whole of it, or a fused loop could point back to it.
	knots := map[*operator]int{}
	var flood func(op *operator, knot int)
	flood = func(op *operator, knot int) {
		if _, known := knots[op]; known {
			return
		}
		knots[op] = knot
		for _, in := range op.inputs {
			if in.from != nil {
				flood(in.from.op, knot)
			}
		}
		for _, earlier := range op.before {
			flood(earlier, knot)
		}
	}
	for i, op := range finished {
		flood(op, i)
	}
	slices.SortStableFunc(finished, func(a, b *operator) int { return knots[a] - knots[b] })
	p.operators = finished
}
