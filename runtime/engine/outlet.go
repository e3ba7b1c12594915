package engine

import "github.com/dfgen/dfgen/runtime/lattice"

// Outlet gathers what a node emits on one output, and hands it to the fused
// loop that reads the output.
type Outlet[T any] struct {
	// Read is that loop. If it is nil, nothing reads the output.
	Read Loop[T]
	// Records are those not yet handed over.
	Records []T
	Size    int

	node   *Node
	at     lattice.Time
	listed bool
	stride stride
}

// Init ties the outlet to its node.
func (o *Outlet[T]) Init(n *Node) { o.node, o.Size = n, BatchSize[T](n.Worker) }

// Begin sets the time of the records that follow.
func (o *Outlet[T]) Begin(at lattice.Time) {
	if !o.listed {
		o.listed = true
		o.node.outlets = append(o.node.outlets, o)
	} else if at != o.at {
		o.Flush()
	}
	o.at = at
}

// Cover is Begin for records that carry their own times: any earlier time will do.
func (o *Outlet[T]) Cover(at lattice.Time) {
	if !o.listed || !o.at.LessEq(at) {
		o.Begin(at)
	}
}

// Push emits a record.
func (o *Outlet[T]) Push(record T) {
	o.Records = append(o.Records, record)
	if len(o.Records) >= o.Size {
		o.Flush()
	}
}

// Flush implements [Buffer].
func (o *Outlet[T]) Flush() {
	if len(o.Records) > 0 && o.Read != nil && !o.node.muted {
		if o.node.Gave(len(o.Records)); o.stride.cuts(len(o.Records)) {
			o.stride.walk(o.node, len(o.Records), o.readPart)
		} else {
			o.Read(o.at, o.Records)
		}
	}
	// A handler that emits without end must not keep the worker to itself.
	o.node.burnt += len(o.Records)
	o.Records = o.Records[:0]
	o.node.Tick()
}

func (o *Outlet[T]) readPart(from, to int) { o.Read(o.at, o.Records[from:to:to]) }

// Commit implements [Buffer].
func (o *Outlet[T]) Commit() {
	o.Flush()
	o.listed = false
}

// Discard implements [Buffer].
func (o *Outlet[T]) Discard() { o.Records, o.listed = o.Records[:0], false }
