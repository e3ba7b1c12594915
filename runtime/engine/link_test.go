package engine

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dfgen/dfgen/runtime/internal/property"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// A simulation replaces the mesh, and counts on what these tests show of it.

// meshOf connects workers that have trackers for some ports, and no nodes.
func meshOf(workers, ports int) []*Worker {
	r, table := new(Run), &progress.Table{Ports: make([]progress.Port, ports)}
	for i := range workers {
		r.workers = append(r.workers, newWorker(r, i))
		r.workers[i].tracker.Init(table, workers)
	}
	connect(r.workers)
	return r.workers
}

// handOver moves the one count at each of the first ports from an epoch to the next.
func handOver(ports int, epoch uint64) (changes []progress.Change) {
	for at := range progress.Location(ports) {
		changes = append(changes, progress.Change{At: at, Time: lattice.Of(epoch + 1), Delta: 1})
		if epoch > 0 {
			changes = append(changes, progress.Change{At: at, Time: lattice.Of(epoch), Delta: -1})
		}
	}
	return changes
}

// numbered is a parcel that notes its arrival.
type numbered struct {
	n       uint64
	arrived *[]uint64
}

func (p numbered) arrive(*Worker) { *p.arrived = append(*p.arrived, p.n) }

// requireWhole checks that a worker has applied whole hand-overs with no gap, and gives how many.
func requireWhole(t rapid.TB, w *Worker, ports int) uint64 {
	first := slices.Clone(w.tracker.Held(0))
	for at := range progress.Location(ports) {
		if held := w.tracker.Held(at); !slices.Equal(held, first) {
			t.Fatalf("port %d holds %v, and port 0 holds %v", at, held, first)
		}
	}
	if len(first) == 0 {
		return 0
	}
	return first[0].Epoch()
}

func requireInOrder(t rapid.TB, arrived []uint64, sent uint64) {
	for i, n := range arrived {
		if n != uint64(i) {
			t.Fatalf("parcel %d came in place %d", n, i)
		}
	}
	if uint64(len(arrived)) != sent {
		t.Fatalf("%d parcels of %d came", len(arrived), sent)
	}
}

func TestMeshDeliversEverythingInOrder(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		// More workers have smaller rings, and a batch of many ports fits in none.
		ports := rapid.SampledFrom([]int{1, 3, 20, 200}).Draw(t, "ports")
		workers := meshOf(rapid.SampledFrom([]int{2, 9, 40}).Draw(t, "workers"), ports)
		from, to := workers[0], workers[1]
		var parcels, epoch uint64
		var arrived []uint64
		waiting := false
		t.Repeat(map[string]func(*rapid.T){
			"send": func(t *rapid.T) {
				for range rapid.IntRange(1, 150).Draw(t, "parcels") {
					from.net.send(to.index, numbered{parcels, &arrived})
					parcels++
				}
				from.net.flush()
				waiting = true
			},
			"broadcast": func(*rapid.T) {
				from.net.broadcast(handOver(ports, epoch))
				epoch, waiting = epoch+1, true
			},
			"receive": func(t *rapid.T) {
				for to.net.pending() {
					to.net.receive()
				}
				requireInOrder(t, arrived, parcels)
				if got := requireWhole(t, to, ports); got != epoch {
					t.Fatalf("%d change batches of %d came", got, epoch)
				}
				waiting = false
			},
			"": func(t *rapid.T) {
				if to.net.pending() != waiting {
					t.Fatalf("pending = %v", !waiting)
				}
			},
		})
	})
}

func TestMeshKeepsBatchesWholeWhileItIsWritten(t *testing.T) {
	const ports, rounds = 5, 50_000
	workers := meshOf(2, ports)
	from, to := workers[0], workers[1]
	var arrived []uint64
	written := make(chan struct{})
	go func() {
		defer close(written)
		for epoch := range uint64(rounds) {
			from.net.send(to.index, numbered{epoch, &arrived})
			from.net.broadcast(handOver(ports, epoch))
		}
	}()
	var reached uint64
	for last := false; !last; {
		select {
		case <-written:
			last = true
		default:
		}
		to.net.receive()
		before := reached
		if reached = requireWhole(t, to, ports); reached < before {
			t.Fatalf("went back from change batch %d to %d", before, reached)
		}
	}
	if requireInOrder(t, arrived, rounds); reached != rounds {
		t.Errorf("%d change batches of %d came", reached, rounds)
	}
}
