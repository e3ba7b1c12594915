// Package peers says what a run needs of the network between its processes.
// Package cluster provides that over gRPC.
package peers

import (
	"context"
	"errors"
)

// MaxFrame is the most bytes that a run sends in one frame.
const MaxFrame = 4 << 20

// ErrLost is wrapped by an error which says that a process has died, left or been
// cut off. To join again may then succeed. Any other error ends the run.
var ErrLost = errors.New("lost touch")

// Network is the way to the other processes.
type Network interface {
	// Open takes this process's place, for one run. It does not wait for the others.
	Open(ctx context.Context) (Member, error)
}

// Member is one process's place among the others.
type Member interface {
	// Index gives the process's number, from zero, and Size the number of processes.
	Index() int
	Size() int

	// Join waits until every process is in a call of Join, and connects those calls
	// and no others. It fails in each if they were not all given the same program.
	// It is not called again until the group that it gave is closed.
	Join(ctx context.Context, program string) (Group, error)

	// Close gives the place up, and leaves no goroutine behind.
	Close() error
}

// Group carries frames between the processes, whole and in order, until one is lost.
// For each peer, one Send and one Receive may be in progress at a time.
type Group interface {
	// Send takes a frame over. It may block while the peer is not receiving.
	Send(to int, frame []byte) error

	// Receive waits for a frame, which is good until the next call for that peer. It
	// gives all that a peer sent before closing, and only then fails.
	Receive(from int) ([]byte, error)

	// Close gives what was sent a moment to arrive, and ends the calls in progress.
	Close()
}
