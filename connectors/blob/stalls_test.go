package blob_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/connectors/blob/internal/buckettest"
	"github.com/dfgen/dfgen/connectors/blob/internal/copytest"
	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/runtime/flow"
)

// downloadsWait gives a bucket that calls wait before each download.
func downloadsWait(objects *blob.Bucket, wait func(ctx context.Context, key string)) *blob.Bucket {
	return buckettest.Server{Network: func(ctx context.Context, r buckettest.Request) error {
		if r.Kind == buckettest.Get {
			wait(ctx, r.Key)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return r.Send()
	}}.Over(objects)
}

func TestAStuckDownloadHoldsUpNeitherItsWorkerNorCheckpoints(t *testing.T) {
	objects, state := holding(t, "in/a", "a\n", "in/b", "b\n"), t.TempDir()
	run := func(ctx context.Context, from *blob.Bucket) error {
		return copytest.Lines(blob.Lines(from, "in/*"), blob.WriteLines(objects, "out/a.txt")).
			Run(ctx, flow.Workers(1), flow.Checkpoints(state, 10*time.Millisecond))
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		ended <- run(ctx, downloadsWait(objects, func(ctx context.Context, key string) {
			if key == "in/a" {
				<-ctx.Done()
			}
		}))
	}()
	for ctx.Err() == nil && !slices.Contains(buckettest.Keys(t, objects), "out/a-000000001.txt") {
		time.Sleep(10 * time.Millisecond)
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Fatal("the run ended with", err)
	}
	must(t, run(t.Context(), objects))
	wantCopy(t, objects, "a\nb\n")
}

type split[T any] interface {
	Next(*flow.Control) T
	MarshalBinary() ([]byte, error)
	UnmarshalBinary([]byte) error
	io.Closer
}

type input[S any] interface {
	Splits(context.Context) ([]S, error)
}

// checkSlowDownloads reads the first records of an input's last split while each download takes 10 seconds.
// No call may take as long, and each cursor that is saved meanwhile must lead to the next record.
func checkSlowDownloads[T comparable, S split[T], I input[S]](t *testing.T, objects *blob.Bucket, read func(*blob.Bucket) I, want ...T) {
	synctest.Test(t, func(t *testing.T) {
		var slow atomic.Bool
		last := func(bucket *blob.Bucket) S {
			splits, err := read(bucket).Splits(t.Context())
			must(t, err)
			return splits[len(splits)-1]
		}
		slowed := downloadsWait(objects, func(ctx context.Context, _ string) {
			if slow.Load() {
				select {
				case <-time.After(10 * time.Second):
				case <-ctx.Done():
				}
			}
		})
		s, second := last(slowed), want[1]
		slow.Store(true)
		var none T
		checked := map[string]bool{}
		for len(want) > 0 {
			asked := time.Now()
			record := s.Next(new(flow.Control))
			if took := time.Since(asked); took > 5*time.Second || record != none && record != want[0] {
				t.Fatalf("got %.50v after %v, want %.50v", record, took, want[0])
			} else if record != none {
				want = want[1:]
				continue
			}
			cursor, err := s.MarshalBinary()
			if must(t, err); !checked[string(cursor)] {
				checked[string(cursor)] = true
				resumed := last(objects)
				must(t, resumed.UnmarshalBinary(cursor))
				if record := resumed.Next(new(flow.Control)); record != want[0] {
					t.Fatalf("resumed with %.50v, want %.50v", record, want[0])
				}
				must(t, resumed.Close())
			}
			time.Sleep(time.Second)
		}
		if must(t, s.Close()); len(checked) == 0 {
			t.Error("the split never waited")
		}

		// A split that is closed as it waits can be used again, as when a cluster goes back to a checkpoint.
		ahead := last(objects)
		ahead.Next(new(flow.Control))
		cursor, err := ahead.MarshalBinary()
		slow.Store(false)
		s = last(slowed)
		slow.Store(true)
		s.Next(new(flow.Control))
		must(t, errors.Join(err, ahead.Close(), s.Close(), s.UnmarshalBinary(cursor)))
		slow.Store(false)
		time.Sleep(time.Minute) // which ends the download that was left
		saved, err := s.MarshalBinary()
		if record := s.Next(new(flow.Control)); record != second || !slices.Equal(saved, cursor) {
			t.Errorf("restored to %x, it saved %x and gave %.50v, want %.50v", cursor, saved, record, second)
		}
		must(t, errors.Join(err, s.Close()))
	})
}

func TestASplitThatWaitsForADownloadCanBeSaved(t *testing.T) {
	type sale = copytest.Sale
	// The second split starts in a record of the first, which goes on for more than one download.
	filler := "1," + strings.Repeat("x", 1019) + ",0\n"
	objects := holding(t, "a.csv", "ID,Name,Price\n"+strings.Repeat(filler, 32<<10-1)+"2,\""+strings.Repeat("9,inside,9\n", 50_000)+"\",0\n3,c,0\n4,d,0\n")
	checkSlowDownloads(t, objects, func(b *blob.Bucket) file.RecordInput[sale] { return blob.CSV[sale](b, "a.csv") }, sale{ID: 3, Name: "c"}, sale{ID: 4, Name: "d"})

	sales := make([]sale, 3000)
	for i := range sales {
		sales[i] = sale{ID: i + 1, Name: fmt.Sprint(i, rand.Text(), rand.Text())}
	}
	must(t, complete(t.Context(), blob.WriteParquet[sale](objects, "a.parquet"), sales...))
	checkSlowDownloads(t, objects, func(b *blob.Bucket) file.ParquetInput[sale] { return blob.Parquet[sale](b, "a.parquet") }, sales...)
	must(t, complete(t.Context(), blob.WriteJSONL[sale](objects, "a.jsonl.gz"), sales...))
	checkSlowDownloads(t, objects, func(b *blob.Bucket) file.RecordInput[sale] { return blob.JSONL[sale](b, "a.jsonl.gz") }, sales...)
}
