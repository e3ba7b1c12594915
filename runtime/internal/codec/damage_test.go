package codec_test

import (
	"bytes"
	"container/list"
	"encoding/binary"
	"errors"
	"math/big"
	"net/netip"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/codec"
)

type everything struct {
	Numbers numbers
	Graph   graph
	List    list.List
	Times   map[netip.Addr]time.Time
	Err     error
	Large   big.Int
	Nothing []struct{}
	Nested  nested
}

func sample() []byte {
	e := &everything{Err: errors.New("e"), Nothing: make([]struct{}, 2), Nested: nested{{}, {nil}}}
	e.List.PushBack("a")
	e.Large.SetInt64(-300)
	e.Times = map[netip.Addr]time.Time{netip.IPv6Loopback(): time.Unix(1, 1).In(time.FixedZone("Z", 1))}
	own, pool := &e.Graph.Own, make([]vertex, 2)
	table := map[int]*vertex{1: own}
	*own = vertex{Next: &pool[1], Cell: &pool[0].N, View: own.Cells[1:], Row: &pool[1].Cells, Peers: pool, Table: table}
	pool[0].Table = table
	return must(must(codec.For[everything]()).Append(nil, e))
}

// survives uses all of whatever was decoded, so that a stray pointer shows.
func survives(t *testing.T, decoder *codec.Decoder[everything], data []byte) bool {
	var decoded, copied everything
	if _, err := decoder.Decode(data, &decoded, nil); err != nil {
		return false
	}
	if err := must(codec.For[everything]()).Copy(&copied, &decoded); err != nil {
		t.Errorf("%x: %v", data, err)
	}
	if err := convert(&copied, &decoded); err != nil {
		t.Errorf("%x: %v", data, err)
	}
	return true
}

func decoderOf[T any]() *codec.Decoder[T] {
	c := must(codec.For[T]())
	return must(c.Decoder(c.Schema()))
}

func TestDamagedValues(t *testing.T) {
	data, decoder := sample(), decoderOf[everything]()
	if !survives(t, decoder, data) {
		t.Fatal("the sample does not decode")
	}
	var group sync.WaitGroup // one decoder serves them all
	for i := range data {
		group.Go(func() {
			if survives(t, decoder, data[:i]) {
				t.Errorf("the first %d bytes of %d decode", i, len(data))
			}
			damaged := bytes.Clone(data)
			for _, damaged[i] = range []byte{0, 1, 2, 3, 4, 9, 0x7F, 0xFF} {
				survives(t, decoder, damaged)
			}
		})
	}
	group.Wait()
}

func TestFalseLengthsAllocateLittle(t *testing.T) {
	var data []byte
	for range 10_000 { // each slice claims nearly all the bytes
		data = binary.AppendUvarint(data, 9_000)
	}
	slices, maps := decoderOf[nested](), decoderOf[map[int][1000]int]()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := slices.Decode(data, new(nested), nil)
	wantError(t, err, "damaged")
	_, err = maps.Decode(data, new(map[int][1000]int), nil)
	wantError(t, err, "damaged")
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 50*uint64(len(data)) {
		t.Errorf("%d bytes allocated %d", len(data), after.TotalAlloc-before.TotalAlloc)
	}
	_, err = decoderOf[int8]().Decode(encode(128), new(int8), nil)
	wantError(t, err, "does not fit in int8")
}

func FuzzDecode(f *testing.F) {
	c := must(codec.For[everything]())
	f.Add([]byte(nil), sample())
	f.Add(c.Schema(), sample())
	f.Add([]byte(`[]`), []byte{0})
	f.Add([]byte(`[{"kind":"struct","fields":[{"name":"Nested","type":-1}]}]`), []byte{0})
	own := decoderOf[everything]()
	f.Fuzz(func(t *testing.T, schema, data []byte) {
		decoder, err := c.Decoder(schema)
		if err != nil {
			decoder = own
		}
		survives(t, decoder, data)
	})
}
