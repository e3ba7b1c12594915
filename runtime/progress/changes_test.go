package progress_test

import (
	"maps"
	"testing"

	"pgregory.net/rapid"

	"github.com/dfgen/dfgen/runtime/internal/property"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

type pointstamp struct {
	at   progress.Location
	time lattice.Time
}

// counts is the model of a change batch, and of a tracker's counts.
type counts map[pointstamp]int32

func (c counts) add(p pointstamp, delta int32) {
	if c[p] += delta; c[p] == 0 {
		delete(c, p)
	}
}

var deltas = rapid.SampledFrom([]int32{1, -1, 2, -2, 3})

func TestChangesKeepEachBalance(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var batch progress.Changes
		times := property.SmallTimes(2, rapid.Uint64Range(1, 12).Draw(t, "most"))
		for range 2 {
			want, got := counts{}, counts{}
			for range rapid.SampledFrom([]int{0, 3, 20, 400}).Draw(t, "changes") {
				p := pointstamp{progress.Location(rapid.IntRange(0, 3).Draw(t, "at")), times.Draw(t, "time")}
				delta := deltas.Draw(t, "delta")
				batch.Add(p.at, p.time, delta)
				want.add(p, delta)
			}
			if batch.Empty() && len(want) > 0 {
				t.Fatal("the batch says that it is empty")
			}
			for _, change := range batch.Take() {
				got.add(pointstamp{change.At, change.Time}, change.Delta)
			}
			if !maps.Equal(got, want) || !batch.Empty() {
				t.Fatalf("took %v, want %v; empty afterwards: %v", got, want, batch.Empty())
			}
		}
	})
}

func TestChangesThatCancelTakeNoRoom(t *testing.T) {
	const open = 100 // too many for a change to find its opposite close by
	var batch progress.Changes
	for epoch := range uint64(100_000) {
		batch.Add(0, lattice.Of(epoch+open), 1)
		batch.Add(0, lattice.Of(epoch), -1)
	}
	if size := len(batch.Take()); size > 10*open {
		t.Errorf("the batch has %d changes, for %d on balance", size, 2*open)
	}
}
