package main

import (
	"context"
	"errors"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/runtime/flow"
)

const callers, rounds = 8, 4

// Pass is a custom operator with no state.
type Pass struct{}

// Rows passes on a row's term.
func (*Pass) Rows(_ *flow.Op, r row, terms *flow.Out[uint64]) { terms.Emit(r.term()) }

// Tally is a custom operator that numbers the rows of its key.
type Tally struct{ seen uint64 }

// Rows numbers a row.
func (t *Tally) Rows(_ *flow.Op, r row, terms *flow.Out[uint64]) { terms.Emit(number(&t.seen, r)) }

func number(seen *uint64, r row) uint64 {
	*seen++
	return r.Key * *seen
}

func validate(r row) {
	if r.At < 0 {
		panic("a row is before 1970")
	}
}

var errRare = errors.New("a rare value")

func termUnlessRare(r row) (uint64, error) {
	if r.Value%64 == 0 {
		return 0, errRare
	}
	return r.term(), nil
}

func multiples(r row) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for i := uint64(1); i <= 4 && yield(i*r.term()); i++ {
		}
	}
}

func plainMapFilter(d *data) (sum uint64) {
	for _, r := range d.records {
		validate(r)
		if x := workload.Mix(r.term()); x&15 != 0 {
			sum += x
		}
	}
	return sum
}

func plainBranches(d *data) (sum uint64) {
	for _, r := range d.records {
		switch x, err := termUnlessRare(r); {
		case err != nil:
			sum += r.Key
		case x&15 != 0:
			sum += x
		default:
			sum += x * 3
		}
	}
	return sum
}

func plainBlocking(d *data) (sum uint64) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	for _, r := range d.records {
		sum += termUnlessEnded(ctx, r)
	}
	return sum
}

// plainConcurrent is a pool of goroutines. Unlike dfgen's, it does not keep the order.
func plainConcurrent(d *data) uint64 {
	var sum atomic.Uint64
	var pool sync.WaitGroup
	rows := channel(d.records)
	for range callers {
		pool.Go(func() {
			for r := range rows {
				sum.Add(termUnlessEnded(context.Background(), r))
			}
		})
	}
	pool.Wait()
	return sum.Load()
}

func plainFlatSlice(d *data) (sum uint64) {
	for _, r := range d.records {
		sum += total(d.table[r.ID/2:][:4])
	}
	return sum
}

func plainFlatSequence(d *data) (sum uint64) {
	for _, r := range d.records {
		for x := range multiples(r) {
			sum += x
		}
	}
	return sum
}

func plainWideTotal(d *data) (sum uint64) {
	for i := range d.wide {
		sum += d.wide[i].term()
	}
	return sum
}

func plainBroadcast(d *data) (sum uint64) {
	for range d.workers {
		sum += total(d.records)
	}
	return sum
}

func plainDelayed(d *data) uint64 {
	sums := map[uint64]uint64{}
	for _, r := range d.records {
		sums[uint64(r.ID)] += r.term()
	}
	return pairs(sums)
}

func plainLooping(d *data) (sum uint64) {
	for _, r := range d.records {
		x := r.term()
		for range rounds {
			x = workload.Mix(x)
		}
		sum += x
	}
	return sum
}

func plainScan(d *data) (sum uint64) {
	seen := map[uint64]uint64{}
	for _, r := range d.records {
		n := seen[r.Key]
		sum += number(&n, r)
		seen[r.Key] = n
	}
	return sum
}
