package planner

import "strings"

// kind is an entry of the operator table.
type kind struct {
	name    string
	usage   string   // how it is written, for messages
	doc     string   // what it does, as sentences that lack only their subject
	inputs  []string // the first is piped; any others are positional streams
	args    int      // positional arguments that are Go
	options []string
	// outputs starts with the one that a chain goes on from, or with "" if a
	// chain ends here. The others need not be read.
	outputs []string

	optionalArgs bool
	variadic     bool // it reads any number of streams, and is typed by the first that is known
	custom       bool
	irrevocable  bool // what it does cannot be rolled back, so it is outside any stable block that it is written in
	keepsKey     bool // its outputs, but for .failed, have the key that all its inputs have

	// connect, if set, replaces the usual way of giving arguments to slots.
	connect func(*resolver, *operator)
	// expand, if set, inlines a pipeline, and gives the operator that a chain goes on from.
	expand func(*resolver, *operator) *operator
	// summarise, if set, adjusts the paths, which start as every input to every
	// output at the same time.
	summarise func(*planning, *operator)
	// declare, if set, types the outputs that do not depend on the inputs.
	declare func(*planning, *operator) bool
	// check types the outputs from the inputs, and sets the operator's lowering.
	// It reports false after a mistake.
	check func(*planning, *operator) bool
}

// manual tells in a line how an operator is written and what it does.
func (k *kind) manual() string {
	text := k.usage + " " + strings.TrimSuffix(untitle(k.doc), ".")
	if len(k.options) > 0 {
		text += " (options: " + strings.Join(k.options, ", ") + ")"
	}
	return text
}

// lowering is how a typed operator becomes code.
type lowering struct {
	// lower gives what a loop does with a record that reaches one of the inputs.
	lower func(l *loop, in *input, r record) steps
	// place, if set, gives the operator a node and its locations.
	place func(*node)
	// wire then builds the node, and the loops that read its outputs.
	wire func(*node)
	// gathers says that its records first go to worker zero.
	gathers bool
	// pauses says that its loop can rest at each element of a sequence, so it needs a queue of its own.
	pauses bool
	// sink says that ahead: waits for it.
	sink bool
}

var kinds = map[string]*kind{}

func init() {
	for _, family := range [][]*kind{inputKinds, recordKinds, routeKinds, timeKinds, foldKinds, keyedKinds, windowKinds, orderedKinds, sinkKinds} {
		for _, k := range family {
			kinds[k.name] = k
		}
	}
}

var (
	piped    = []string{"in"}
	plain    = []string{"out"}
	fallible = []string{"out", "failed"}
)
