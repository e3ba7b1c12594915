package planner

import "slices"

// kind is an entry of the operator table.
type kind struct {
	name    string
	usage   string   // how it is written, for messages
	doc     string   // what it does, as sentences that lack only their subject; messages quote it
	inputs  []string // the first is piped; any others are positional streams
	args    int      // positional arguments that are Go
	options []option
	// outputs starts with the one that a chain goes on from, or with "" if a
	// chain ends here. The others need not be read.
	outputs []string
	entry   entry // the rest of what the manual and editors say of it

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

// family is a section of the operator table, and of the manual.
type family struct {
	title, intro string
	kinds        []*kind
}

var (
	families []family
	kinds    = map[string]*kind{} // all but the blocks
)

func init() {
	families = []family{
		{"Inputs and sinks", "", slices.Concat(inputKinds, sinkKinds)},
		{"Record by record", "", recordKinds},
		{"Aggregates", "An aggregate combines the records of one time, and emits when that time is complete. A time with no records " +
			"gives nothing. After `key` it gives one `flow.Keyed[K, R]{Key, Value}` for each key, where `R` is what it would " +
			"otherwise give. After `window` it gives one `flow.Windowed[K, R]{Start, End, Key, Value}` for each window and " +
			"key.", foldKinds},
		{"Selecting, ordering and joining", "Unless an option says otherwise, the records of each time are taken by themselves.", keyedKinds},
		{"In time order", "State is kept for each key from one time to the next. Records are taken in time order, whatever order they " +
			"arrive in; in a loop, that order is lexicographic. Records of one time come in no set order.", orderedKinds},
		{"Time", "", slices.Concat(windowKinds, timeKinds)},
		{"Between workers", "A record stays on the worker that read it until an operator needs it elsewhere. Aggregates, `distinct`, `top`, " +
			"`sort`, `join`, `scan` and `lookup` move records by themselves.", routeKinds},
	}
	for _, f := range families {
		for _, k := range f.kinds {
			kinds[k.name] = k
		}
	}
	families = append(families, family{"Blocks", "", []*kind{stableKind}})
}

var (
	piped    = []string{"in"}
	plain    = []string{"out"}
	fallible = []string{"out", "failed"}
)
