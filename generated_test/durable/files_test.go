package durable

import (
	"fmt"
	"os"
	"path/filepath"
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
