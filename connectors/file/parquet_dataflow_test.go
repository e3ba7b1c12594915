package file_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/connectors/file/internal/parquettest"
	"github.com/dfgen/dfgen/runtime/flow"
)

// There are more splits than may keep a reader while they wait.
func TestParquetThroughADataflow(t *testing.T) {
	type count = flow.Windowed[string, int64]
	var events []parquettest.Event
	var want []count
	for hour := range 40 {
		start := newYear.Add(time.Duration(hour) * time.Hour)
		for minute := range 60 {
			events = append(events, parquettest.Event{At: start.Add(time.Duration(minute) * time.Minute), User: fmt.Sprint(hour)})
		}
		want = append(want, count{Start: start, End: start.Add(time.Hour), Key: fmt.Sprint(hour), Value: 60})
	}
	dir := t.TempDir()
	complete(t, file.WriteParquet[parquettest.Event](filepath.Join(dir, "in.parquet"), file.RollSize(1000)), events...)
	for _, workers := range []int{1, 3} {
		out := filepath.Join(t.TempDir(), "out.parquet")
		must(t, parquettest.Hourly(filepath.Join(dir, "in-*"), out).Run(t.Context(), flow.Workers(workers)))
		got := readParquet[count](t, out)
		slices.SortFunc(got.records, func(a, b count) int { return a.Start.Compare(b.Start) })
		got.is(t, want)
	}
}

func TestABadOutputPathIsReportedBeforeAnyRecord(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	refuses(t, parquettest.Copy(make(chan parquettest.Event), filepath.Join(t.TempDir(), "missing", "out")).Run(ctx), "its directory")
}
