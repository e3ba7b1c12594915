package main

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/cluster"
	"github.com/dfgen/dfgen/runtime/flow"
)

const epochCount = workload.EpochCount / 25

// task is a workload, by the name that the timely peer knows.
type task struct {
	name     string
	dataflow func(workers int, add func(uint64)) *flow.Dataflow
	checksum uint64
}

var (
	keyedTask  = task{workload.KeyedLarge, keyedLarge, 17425522554123872778}
	epochsTask = task{workload.Epochs + "/25", epochs, epochCount}
)

// hand is an input body that has one worker's part of the numbers below end.
type hand struct{ next, end uint64 }

func (h *hand) Next(c *flow.Control) uint64 {
	if h.next++; h.next > h.end {
		c.Stop()
	}
	return h.next - 1
}

func deal(end uint64, workers int) (hands []*hand) {
	for i, n := uint64(0), uint64(workers); i < n; i++ {
		hands = append(hands, &hand{end * i / n, end * (i + 1) / n})
	}
	return hands
}

// report is the line that one process prints. The timely peer's has the first two fields.
type report struct {
	Checksum      uint64
	Seconds       float64
	Frames, Bytes int64 // sent
}

// runProcess is one of the processes, with one worker.
func runProcess(t task) error {
	m := &meter{Handler: slog.DiscardHandler}
	workers := len(strings.Split(os.Getenv("DFGEN_PEERS"), ","))
	add := func(term uint64) { m.Checksum += term }
	if err := t.dataflow(workers, add).Run(context.Background(), flow.Workers(1), cluster.Join(cluster.Logger(slog.New(m)))); err != nil {
		return err
	}
	m.Seconds = time.Since(m.joined).Seconds()
	return json.NewEncoder(os.Stdout).Encode(m.report)
}

// meter reads the cluster's log.
type meter struct {
	slog.Handler
	report
	joined time.Time
}

func (*meter) Enabled(context.Context, slog.Level) bool { return true }

func (m *meter) Handle(_ context.Context, record slog.Record) error {
	if strings.HasPrefix(record.Message, "joined") {
		m.joined = record.Time
	}
	for attribute := range record.Attrs {
		switch attribute.Key {
		case "frames":
			m.Frames = attribute.Value.Int64()
		case "bytes":
			m.Bytes = attribute.Value.Int64()
		}
	}
	return nil
}
