package journal_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/internal/journal"
)

// unreachable is a store whose server goes away before anything is removed.
type unreachable struct{ checkpoint.Store }

func (unreachable) Remove(ctx context.Context, _ string) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestCloseDoesNotWaitForEverToRemoveFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		j, _, err := journal.Open(t.Context(), unreachable{checkpoint.Dir(t.TempDir())})
		must(t, err)
		for id := uint64(1); id <= 2; id++ {
			must(t, j.Write(t.Context(), id, journal.Manifest{}, nil))
			must(t, j.MarkCommitted(t.Context(), id))
		}
		must(t, j.Close())
	})
}
