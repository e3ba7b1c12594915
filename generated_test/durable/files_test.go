package durable

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestInputThatChangedUnderItsCursorIsRefused(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"shortened": func(path string) error { return os.Truncate(path, 100) },
		"rewritten": func(path string) error { return os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)) },
		"removed":   os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			dir := trafficFiles(t, 20*smallTraffic)
			harness.Must(t, stopTraffic(t, dir, 1, flow.Workers(1)))
			harness.Must(t, change(filepath.Join(dir, "visits-2.csv")))
			harness.Says(t, stopTraffic(t, dir, -1), "visits-2.csv", "put ", " back")
		})
	}
}

// The text file has several splits, with line feeds inside its cells.
func TestLargeCompressedAndParquetFilesAreReadOnce(t *testing.T) {
	dir, events := t.TempDir(), someEvents(1, 3, 10_000)
	harness.With(t, 1).Run(Store(events[0], filepath.Join(dir, "rows.parquet")))
	text := func(events []event) []byte {
		text := []byte("key,id,at,note\n")
		for _, e := range events {
			text = fmt.Appendf(text, "%d,%d,%d,\"%s\n1,2,3,4\"\n", e.Key, e.ID, e.At, strings.Repeat("x", 900))
		}
		return text
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(text(events[2][:2000]))
	harness.Must(t, errors.Join(err, packer.Close(),
		os.WriteFile(filepath.Join(dir, "wide.csv"), text(events[1]), 0o600), os.WriteFile(filepath.Join(dir, "wide.csv.gz"), packed.Bytes(), 0o600)))
	var want []string
	for _, e := range slices.Concat(events[0], events[1], events[2][:2000]) {
		want = append(want, fmt.Sprint("row at 0: ", e))
	}
	j, runs := newJob(t), 1
	for !j.crash(Formats(dir, slowly, j.out), 1+runs%3, j.committed(len(j.out.committed)+1)) {
		runs++
	}
	if j.gave(want...); runs < 3 {
		t.Errorf("the files were read in %d runs, which tests little", runs)
	}
}

func TestFollowedLogIsReadOnce(t *testing.T) {
	j, log := newJob(t), filepath.Join(t.TempDir(), "app.log")
	var want []string
	grow := func() {
		file, err := os.OpenFile(log, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		harness.Must(t, err)
		for range 5 {
			want = append(want, fmt.Sprint("line ", len(want)))
			_, err = fmt.Fprintln(file, want[len(want)-1])
			harness.Must(t, err)
		}
		harness.Must(t, file.Close())
	}
	for run := range 4 {
		if grow(); run == 2 {
			harness.Must(t, os.Rename(log, log+".1"))
			grow()
		}
		j.crash(Tail(log, j.out), 1+run, j.committed(len(want)))
		harness.Equal(t, "the lines", j.out.committed, want)
	}
}
