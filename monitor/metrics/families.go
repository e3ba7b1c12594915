package metrics

import (
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/dfgen/dfgen/picture"
	"github.com/dfgen/dfgen/runtime/flow"
)

// family is one metric name. Its series all have the label "dataflow" before their own.
type family struct {
	desc    *prometheus.Desc
	kind    prometheus.ValueType
	collect func(*flow.Status, emit)
}

type emit func(value float64, labels ...string)

var families = []family{
	ofRun("running", "1 until the run ends.", func(s *flow.Status) float64 { return oneIf(!s.Finished) }),
	ofRun("failed", "1 if the run ended with an error.", func(s *flow.Status) float64 { return oneIf(s.Err != nil) }),
	ofRun("joining", "1 while the run waits for its other processes.", func(s *flow.Status) float64 { return oneIf(s.Joining) }),
	ofRun("stalled", "1 while the run is stalled.", func(s *flow.Status) float64 { return oneIf(s.Stall != nil) }),
	ofRun("start_time_seconds", "When the run began.", func(s *flow.Status) float64 { return unix(s.Started) }),

	ofWorkers("records_in_total", "Records that an operator has taken from its queues.", hasQueue, func(f flow.Figures) uint64 { return f.In }),
	ofWorkers("records_out_total", "Records that an input or a stateful operator has given.", givesRecords, func(f flow.Figures) uint64 { return f.Out }),
	ofWorkers("records_late_total", "Records sent to .late.", isInput, func(f flow.Figures) uint64 { return f.Late }),
	ofWorkers("records_failed_total", "Records sent to .failed.", func(*flow.OperatorStatus) bool { return true }, func(f flow.Figures) uint64 { return f.Failed }),
	ofWorkers("queued_records", "Records that wait in an operator's queues.", hasQueue, func(f flow.Figures) uint64 { return f.Queued }),
	ofWorkers("state_entries", "Keys and records that an operator keeps.", hasQueue, func(f flow.Figures) uint64 { return f.State }),

	ofOperators("frontier_epoch", "The least epoch that can still reach an operator, without event time.", func(op *flow.OperatorStatus, emit emit) {
		if len(op.Frontier) > 0 && !op.EventTime {
			emit(float64(op.Frontier[0].Epoch()))
		}
	}),
	ofOperators("frontier_time_seconds", "The earliest event time that can still reach an operator.", func(op *flow.OperatorStatus, emit emit) {
		if len(op.Frontier) > 0 && op.EventTime && op.Frontier[0].Epoch() > 0 {
			emit(unix(op.Frontier[0].Wall()))
		}
	}),
	ofOperators("held_seconds", "For how long what a waiting operator waits for has not moved.", func(op *flow.OperatorStatus, emit emit) {
		if op.Waiting {
			emit(op.Hold.For.Seconds())
		} else if !op.Fused {
			emit(0)
		}
	}),
	ofInputs("input_read_bytes", "How much of an input has been read.", flow.Bytes, func(p flow.Progress) int64 { return p.Done }),
	ofInputs("input_size_bytes", "The size of an input.", flow.Bytes, func(p flow.Progress) int64 { return p.Total }),
	ofInputs("input_read_records", "How much of a slice has been read.", flow.Records, func(p flow.Progress) int64 { return p.Done }),
	ofInputs("input_size_records", "The length of a slice.", flow.Records, func(p flow.Progress) int64 { return p.Total }),

	newFamily("worker_busy_seconds", "For how long code has not returned to a worker.", func(s *flow.Status, emit emit) {
		for i, w := range s.Workers {
			var busy time.Duration
			if w.Busy != nil {
				busy = w.Busy.For
			}
			emit(busy.Seconds(), strconv.Itoa(i))
		}
	}, "worker"),

	ofBlocks("sections_total", "Sections that a stable block has closed.", func(b flow.BlockStatus) uint64 { return b.Sections }),
	ofBlocks("sections_failed_total", "Sections that ran out of retries.", func(b flow.BlockStatus) uint64 { return b.Failed }),
	ofBlocks("rollbacks_total", "Rollbacks in a stable block.", func(b flow.BlockStatus) uint64 { return b.Rollbacks }),

	ofRun("checkpoints_total", "Checkpoints that the run has stored.", func(s *flow.Status) float64 { return float64(s.Checkpoints) }),
	ofCheckpoint("checkpoint_time_seconds", "When the last checkpoint was stored.", func(s *flow.Status) float64 { return unix(s.CheckpointedAt) }),
	ofCheckpoint("checkpoint_pause_seconds", "How long it held the workers up.", func(s *flow.Status) float64 { return s.LastCheckpoint.Pause.Seconds() }),
	ofCheckpoint("checkpoint_size_bytes", "The size of what it found changed.", func(s *flow.Status) float64 { return float64(s.LastCheckpoint.Bytes) }),
}

func newFamily(name, help string, collect func(*flow.Status, emit), labels ...string) family {
	f := family{prometheus.NewDesc("dfgen_"+name, help, append([]string{"dataflow"}, labels...), nil), prometheus.GaugeValue, collect}
	if strings.HasSuffix(name, "_total") {
		f.kind = prometheus.CounterValue
	}
	return f
}

func ofRun(name, help string, value func(*flow.Status) float64) family {
	return newFamily(name, help, func(s *flow.Status, emit emit) { emit(value(s)) })
}

func ofCheckpoint(name, help string, value func(*flow.Status) float64) family {
	return newFamily(name, help, func(s *flow.Status, emit emit) {
		if s.Checkpoints > 0 {
			emit(value(s))
		}
	})
}

func ofBlocks(name, help string, value func(flow.BlockStatus) uint64) family {
	return newFamily(name, help, func(s *flow.Status, emit emit) {
		for _, block := range s.Blocks {
			emit(float64(value(block)), block.ID)
		}
	}, "block")
}

// ofOperators also labels by stream, which lasts through edits that move lines.
func ofOperators(name, help string, collect func(*flow.OperatorStatus, emit), labels ...string) family {
	return newFamily(name, help, func(s *flow.Status, emit emit) {
		for i := range s.Operators {
			op := &s.Operators[i]
			collect(op, func(value float64, labels ...string) { emit(value, append([]string{op.ID, op.Stream}, labels...)...) })
		}
	}, append([]string{"operator", "stream"}, labels...)...)
}

func ofWorkers(name, help string, applies func(*flow.OperatorStatus) bool, value func(flow.Figures) uint64) family {
	return ofOperators(name, help, func(op *flow.OperatorStatus, emit emit) {
		for i := 0; applies(op) && i < len(op.Workers); i++ {
			emit(float64(value(op.Workers[i])), strconv.Itoa(i))
		}
	}, "worker")
}

func ofInputs(name, help string, unit flow.Unit, value func(flow.Progress) int64) family {
	return ofOperators(name, help, func(op *flow.OperatorStatus, emit emit) {
		if op.Progress.Unit == unit {
			emit(float64(value(op.Progress)))
		}
	})
}

func isInput(op *flow.OperatorStatus) bool      { return op.Role == picture.Input }
func hasQueue(op *flow.OperatorStatus) bool     { return !op.Fused && !isInput(op) }
func givesRecords(op *flow.OperatorStatus) bool { return !op.Fused && op.Role != picture.Sink }

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func unix(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }
