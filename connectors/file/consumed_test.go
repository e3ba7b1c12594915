package file_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/connectors/file/internal/readtest"
	"github.com/dfgen/dfgen/runtime/flow"
)

type gaugedSplit[T any] interface {
	textSplit[T]
	Size() int64
	Consumed() int64
}

// consumesEvenly reads an input that has one split, of so many records of one length.
func consumesEvenly[T any, S gaugedSplit[T]](t *testing.T, input textInput[S], records int64) {
	t.Helper()
	splits, err := input.Splits(t.Context())
	must(t, err)
	split, read, worst := splits[0], int64(0), int64(0)
	got := runSplits[T](t, 1, []readtest.Split{&erased{func(c *flow.Control) any {
		off := split.Consumed() - split.Size()*read/records
		read, worst = read+1, max(worst, off, -off)
		return split.Next(c)
	}, split.Close}})
	if must(t, got.err); worst > split.Size()/100 || split.Consumed() != split.Size() || split.Size() == 0 {
		t.Errorf("it was up to %d bytes off, and ended at %d of %d", worst, split.Consumed(), split.Size())
	}
}

func TestSplitsTellHowMuchTheyHaveRead(t *testing.T) {
	type row struct{ Name string }
	rows := make([]row, 2000)
	for i := range rows {
		rows[i].Name = fmt.Sprintf("%050d", i)
	}
	path := func(name string) string { return filepath.Join(t.TempDir(), name) }
	csv, jsonl, parquet := path("a.csv"), path("a.jsonl"), path("a.parquet")
	complete(t, file.WriteCSV[row](csv), rows...)
	complete(t, file.WriteJSONL[row](jsonl), rows...)
	complete(t, file.WriteParquet[row](parquet), rows...)
	consumesEvenly[string](t, file.Lines(jsonl), 2000)
	consumesEvenly[row](t, file.CSV[row](csv), 2000)
	consumesEvenly[row](t, file.JSONL[row](jsonl), 2000)
	consumesEvenly[row](t, file.Parquet[row](parquet), 2000)
}
