//go:build integration && linux

package machines

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/dfgen/dfgen/cluster"
	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/internal/services/s3test"
	"github.com/dfgen/dfgen/runtime/flow"
)

// asProgram is the first argument that makes the test binary the user's program.
const asProgram = "survey"

// No host may take the main thread, whose namespaces are the process's.
func init() { runtime.LockOSThread() }

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != asProgram {
		m.Run()
		return
	}
	runtime.UnlockOSThread()
	if err := program(os.Args[2], os.Args[3], os.Args[4], os.Args[5]); err != nil {
		slog.Error("failed", "error", err)
		os.Exit(1)
	}
}

// program logs to a file that is named for its index and process id.
func program(dir, s3, folder, lostAfter string) error {
	index := cmp.Or(os.Getenv("DFGEN_INDEX"), os.Getenv("JOB_COMPLETION_INDEX"), "0")
	log, err := os.Create(filepath.Join(dir, fmt.Sprintf("log-%s-%d", index, os.Getpid())))
	if err != nil {
		return err
	}
	slog.SetDefault(slog.New(slog.NewTextHandler(log, nil)))
	silence, err := time.ParseDuration(lostAfter)
	if err != nil {
		return err
	}
	bucket, err := s3test.Open(context.Background(), s3)
	if err != nil {
		return err
	}
	return Survey(dir, blob.WriteJSONL[Views](bucket, folder+"/views.jsonl")).Run(context.Background(),
		cluster.Join(cluster.LostAfter(silence)),
		flow.Workers(2),
		flow.CheckpointsIn(blob.Checkpoints(bucket, folder+"/state"), 100*time.Millisecond),
		flow.OnCheckpoint(func(c flow.Checkpoint) { slog.Info("checkpoint", "id", c.ID) }))
}
