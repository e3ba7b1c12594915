package journal_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/internal/journal"
)

func TestCheckpointsSurviveRestarts(t *testing.T) {
	store, random := checkpoint.Dir(t.TempDir()+"/new/deep/"), rand.New(rand.NewPCG(1, 1))
	var m *model
	for run := range uint64(3) {
		j, snapshot := open(t, store)
		if run == 0 && snapshot != nil || j.NextID() != 20*run+1 {
			t.Fatalf("run %d starts at %d, from %v", run, j.NextID(), snapshot)
		}
		if run > 0 && (describe(snapshot) != m.String() || snapshot.ID != 20*run || !reflect.DeepEqual(snapshot.Manifest, manifest(20*run))) {
			t.Fatalf("got %d, %+v:\n%s\nwant:\n%s", snapshot.ID, snapshot.Manifest, describe(snapshot), m)
		}
		m = newModel()
		for range 20 {
			id := j.NextID()
			check(j.Write(t.Context(), id, manifest(id), m.change(random, 10, 5)))
			check(j.MarkCommitted(t.Context(), id))
		}
		check(j.Close())
	}
}

// Merges of every extent happen here: a large first checkpoint stays out of most.
func TestTheLastTwoCheckpointsCanAlwaysBeRestored(t *testing.T) {
	for seed, first := range []int{0, 10, 300, 20_000} {
		store, random := newMemory(), rand.New(rand.NewPCG(uint64(seed), 2))
		var before string
		for range 2 {
			j, _ := open(t, store)
			m := newModel()
			deltas := m.change(random, 200, first+1)
			for range 70 {
				id := j.NextID()
				check(j.Write(t.Context(), id, manifest(id), append(deltas, m.change(random, random.IntN(6), 4)...)))
				deltas = nil
				j.Settle()
				copied := store.clone()
				if got := describe(must(restore(t, copied))); got != m.String() {
					t.Fatalf("seed %d, checkpoint %d: got\n%swant\n%s", seed, id, got, m)
				}
				names := slices.DeleteFunc(copied.names(), func(name string) bool { return !strings.HasSuffix(name, ".checkpoint") })
				delete(copied.files, names[len(names)-1])
				if id > 1 && describe(must(restore(t, copied))) != before {
					t.Fatalf("seed %d: the checkpoint before %d is wrong", seed, id)
				}
				before = m.String()
			}
			check(j.Close())
		}
	}
}

func TestMisuseIsRefused(t *testing.T) {
	var stray journal.Delta
	stray.Drop(journal.Table{Part: 2})
	for want, misuse := range map[string]func(j *journal.Journal) error{
		"not above 5":         func(j *journal.Journal) error { return j.Write(t.Context(), 5, manifest(5), nil) },
		"fewer parts":         func(j *journal.Journal) error { return j.Write(t.Context(), 6, journal.Manifest{}, nil) },
		"not in its manifest": func(j *journal.Journal) error { return j.Write(t.Context(), 6, manifest(6), []*journal.Delta{&stray}) },
		"before it is taken":  func(j *journal.Journal) error { return j.MarkCommitted(t.Context(), 6) },
		"closed": func(j *journal.Journal) error {
			check(j.Close())
			wantError(t, j.MarkCommitted(t.Context(), 5), "closed")
			return j.Write(t.Context(), 6, manifest(6), nil)
		},
	} {
		store := newMemory()
		j, _ := open(t, store)
		check(j.Write(t.Context(), 5, manifest(5), nil))
		if wantError(t, misuse(j), want); len(store.names()) != 1 {
			t.Errorf("%s: the store has %v", want, store.names())
		}
	}
}

func TestManyKeys(t *testing.T) {
	store, want := newMemory(), map[string]string{}
	random := rand.New(rand.NewPCG(5, 5))
	j, _ := open(t, store)
	for range 40 {
		check(write(t, j, func(d *journal.Delta) {
			for range 5000 {
				n := random.IntN(30_000)
				key, value := strings.Repeat(strconv.Itoa(n), 1+n%4), strconv.Itoa(random.Int())
				if random.IntN(4) > 0 {
					d.Put(journal.Table{}, []byte(key), []byte(value))
					want[key] = value
				} else {
					d.Delete(journal.Table{}, []byte(key))
					delete(want, key)
				}
			}
		}))
	}
	j.Settle()
	m := &model{pairs: map[journal.Table]map[string]string{{}: want}}
	if describe(must(restore(t, store.clone()))) != m.String() {
		t.Error("the pairs differ")
	}
}
