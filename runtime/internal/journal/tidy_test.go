package journal_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/internal/journal"
)

func key(n int) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

func putMany(d *journal.Delta, from, to, size int) {
	value := make([]byte, size)
	for n := from; n < to; n++ {
		d.Put(journal.Table{}, key(n), value)
	}
}

func write(t testing.TB, j *journal.Journal, change func(d *journal.Delta)) error {
	var d journal.Delta
	change(&d)
	return j.Write(t.Context(), j.NextID(), manifest(0), []*journal.Delta{&d})
}

func TestDiskAndWorkAreBounded(t *testing.T) {
	const kib = 1 << 10
	slot := func(n int) journal.Table { return journal.Table{Slot: [4]uint64{uint64(n)}} }
	// fillThen puts a megabyte, and then changes it once.
	fillThen := func(size int, change func(d *journal.Delta)) func(*journal.Delta, int) {
		return func(d *journal.Delta, step int) {
			switch step {
			case 0:
				putMany(d, 0, 1000*kib/size, size)
			case 1:
				change(d)
			}
		}
	}
	for name, test := range map[string]struct {
		live   int // at the end
		change func(d *journal.Delta, step int)
	}{
		"idle":      {1000 * kib, fillThen(500, func(*journal.Delta) {})},
		"dropped":   {0, fillThen(500, func(d *journal.Delta) { d.Drop(journal.Table{}) })},
		"shortened": {10 * kib, fillThen(500, func(d *journal.Delta) { putMany(d, 0, 2*kib, 0) })},
		"deleted": {0, fillThen(500, func(d *journal.Delta) {
			for n := range 2 * kib {
				d.Delete(journal.Table{}, key(n))
			}
		})},
		"one large value deleted": {10 * kib, fillThen(1000*kib, func(d *journal.Delta) {
			putMany(d, 1, 1000, 1)
			d.Delete(journal.Table{}, key(0))
		})},
		"overwritten": {200 * kib, func(d *journal.Delta, step int) { putMany(d, step%10*100, step%10*100+100, 200) }},
		"growing":     {3000 * kib, func(d *journal.Delta, step int) { putMany(d, step*50, step*50+50, 200) }},
		"windows": {200 * kib, func(d *journal.Delta, step int) {
			d.Append(slot(step+10), make([]byte, 20*kib))
			d.Drop(slot(step))
		}},
	} {
		store, given := newMemory(), 0
		j, _ := open(t, store)
		for step := range 300 {
			check(write(t, j, func(d *journal.Delta) {
				test.change(d, step)
				given += d.Len() + 150 // for the manifest
			}))
			j.Settle()
			if size, files := store.size(), len(store.names()); files > 17 || step > 2 && size > 3*test.live+64*kib {
				t.Fatalf("%s: %d files of %d bytes at step %d", name, files, size, step)
			}
		}
		if store.written > 6*given || name == "idle" && store.written > given*11/10 {
			t.Errorf("%s: wrote %d bytes for %d of changes", name, store.written, given)
		}
	}
}

func overwrite(d *journal.Delta) { putMany(d, 0, 1, 200<<10) }

func TestAMergeHoldsUpOnlyAWriterThatOutrunsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newMemory()
		store.onRead = func(ctx context.Context) error {
			select {
			case <-time.After(time.Hour):
			case <-ctx.Done():
			}
			return ctx.Err()
		}
		j, _ := open(t, store)
		start, prompt := time.Now(), 0
		for range 100 {
			check(write(t, j, overwrite))
			if synctest.Wait(); time.Since(start) == 0 {
				prompt++
			}
			if store.size() > 16*200<<10 {
				t.Fatalf("the store has %d bytes", store.size())
			}
		}
		if prompt < 8 {
			t.Errorf("only %d writes did not wait", prompt)
		}
		start = time.Now()
		if check(j.Close()); time.Since(start) > 0 {
			t.Error("Close waited for a merge")
		}
		store.onRead = nil
		if id := must(restore(t, store)).ID; id != 100 {
			t.Errorf("restored %d", id)
		}
	})
}

// slowToRemove is a store that takes an hour to remove a file.
type slowToRemove struct{ checkpoint.Store }

func (s slowToRemove) Remove(ctx context.Context, name string) error {
	time.Sleep(time.Hour)
	return s.Store.Remove(ctx, name)
}

func TestSlowRemovalsHoldUpAWriterToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newMemory()
		j, _, err := journal.Open(t.Context(), slowToRemove{store})
		check(err)
		for range 100 {
			check(write(t, j, overwrite))
			if synctest.Wait(); store.size() > 16*200<<10 {
				t.Errorf("the store has %d bytes", store.size())
				break
			}
		}
		check(j.Close())
	})
}

func TestDamageThatAMergeFindsStopsTheRun(t *testing.T) {
	store := newMemory()
	j, _ := open(t, store)
	check(write(t, j, overwrite))
	j.Settle()
	store.files[fileName(1, 0)][100] ^= 1
	var err error
	for i := 0; i < 10 && err == nil; i++ {
		err = write(t, j, overwrite)
		j.Settle()
	}
	wantError(t, err, "merging", fileName(1, 0)+" is damaged")
}

func TestList(t *testing.T) {
	store, start := newMemory(), time.Now()
	j, _ := open(t, store)
	check(write(t, j, func(d *journal.Delta) { putMany(d, 0, 3, 6) }))
	check(write(t, j, func(d *journal.Delta) {
		d.Delete(journal.Table{}, key(0))
		d.Append(journal.Table{Part: 1}, []byte("12345"))
	}))
	check(errors.Join(write(t, j, overwrite), j.MarkCommitted(t.Context(), 1), j.Close()))
	store.files[fileName(3, 2)] = nil
	var got []string
	for _, info := range must(journal.List(t.Context(), store)) {
		got = append(got, fmt.Sprint(info.ID, info.Committed, info.Damage == nil, info.Time.After(start), info.Bytes))
	}
	want := "[1 true true true map[counts:30 lines:0] 2 false true true map[counts:20 lines:5] 3 false false false map[]]"
	if fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

func TestListStartsAgainWhenARunMergesFiles(t *testing.T) {
	store := newMemory()
	j, _ := open(t, store)
	var before map[string][]byte
	for before[fileName(1, 0)] == nil || store.files[fileName(1, 0)] != nil {
		before = store.clone().files
		check(write(t, j, overwrite))
		j.Settle()
	}
	moving := &memory{files: before}
	moving.onRead = func(context.Context) error {
		moving.files = maps.Clone(store.files)
		return nil
	}
	if infos := must(journal.List(t.Context(), moving)); len(infos) != 2 || infos[1].ID != j.NextID()-1 || infos[1].Damage != nil {
		t.Errorf("got %+v", infos)
	}
}

func BenchmarkRewriteEveryKey(b *testing.B) {
	for _, keys := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(keys), func(b *testing.B) {
			j, _ := open(b, newMemory())
			var d journal.Delta
			putMany(&d, 0, keys, 8)
			for b.Loop() {
				check(j.Write(b.Context(), j.NextID(), manifest(0), []*journal.Delta{&d}))
				j.Settle()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*keys), "ns/key")
		})
	}
}
