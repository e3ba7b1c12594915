package flow

import (
	"time"

	"github.com/dfgen/dfgen/picture"
)

// Status is a dataflow's state at one moment. Counts are since the run began, so
// a rate is the difference between two. Workers do not stop for it, and while
// they run its figures may be a few batches apart.
type Status struct {
	Dataflow string // its name, or "" if no run has begun
	Started  time.Time
	Elapsed  time.Duration // until now, or until the run ended
	Finished bool
	Err      error // why a finished run failed, if it did
	// Joining says that the run waits for its other processes, at the start or after
	// a loss. Meanwhile it has no workers, figures, frontiers or holds.
	Joining bool

	// Picture has the operators, fused chains, loops, stable blocks and exchanges.
	// All runs of the dataflow share it, so it must not be changed.
	Picture *picture.Graph
	// Operators has one for each of the picture's steps, chain by chain.
	Operators []OperatorStatus
	Workers   []WorkerStatus
	Blocks    []BlockStatus // the outermost stable blocks

	Checkpoints    uint64     // how many this run has stored
	LastCheckpoint Checkpoint // zero before the first
	CheckpointedAt time.Time  // when that was stored

	// Stall, if not nil, has kept the run waiting for longer than it should. See [Stalls].
	Stall *Hold
}

// OperatorStatus is the state of one operator.
type OperatorStatus struct {
	// Site is "FILE:LINE:COL: operator", as in errors and in the picture.
	Site string
	// ID is unique in the dataflow. It is Site, then " #2" and so on in a pipeline's later uses.
	ID     string
	Stream string // the name of its output, if that has one
	Role   picture.Role
	// Fused says that it runs inside the loop of an operator before it. Records pass
	// it uncounted, so it has only Late and Failed, and no Frontier or Hold.
	Fused bool
	// EventTime says that its epochs are instants. See [Time.Wall].
	EventTime bool

	Figures           // over all workers
	Workers []Figures // by worker

	// Frontier has the earliest times that can still reach it or, in an input, that
	// it can still give, up to 32. It is empty once there are none.
	Frontier []Time
	// Progress is that of an input of known size. Otherwise it is zero.
	Progress Progress
	// Waiting says that it has work which it cannot finish yet.
	Waiting bool
	// Hold is what keeps it from getting further, or nil if it is done.
	Hold *Hold
}

// Figures are an operator's counts.
type Figures struct {
	// In counts the records that it has taken from its queues. An aggregate's are
	// often partial results, each of which stands for many.
	In uint64
	// Out counts those that an input or a stateful operator has given.
	Out uint64
	// Queued counts those that were sent to it and are not yet taken.
	Queued uint64
	// State counts the keys and records that it keeps now.
	State uint64
	// Late and Failed count those that it has sent to .late and .failed.
	Late, Failed uint64
}

// Progress is how much of an input has been read.
type Progress struct {
	Done, Total int64
	Unit        Unit
}

// Unit is what an input's size is measured in.
type Unit string

// A slice is measured in records, and a file in bytes.
const (
	Records Unit = "records"
	Bytes   Unit = "bytes"
)

// WorkerStatus is the state of one worker.
type WorkerStatus struct {
	// Busy, if not nil, is the code that has kept the worker from answering. The
	// worker's State and Progress are then those of its last answer, as are the
	// frontiers if no worker answers.
	Busy *Hold
}

// BlockStatus is the state of an outermost stable block, with those inside it.
type BlockStatus struct {
	Site, ID  string // as for an operator
	Group     int    // an index in the picture's Groups
	Sections  uint64 // how many have closed
	Rollbacks uint64
	Failed    uint64 // sections that ran out of retries
}
