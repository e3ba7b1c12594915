package file_test

import (
	"errors"
	"fmt"
	"math"
	"net/netip"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/runtime/flow"
)

func parquetKeeps[T any](t *testing.T, name string, records ...T) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	complete(t, file.WriteParquet[T](path), records...)
	got := readParquet[T](t, path)
	must(t, got.err)
	sameText := cmp.Comparer(func(a, b error) bool { return fmt.Sprint(a) == fmt.Sprint(b) })
	if diff := cmp.Diff(records, got.records, sameText, cmpopts.EquateEmpty(), cmpopts.EquateComparable(netip.Addr{})); diff != "" {
		t.Error(diff)
	}
}

func TestWriteParquetReadsBack(t *testing.T) {
	for _, name := range []string{"a.parquet", "a.parquet.gz", "a.parquet.zst"} {
		parquetKeeps(t, name, sampleRows()...)
	}
	parquetKeeps[sampleRow](t, "empty")
	parquetKeeps(t, "windows", someRoute)
	parquetKeeps(t, "joined", flow.Joined[int, routeKey, *routeKey]{Key: 1, Left: routeKey{"a", "b"}, Right: &routeKey{"c", ""}})
	parquetKeeps(t, "failed", flow.Failed[string]{Record: "x", Err: errors.New("bad")}, flow.Failed[string]{})
	type row struct {
		Small   int8
		Large   uint64
		Medium  uint32
		Took    time.Duration
		Fine    time.Time
		Unset   time.Time `parquet:",micros"`
		Day     time.Time `parquet:",date"`
		Host    netip.Addr
		Blob    []byte
		Gaps    *[]*float32
		Counts  map[string]int
		Corners []samplePoint
	}
	parquetKeeps(t, "types", row{Fine: newYear}, row{
		-3, math.MaxUint64, math.MaxUint32, time.Second + 1, newYear.Add(1), newYear, newYear, netip.MustParseAddr("10.0.0.1"),
		[]byte{0xff}, &[]*float32{nil, new(float32(0.5))}, map[string]int{"a": 1}, []samplePoint{{1, 2}},
	})
	cannotWrite(t, file.WriteParquet, "tag it `parquet:\",micros\"`", row{})
	cannotWrite(t, file.WriteParquet, "not UTF-8", "caf\xe9")
}

func TestWriteParquetManyGroupsAndParts(t *testing.T) {
	var want []string
	for i := range 300_000 {
		want = append(want, fmt.Sprint(i))
	}
	dir := t.TempDir()
	complete(t, file.WriteParquet[string](filepath.Join(dir, "n.parquet"), file.RollSize(2<<20)), want...)
	splits, err := file.Parquet[string](filepath.Join(dir, "n-*.parquet")).Splits(t.Context())
	must(t, err)
	got := readParquet[string](t, filepath.Join(dir, "n-*.parquet"))
	if parts := len(folderAt(t, dir)); got.err != nil || parts != 2 || len(splits) != 3 || !slices.Equal(got.records, want) {
		t.Errorf("got %d rows in %d groups of %d parts, %v", len(got.records), len(splits), parts, got.err)
	}
}
