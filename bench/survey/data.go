package main

import (
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"

	"github.com/dfgen/dfgen/bench/internal/workload"
)

// row is the record of nearly every case: each further type is more to compile.
type row struct {
	Key   uint64
	ID    uint32 // The key's number, below the number of keys.
	Value uint32
	At    int64 // In milliseconds. Row i is at i.
}

func (r row) term() uint64 { return r.Key ^ uint64(r.Value) }

func (r row) shelf() workload.Shelf {
	return workload.Shelf{Shop: uint64(r.ID >> 8), Aisle: r.ID >> 3 & 31, Level: uint16(r.ID & 7)}
}

// wideRow has 256 bytes.
type wideRow struct {
	row
	Rest [29]uint64
}

// pair is one key's part of a checksum.
func pair[V uint32 | uint64 | int64](key uint64, value V) uint64 {
	return workload.Mix(key + workload.Mix(uint64(value)))
}

// spread says how rows get their keys.
type spread string

const (
	anyKeys    spread = "" // For cases that have no key.
	fewKeys    spread = "100 keys"
	manyKeys   spread = "many keys" // One for each four rows.
	denseKeys  spread = "many dense keys"
	skewedKeys spread = "skewed keys"
)

// size says how many rows there are, and how many of them make an epoch.
type size struct {
	title       string
	rows, every int
}

var (
	large  = size{"A million records in one epoch", 1_000_000, 1_000_000}
	epochs = size{"One record an epoch", 20_000, 1}
	small  = size{"A thousand records, start-up included", 1_000, 1_000}
)

// data is what both sides of a case are given.
type data struct {
	size
	workers int
	folder  string
	records []row
	table   []row    // A row for three keys in four, at time 0.
	names   []string // By ID.
	wide    []wideRow

	background sync.WaitGroup // Goroutines that are part of the job.
}

func newData(s size, keys spread, workers int, folder string) *data {
	random := rand.New(rand.NewPCG(1, 2))
	count := s.rows / 4
	if keys == fewKeys || keys == anyKeys {
		count = 100
	}
	pick := func() uint64 { return random.Uint64N(uint64(count)) }
	if keys == skewedKeys {
		pick = rand.NewZipf(random, 1.2, 1, uint64(count-1)).Uint64
	}
	newRow := func(id uint64, at int) row {
		key := id
		if keys != denseKeys {
			key = workload.Mix(id)
		}
		return row{key, uint32(id), random.Uint32() >> 8, int64(at)}
	}
	d := &data{size: s, workers: workers, folder: folder}
	for i := range s.rows {
		d.records = append(d.records, newRow(pick(), i))
	}
	for id := range count {
		d.names = append(d.names, "customer-"+strconv.Itoa(id))
		if id%4 != 3 {
			d.table = append(d.table, newRow(uint64(id), 0))
		}
	}
	return d
}

func (d *data) eachEpoch() iter.Seq[[]row] { return slices.Chunk(d.records, d.every) }

func widen(d *data) {
	d.wide = make([]wideRow, len(d.records))
	for i, r := range d.records {
		d.wide[i].row, d.wide[i].Rest[28] = r, uint64(i)
	}
}

func (w *wideRow) term() uint64 { return w.row.term() + w.Rest[28] }
