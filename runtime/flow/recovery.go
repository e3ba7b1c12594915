package flow

import (
	"context"
	"time"

	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/engine"
)

// Stabilize marks an error as transient. A function in a stable block that returns
// it, wrapped or not, has its section rolled back and run again. Anywhere else it
// is an ordinary error. Stabilize gives nil for nil.
func Stabilize(err error) error {
	if err == nil {
		return nil
	}
	return engine.NewTransient(err)
}

// OnRollback registers what undoes an effect outside the dataflow. It is called if
// the work that was given ctx is rolled back, or if the run ends with its section
// open. Compensations run one at a time, newest first, after that work has
// returned and ctx has ended. Outside a stable block OnRollback does nothing.
func OnRollback(ctx context.Context, undo func()) { engine.OnRollback(ctx, undo) }

// Checkpoints has a durable dataflow resume from the newest checkpoint in a
// directory, if there is one. It takes another each time that the interval has
// passed since the last was stored, and one when the run completes or is cancelled.
func Checkpoints(dir string, interval time.Duration) Option {
	return CheckpointsIn(checkpoint.Dir(dir), interval)
}

// CheckpointsIn is [Checkpoints] for any kind of storage.
func CheckpointsIn(store checkpoint.Store, interval time.Duration) Option {
	return Option{func(config *settings) { config.Checkpoints.Store, config.Checkpoints.Interval = store, interval }}
}

// Checkpointed reports whether the run that passed ctx, as to a sink's Open, takes checkpoints.
func Checkpointed(ctx context.Context) bool { return engine.Checkpointed(ctx) }

// RenameState gives what a checkpoint has of an operator that the program no
// longer has to another. The error of a refused restore says what to pass. It does
// nothing once checkpoints have the new name.
func RenameState(from, to string) Option {
	return Option{func(config *settings) {
		if config.Checkpoints.Renamed == nil {
			config.Checkpoints.Renamed = map[string]string{}
		}
		config.Checkpoints.Renamed[from] = to
	}}
}

// DiscardState lets a restore lose what a checkpoint has of an operator that the
// program no longer has. It does nothing to one that is still there.
func DiscardState(name string) Option { return RenameState(name, "") }

// Checkpoint describes one that has been stored.
type Checkpoint struct {
	ID uint64
	// Pause is the time from asking the workers to stop until the last went on.
	Pause time.Duration
	// Bytes is the size of what changed since the one before.
	Bytes int
}

// OnCheckpoint has a function called after each checkpoint is stored and its
// output committed. The next one waits for it to return.
func OnCheckpoint(report func(Checkpoint)) Option {
	return Option{func(config *settings) {
		config.Checkpoints.Observe = func(taken engine.Taken) { report(Checkpoint(taken)) }
	}}
}
