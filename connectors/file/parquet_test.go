package file_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/connectors/file/internal/readtest"
	"github.com/dfgen/dfgen/runtime/flow"
)

// readParquet reads one split after another.
func readParquet[T any](t testing.TB, glob string) (all outcome[T]) {
	splits, err := file.Parquet[T](glob).Splits(t.Context())
	for _, split := range splits {
		got := someRows(t, split, math.MaxInt)
		all.records, all.rejected, err = append(all.records, got.records...), append(all.rejected, got.rejected...), errors.Join(err, got.err)
	}
	all.err = err
	return all
}

// someRows stops a split after limit rows.
func someRows[T any](t testing.TB, split *file.ParquetSplit[T], limit int) outcome[T] {
	next := func(c *flow.Control) any {
		if limit--; limit < 0 {
			c.Stop()
			return nil
		}
		return split.Next(c)
	}
	return runSplits[T](t, 1, []readtest.Split{&erased{next, split.Close}})
}

func parquetHas[T any](t *testing.T, path string, want ...T) {
	t.Helper()
	got := readParquet[T](t, path)
	if got.err != nil || len(got.rejected) > 0 {
		t.Fatalf("%s: %v, and rejected %v", path, got.err, got.rejected)
	}
	if diff := cmp.Diff(want, got.records, cmp.Comparer(func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })); diff != "" {
		t.Errorf("%s: %s", path, diff)
	}
}

func parquetRejects[T any](t *testing.T, path, want string) {
	t.Helper()
	if got := readParquet[T](t, path); got.err != nil || len(got.rejected) == 0 || !strings.Contains(got.rejected[0], want) {
		t.Errorf("%s: got %v and rejected %.200q, want %s", path, got.err, got.rejected, want)
	}
}

func parquetRefuses[T any](t *testing.T, path string, wants ...string) {
	t.Helper()
	refuses(t, readParquet[T](t, path).err, wants...)
}

func parquetSamples(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(filepath.Join("testdata", "parquet", pattern+".parquet"))
	if len(paths) == 0 {
		t.Fatal("no sample matches", pattern, err)
	}
	return paths
}

type (
	samplePoint struct{ X, Y int }
	sampleRow   struct {
		Name    string
		ID      int64
		Big     float64
		HalfWay float32
		Odd     bool
		Maybe   *uint16
		Tags    []string
		Point   *samplePoint `parquet:"at"`
	}
)

// sampleRows are those of testdata/parquet/make.py.
func sampleRows() (rows []sampleRow) {
	for i := range 300 {
		row := sampleRow{Name: fmt.Sprint("é", i%7), ID: int64(i - 100), Big: float64(i) * 1e12, HalfWay: float32(i) / 2, Odd: i%2 == 1}
		if i%3 > 0 {
			row.Maybe = new(uint16(i))
		}
		if i%5 < 4 {
			row.Tags = []string{"0", "1", "2"}[:i%5]
		}
		if i%4 > 0 {
			row.Point = &samplePoint{i, -i}
		}
		rows = append(rows, row)
	}
	return rows
}

func TestParquetFromOtherWriters(t *testing.T) {
	for _, path := range parquetSamples(t, "rows-*") {
		parquetHas(t, path, sampleRows()...)
	}
}

func TestParquetTypes(t *testing.T) {
	type row struct {
		Millis, Micros, Nanos, Date time.Time
		Clock                       time.Duration
		Price                       float64
		Wide, UUID                  string
		U32                         int64
		U64                         uint64
		Tiny                        float64
		Single                      int
		Blob                        []byte
		Nothing                     *string
		Gaps                        []*int
	}
	type otherwise struct {
		Price *big.Rat
		Wide  float64
		Tiny  time.Duration `parquet:",millis"`
	}
	moment := time.Date(1969, 7, 20, 20, 17, 40, 123456000, time.UTC)
	date := moment.Truncate(24 * time.Hour)
	for _, path := range parquetSamples(t, "types-*") {
		parquetHas(t, path, row{
			moment.Truncate(time.Millisecond), moment, moment, date, moment.Sub(date), -0.05, "-0.050", "00000000-0000-0000-0000-00000000000a",
			math.MaxUint32, math.MaxUint64, -7, 2, []byte{0xff, 0}, nil, []*int{new(1), nil},
		})
		parquetHas(t, path, otherwise{big.NewRat(-1, 20), -0.05, -7 * time.Millisecond})

		parquetRejects[struct{ U32 int32 }](t, path, path+`: row 1: column "u32": 4294967295 does not fit the field U32`)
		parquetRejects[struct{ U64 int64 }](t, path, "18446744073709551615 does not fit")
		parquetRejects[struct{ U32 float32 }](t, path, "4294967295 does not fit")
		parquetRejects[struct{ Tiny uint }](t, path, "-7 does not fit")
		parquetRejects[struct{ Price int }](t, path, "-0.050 does not fit")
		parquetRejects[struct{ Nothing int }](t, path, "is null; to allow that, make the field Nothing a *int")
		parquetRejects[struct{ Gaps []int }](t, path, "the list has a null")

		parquetRefuses[struct{ Cost int }](t, path, path, "the field Cost has no column", `"price"`)
		parquetRefuses[struct{ Date int }](t, path, `the field Date is a int, but the column "date" has dates`)
		parquetRefuses[struct{ Tiny time.Time }](t, path, "give their unit in a tag")
		parquetRefuses[struct{ Gaps int }](t, path, "has lists of integers")
		parquetRefuses[struct{ Grid []int }](t, path, "lists of structs or lists")
		parquetRefuses[struct{ Pairs []string }](t, path, "has maps")
	}
}

func TestParquetRejectsOnlyBadRows(t *testing.T) {
	path := parquetSamples(t, "rows-arrow-snappy")[0]
	type row struct{ Maybe int }
	var rows []row
	var rejected []string
	for i := range 300 {
		if i%3 > 0 {
			rows = append(rows, row{i})
		} else {
			rejected = append(rejected, fmt.Sprintf("row %d:", i+1))
		}
	}
	readParquet[row](t, path).is(t, rows, rejected...)
	parquetRejects[struct{ HalfWay int }](t, path, `row 2: column "Half Way": 0.5 does not fit`)

	type partial struct{ X, Y *int }
	path = filepath.Join(t.TempDir(), "half.parquet")
	complete(t, file.WriteParquet[struct{ At partial }](path), struct{ At partial }{partial{X: new(1)}})
	parquetRejects[struct{ At *samplePoint }](t, path, `column "At.Y": the value is null`)
}

func TestParquetResumes(t *testing.T) {
	original, err := os.ReadFile(parquetSamples(t, "rows-arrow-zstd")[0])
	must(t, err)
	path := write(t, filepath.Join(t.TempDir(), "in.parquet"), string(original))
	input := file.Parquet[sampleRow](path)
	saved := map[string][]byte{}
	var got []sampleRow
	for _, limit := range []int{0, 1, 1, 17, 256, 5, 1, 1} {
		splits, err := input.Splits(t.Context())
		must(t, err)
		split := splits[0]
		if cursor := saved[split.Name()]; cursor != nil {
			must(t, split.UnmarshalBinary(cursor))
		}
		rows := someRows(t, split, limit)
		must(t, rows.err)
		got = append(got, rows.records...)
		saved[split.Name()], err = split.MarshalBinary()
		must(t, err)
	}
	if diff := cmp.Diff(sampleRows()[:280], got); diff != "" {
		t.Error(diff)
	}

	opened, err := input.Splits(t.Context())
	must(t, err)
	complete(t, file.WriteParquet[sampleRow](path), sampleRows()...)
	refuses(t, someRows(t, opened[0], 1).err, path, "changed or replaced during the run")
	splits, err := input.Splits(t.Context())
	must(t, err)
	refuses(t, splits[0].UnmarshalBinary(saved[splits[0].Name()]), path+" has changed since the checkpoint")
	refuses(t, splits[0].UnmarshalBinary([]byte{9}), "newer dfgen")
}

func TestParquetDamage(t *testing.T) {
	data, err := os.ReadFile(parquetSamples(t, "rows-arrow-plain")[0])
	must(t, err)
	whole := string(data)
	for text, want := range map[string]string{
		"":                                   "not a Parquet file",
		"name,id\nsomeone,1\n":               `it starts with "name"`,
		whole[:len(whole)-1]:                 "cut short",
		strings.Replace(whole, "é", "e.", 9): "does not match its checksum",
	} {
		parquetRefuses[sampleRow](t, tempFile(t, text), want)
	}
	parquetRefuses[sampleRow](t, t.TempDir(), "is a directory")
	parquetRefuses[sampleRow](t, filepath.Join(t.TempDir(), "*"), "no file matches")
}
