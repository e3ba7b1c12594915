// Package inspect tells what a store of checkpoints holds, as "dfgen checkpoints" does.
package inspect

import (
	"context"
	"time"

	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/internal/journal"
)

// Checkpoint describes one checkpoint. A damaged one has no Time, Dataflow or Bytes.
type Checkpoint struct {
	ID        uint64
	Damage    error // why it cannot be restored, or nil if it verifies
	Committed bool  // sinks may have published its output, so no run can go back before it
	Time      time.Time
	Dataflow  string
	Bytes     map[string]int64 // of live keys and values, by operator
}

// List reads and verifies a store's checkpoints, and gives them oldest first. It
// changes nothing and takes no lock, so it works beside a run.
func List(ctx context.Context, store checkpoint.Store) ([]Checkpoint, error) {
	infos, err := journal.List(ctx, store)
	if err != nil {
		return nil, err
	}
	list := make([]Checkpoint, len(infos))
	for i, info := range infos {
		list[i] = Checkpoint(info)
	}
	return list, nil
}
