package flow

import "time"

// Hold is a capability, a message or running code that holds an operator back.
type Hold struct {
	Kind HoldKind
	// Operator has it, or is the one that the message is for. It is an index in
	// [Status.Operators], as are the elements of Path.
	Operator int
	// Worker has it. That is -1 for a message between two workers, and for a call that none
	// makes, such as that of Splits, Commit or Close.
	Worker int
	// Time is its time, unless Untimed.
	Time    Time
	Untimed bool
	// For is the least time for which it has not moved.
	For time.Duration
	// Path leads from Operator to the one that is held back, with both. It is empty
	// if all that they share is a worker or a stable block, and in a Cause.
	Path []int
	// Cause, if not nil, is why the holder cannot get on, at its root.
	Cause *Hold
	// Stack has the calls that lead from a .df line to code that has not returned
	// for a second or more, innermost first, each as "function (FILE:LINE)".
	Stack []string
	// Failures counts the failed attempts at a call or a section that is being retried,
	// and Err is the last one's error.
	Failures uint64
	Err      error
	// Text says all this but the stack, in the names and lines of the .df file. Brief
	// also leaves out the operators between the ends of Path.
	Text, Brief string
}

// String gives Text.
func (h *Hold) String() string { return h.Text }

// HoldKind says what a [Hold] is.
type HoldKind string

// The kinds of hold.
const (
	// HeldByCode is code that has not returned to its worker, which can do nothing else meanwhile.
	HeldByCode HoldKind = "code"
	// HeldByCall is a call that may block, such as a write to a sink, and that has not returned.
	HeldByCall HoldKind = "call"
	// HeldByRollback is a stable block that is rolling back, waiting to retry, or failing
	// again and again. Its Operator is the one that failed last.
	HeldByRollback HoldKind = "rollback"
	// HeldByCapability is a capability that a custom operator has not dropped.
	HeldByCapability HoldKind = "capability"
	// HeldBySilence is an input that has no record to give, and has not advanced.
	HeldBySilence HoldKind = "silence"
	// HeldByInput is an input that has more to read at that time.
	HeldByInput HoldKind = "input"
	// HeldByMessage is a batch of records that has not been read.
	HeldByMessage HoldKind = "message"
	// HeldByState is what an operator has yet to emit.
	HeldByState HoldKind = "state"
)
