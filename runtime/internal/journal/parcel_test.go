package journal_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/runtime/internal/journal"
)

// The values are large enough that a table runs over several of a delta's pieces.
func TestASnapshotIsTheSameOnceItHasBeenPacked(t *testing.T) {
	for seed := range uint64(4) {
		store, m := newMemory(), newModel()
		j, _ := open(t, store)
		check(j.Write(t.Context(), 1, manifest(1), m.change(rand.New(rand.NewPCG(seed, 0)), 200, 1<<(6*seed))))
		check(j.Close())
		snapshot := must(restore(t, store))
		unpacked := must(journal.UnpackSnapshot(snapshot.ID, slices.Concat(snapshot.Pack()...)))
		if len(snapshot.Tables) == 0 || !reflect.DeepEqual(unpacked, snapshot) {
			t.Errorf("seed %d: it has changed, or has no table", seed)
		}
	}
}
