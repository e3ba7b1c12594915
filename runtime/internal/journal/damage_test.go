package journal_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/internal/journal"
)

func fileName(id, from uint64) string { return fmt.Sprintf("%012d-%012d.checkpoint", id, from) }

func markName(id uint64) string { return fmt.Sprintf("%012d.committed", id) }

// threeCheckpoints gives a store, and what each checkpoint in it holds.
func threeCheckpoints(t testing.TB, committed uint64) (store *memory, states [4]string) {
	store = newMemory()
	j, _ := open(t, store)
	m, random := newModel(), rand.New(rand.NewPCG(4, 4))
	for id := uint64(1); id <= 3; id++ {
		check(j.Write(t.Context(), id, manifest(id), m.change(random, 6, 4)))
		states[id] = m.String()
	}
	check(errors.Join(j.MarkCommitted(t.Context(), committed), j.Close()))
	return store, states
}

// damagedCopies gives a file cut at each length, with each byte changed, and lengthened.
func damagedCopies(data []byte) (copies [][]byte) {
	for i := range data {
		flipped := bytes.Clone(data)
		flipped[i] ^= 1 << (i % 8)
		copies = append(copies, data[:i], flipped)
	}
	return append(copies, append(bytes.Clone(data), 0), make([]byte, len(data)))
}

func TestDamage(t *testing.T) {
	for committed := range uint64(4) {
		whole, states := threeCheckpoints(t, committed)
		for id := uint64(1); id <= 3; id++ {
			name := fileName(id, id-1)
			for _, data := range append(damagedCopies(whole.files[name]), nil) {
				store := whole.clone()
				if store.files[name] = data; data == nil {
					delete(store.files, name)
				}
				names := store.names()
				snapshot, err := restore(t, store)
				switch {
				case id <= committed:
					wantError(t, err, "damaged", fmt.Sprintf("output up to checkpoint %d is committed", committed), "start afresh")
				case id == 1:
					wantError(t, err, "damaged", "no checkpoint is whole", "start afresh")
				case err != nil || snapshot.ID != id-1 || describe(snapshot) != states[id-1]:
					t.Fatalf("%s as %x: got %v, %v", name, data, snapshot, err)
				}
				if !slices.Equal(names, store.names()) {
					t.Fatalf("opening left only %v", store.names())
				}
			}
		}
	}
}

func TestARunGoesOnAfterFallingBack(t *testing.T) {
	store, _ := threeCheckpoints(t, 1)
	store.files[fileName(3, 2)] = nil
	j, _ := open(t, store)
	check(errors.Join(j.MarkCommitted(t.Context(), 2), j.Write(t.Context(), j.NextID(), manifest(4), nil), j.Close()))
	if want := []string{fileName(1, 0), fileName(2, 1), markName(2), fileName(4, 0)}; !slices.Equal(store.names(), want) {
		t.Errorf("got %v", store.names())
	}
	if snapshot := must(restore(t, store)); snapshot.ID != 4 || len(snapshot.Tables) > 0 {
		t.Errorf("got %+v", snapshot)
	}
}

func TestMisplacedFiles(t *testing.T) {
	store, _ := threeCheckpoints(t, 3)
	other, _ := threeCheckpoints(t, 3)
	other.files[fileName(3, 2)] = store.files[fileName(3, 2)]
	_, err := restore(t, other)
	wantError(t, err, "another run")

	store.files[fileName(3, 2)] = store.files[fileName(2, 1)]
	_, err = restore(t, store)
	wantError(t, err, "was written as "+fileName(2, 1))

	_, err = restore(t, &memory{files: map[string][]byte{markName(3): nil}})
	wantError(t, err, "checkpoint 3 is missing", "committed")
}

func checksummed(data []byte) []byte {
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

func TestANewerVersionIsRefused(t *testing.T) {
	store, _ := threeCheckpoints(t, 0)
	store.files[fileName(4, 0)] = checksummed([]byte("dfgenckp\x02\x00\x00\x00"))
	_, err := restore(t, store)
	wantError(t, err, "format version 2", "newer dfgen")
}

// seal makes a file of what comes between the prefix and the trailer.
func seal(body []byte) []byte {
	data := append(checksummed([]byte("dfgenckp\x01\x00\x00\x00")), body...)
	sum := checksummed(bytes.Clone(data))[len(data):]
	return append(binary.LittleEndian.AppendUint64(data, uint64(len(data))), sum...)
}

// These were worked out from docs/checkpoint-format.md. Old checkpoints are like them.
const (
	manifestV1 = "\x07\x01\x02" + "\x01F" + "\x01\x02op\x01t\x01n\x01s\x01K\x01V" + "\x01\x03out\x01T"
	firstV1    = "\x01\x00" + manifestV1 + "\x00\x00\x01\x01\x02\x03\x80\x01" + "\x01\x01a\x01x" + "\x01\x01b\x00" + "\x03\x01y" + "\x00\x00\x00\x00\x00\x00\x00" + "\x03\x00"
	secondV1   = "\x02\x01" + manifestV1 + "\x00\x00\x00\x00\x00\x00\x00" + "\x04" + "\x00\x00\x01\x01\x02\x03\x80\x01" + "\x02\x01a" + "\x03\x01z"
)

func version1(first, second []byte) checkpoint.Store {
	return &memory{files: map[string][]byte{fileName(1, 0): seal(first), fileName(2, 1): seal(second)}}
}

func TestVersion1IsRead(t *testing.T) {
	want := &journal.Snapshot{
		ID: 2,
		Manifest: journal.Manifest{
			Dataflow: "F", Workers: 2, Tokens: map[string][]byte{"out": []byte("T")},
			Parts: []journal.Part{{Operator: "op", Text: "t", Name: "n", Shape: "s", KeySchema: []byte("K"), ValueSchema: []byte("V")}},
		},
		Tables: []journal.SavedTable{{
			Table: journal.Table{Worker: 1, Slot: [4]uint64{1, 2, 3, 128}},
			Pairs: []journal.Pair{{Key: []byte("b"), Value: []byte{}}}, Values: [][]byte{[]byte("y"), []byte("z")},
		}},
	}
	if got := must(restore(t, version1([]byte(firstV1), []byte(secondV1)))); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

// The checksums are made right, so that the fuzzer gets past them.
func FuzzOpen(f *testing.F) {
	f.Add([]byte(firstV1), []byte(secondV1))
	for _, second := range damagedCopies([]byte(secondV1)) {
		f.Add([]byte(firstV1), second)
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		store := version1(first, second)
		infos := must(journal.List(t.Context(), store))
		snapshot, err := restore(t, store)
		if err != nil {
			if !errors.Is(err, journal.ErrDamaged) || infos[0].Damage == nil {
				t.Fatalf("got %v, with %+v", err, infos)
			}
			return
		}
		if (snapshot.ID == 2) != (infos[1].Damage == nil) {
			t.Fatalf("restored %d, with %+v", snapshot.ID, infos)
		}
		for _, table := range snapshot.Tables {
			if int(table.Part) >= len(snapshot.Parts) || len(table.Pairs)+len(table.Values) == 0 {
				t.Fatalf("restored %+v", table)
			}
		}
	})
}
