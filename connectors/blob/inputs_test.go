package blob_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/connectors/blob/internal/buckettest"
	"github.com/dfgen/dfgen/connectors/blob/internal/copytest"
	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/runtime/flow"
)

// large is a text of two chunks, and huge one of two splits.
var (
	large = sync.OnceValue(func() string { return numbered(90_000) })
	huge  = sync.OnceValue(func() string { return strings.ReplaceAll(numbered(9000), "x", strings.Repeat("x", 45)) })
)

// checkFormats writes each format in parts and whole, and reads it back.
func checkFormats(t *testing.T, bucket *blob.Bucket) {
	sales := make([]copytest.Sale, 9000)
	for i := range sales {
		sales[i] = copytest.Sale{ID: i, Name: fmt.Sprintf("two\nlines, \"%04000d\"", i*i), Price: float64(i) / 4}
	}
	for key, count := range map[string]int{"a.csv": len(sales), "a.parquet": len(sales), "b.csv.gz": 200, "b.jsonl": 200, "b.jsonl.zst": 200, "b.parquet": 200} {
		var got []copytest.Sale
		var options []file.WriteOption
		found, glob := func(s copytest.Sale) { got = append(got, s) }, key
		if key[0] == 'b' {
			options, glob = append(options, file.RollSize(200_000)), "b-*"+key[1:]
		}
		sink, read := blob.WriteParquet[copytest.Sale], copytest.Rows(blob.Parquet[copytest.Sale](bucket, glob), found)
		if strings.Contains(key, ".csv") {
			sink, read = blob.WriteCSV[copytest.Sale], copytest.Text(blob.CSV[copytest.Sale](bucket, glob), found)
		} else if strings.Contains(key, ".jsonl") {
			sink, read = blob.WriteJSONL[copytest.Sale], copytest.Text(blob.JSONL[copytest.Sale](bucket, glob), found)
		}
		must(t, complete(t.Context(), sink(bucket, key, options...), sales[:count]...))
		must(t, read.Run(t.Context(), flow.Workers(2)))
		if slices.SortFunc(got, func(a, b copytest.Sale) int { return cmp.Compare(a.ID, b.ID) }); !slices.Equal(got, sales[:count]) {
			t.Errorf("%s: read %d sales, which are not the %d written", key, len(got), count)
		}
	}
}

func TestEachFormatIsReadAsItWasWritten(t *testing.T) {
	checkFormats(t, buckettest.Server{PageSize: 2}.Over(holding(t)))
}

func TestPatterns(t *testing.T) {
	var objects []string
	for _, key := range []string{"logs/", "logs/.a.txt", "logs/2024/b.txt", "logs/2024/deep/c.txt", "logs/2025/d.txt", "logs/a.txt", "logs/e[1].txt", "logs/e1.txt", "top.txt"} {
		objects = append(objects, key, key)
	}
	bucket := buckettest.Server{PageSize: 2}.Over(holding(t, append(objects, "logs/empty.txt", "")...))
	for glob, want := range map[string]string{
		"*":             "top.txt\n",
		"logs/*":        "logs/a.txt\nlogs/e1.txt\nlogs/e[1].txt\n",
		"logs/.*":       "logs/.a.txt\n",
		"logs/*/?.txt":  "logs/2024/b.txt\nlogs/2025/d.txt\n",
		"logs/a.txt":    "logs/a.txt\n",
		"logs/e[1].txt": "logs/e[1].txt\n",
	} {
		got, err := readLines(t, blob.Lines(bucket, glob))
		must(t, err)
		wantLines(t, got, want)
	}
	for want, input := range map[string]file.LineInput{
		`key that matches "logs/*.csv"`: blob.Lines(bucket, "logs/*.csv"),
		`key that matches "logs/a"`:     blob.Lines(bucket, "logs/a"),
		`key that matches "-"`:          blob.Lines(bucket, "-"),
		"logs is a folder":              blob.Lines(bucket, "logs"),
		"syntax error in pattern":       blob.Lines(bucket, "logs/["),
		"does not grow":                 blob.Lines(bucket, "top.txt", file.Follow()),
		"the bucket is nil":             blob.Lines(nil, "*"),
	} {
		_, err := readLines(t, input)
		wantError(t, err, want)
	}
}

func TestALineThatGoesOnIntoTheNextSplit(t *testing.T) {
	text := "a" + strings.Repeat("x", 30<<20) + "\nb" + strings.Repeat("x", 5<<20) + "\nc\n"
	got, err := readLines(t, blob.Lines(holding(t, "in", text), "in"))
	must(t, err)
	wantLines(t, got, text)
}

// Each download waits until several are under way, so a run that made one at a time would hang.
func TestSmallObjectsAreDownloadedTogether(t *testing.T) {
	var objects []string
	for line := range strings.Lines(numbered(200)) {
		objects = append(objects, line[:7], line)
	}
	var begun atomic.Int64
	several := make(chan struct{})
	bucket := buckettest.Server{Network: func(_ context.Context, r buckettest.Request) error {
		if r.Kind == buckettest.Get {
			if begun.Add(1) == 8 {
				close(several)
			}
			<-several
		}
		return r.Send()
	}}.Over(holding(t, objects...))
	got, err := readLines(t, blob.Lines(bucket, "*"))
	must(t, err)
	if wantLines(t, got, numbered(200)); begun.Load() != 200 {
		t.Errorf("200 objects took %d downloads", begun.Load())
	}
}

// With event time, each split gives one record and may then wait for most of the run.
func TestSplitsThatWaitHoldLittleMemory(t *testing.T) {
	const count = 1000
	text, bucket := numbered(700), holding(t)
	for i := range count {
		put(t, bucket, fmt.Sprint(i), text)
	}
	splits, err := blob.Lines(bucket, "*").Splits(t.Context())
	must(t, err)
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	for _, split := range splits {
		split.Next(new(flow.Control))
	}
	if each := (heap() - before) / count; each > 20<<10 {
		t.Errorf("each holds %d bytes", each)
	}
	for _, split := range []*file.LineSplit{splits[0], splits[count-1]} {
		for _, want := range strings.Split(text, "\n")[1:] {
			if got := split.Next(new(flow.Control)); got != want {
				t.Fatalf("%s gave %q, want %q", split.Name(), got, want)
			}
		}
	}
	for _, split := range splits {
		must(t, split.Close())
	}
}

// checkChanges replaces an object at once, so that its time may not differ either.
func checkChanges(t *testing.T, objects *blob.Bucket) {
	for replacement, want := range map[string]string{"b\n": "changed or replaced", "longer\n": "changed or replaced", "": "changed or replaced", "none": "deleted during the run"} {
		put(t, objects, "in", "a\n")
		var once sync.Once
		_, err := readLines(t, blob.Lines(buckettest.Server{Network: func(ctx context.Context, r buckettest.Request) error {
			if r.Kind == buckettest.Get {
				once.Do(func() {
					if put(t, objects, "in", replacement); replacement == "none" {
						must(t, objects.Delete(ctx, "in"))
					}
				})
			}
			return r.Send()
		}}.Over(objects), "i*"))
		wantError(t, err, want)
	}
}

func TestAnObjectThatChangesDuringTheRunIsRefused(t *testing.T) { checkChanges(t, holding(t)) }

func TestACursorIsForOneVersion(t *testing.T) {
	bucket := holding(t, "in", "a\nb\n")
	split := func() *file.LineSplit {
		splits, err := blob.Lines(bucket, "in").Splits(t.Context())
		must(t, err)
		return splits[0]
	}
	first := split()
	first.Next(new(flow.Control))
	cursor, err := first.MarshalBinary()
	must(t, errors.Join(err, first.Close()))

	put(t, bucket, "in", "a\nb\n")
	second := split()
	must(t, second.UnmarshalBinary(cursor))
	if line := second.Next(new(flow.Control)); line != "b" {
		t.Errorf("resumed at %q", line)
	}
	must(t, second.Close())
	put(t, bucket, "in", "a\nc\n")
	wantError(t, split().UnmarshalBinary(cursor), "in has changed, in size or in ETag")
}
