package live

import (
	"context"
	"errors"
	"strconv"

	"github.com/dfgen/dfgen/runtime/flow"
)

// report is what the page is told each second. Durations are in seconds. Paths and
// figures by worker are for one operator only, so its size is linear in the graph's.
type report struct {
	Run       string   `json:"run"` // tells runs apart, and is "" before the first
	Graph     *drawing `json:"graph,omitempty"`
	Dataflow  string   `json:"dataflow"`
	Elapsed   float64  `json:"elapsed"`
	Finished  bool     `json:"finished"`
	Joining   bool     `json:"joining,omitempty"`
	Error     string   `json:"error,omitempty"`
	Cancelled bool     `json:"cancelled,omitempty"`
	Workers   int      `json:"workers"`

	Operators   []operator  `json:"operators"`
	Blocks      []block     `json:"blocks,omitempty"`
	Checkpoints checkpoints `json:"checkpoints,omitzero"`

	Worst  *hold   `json:"worst,omitempty"`
	Chosen *detail `json:"chosen,omitempty"`
}

// figures has the fields of [flow.Figures].
type figures struct {
	In     uint64 `json:"in"`
	Out    uint64 `json:"out"`
	Queued uint64 `json:"queued"`
	State  uint64 `json:"state"`
	Late   uint64 `json:"late"`
	Failed uint64 `json:"failed"`
}

type operator struct {
	figures
	Frontier []string `json:"frontier,omitempty"`
	Waiting  float64  `json:"waiting,omitempty"` // for how long it has had work that it cannot finish
	Read     float64  `json:"read,omitempty"`    // the share of an input of known size
}

type block struct {
	ID        string `json:"id"`
	Group     int    `json:"group"`
	Sections  uint64 `json:"sections"`
	Rollbacks uint64 `json:"rollbacks"`
	Failed    uint64 `json:"failed"`
}

type checkpoints struct {
	Stored uint64  `json:"stored"`
	LastID uint64  `json:"lastID"`
	Bytes  int     `json:"bytes"`
	Pause  float64 `json:"pause"`
	Age    float64 `json:"age"` // at the time of Elapsed
}

type detail struct {
	Operator int       `json:"operator"`
	Workers  []figures `json:"workers,omitempty"`
	Hold     *hold     `json:"hold,omitempty"`
}

func newReport(s *flow.Status, chosen int) *report {
	r := &report{
		Dataflow: s.Dataflow, Elapsed: s.Elapsed.Seconds(), Finished: s.Finished, Workers: len(s.Workers),
		Joining: s.Joining, Worst: worst(s),
	}
	if s.Dataflow != "" {
		r.Run = strconv.FormatInt(s.Started.UnixNano(), 10)
	}
	if last := s.LastCheckpoint; s.Checkpoints > 0 {
		age := s.Elapsed - s.CheckpointedAt.Sub(s.Started)
		r.Checkpoints = checkpoints{s.Checkpoints, last.ID, last.Bytes, last.Pause.Seconds(), max(age, 0).Seconds()}
	}
	if s.Err != nil {
		r.Error, r.Cancelled = s.Err.Error(), errors.Is(s.Err, context.Canceled)
	}
	for i := range s.Operators {
		r.Operators = append(r.Operators, newOperator(&s.Operators[i]))
	}
	for _, b := range s.Blocks {
		r.Blocks = append(r.Blocks, block{b.ID, b.Group, b.Sections, b.Rollbacks, b.Failed})
	}
	if chosen >= 0 && chosen < len(s.Operators) {
		op := &s.Operators[chosen]
		r.Chosen = &detail{Operator: chosen, Hold: newHold(op.Hold, op.Waiting)}
		for _, f := range op.Workers {
			r.Chosen.Workers = append(r.Chosen.Workers, figures(f))
		}
	}
	return r
}

func newOperator(op *flow.OperatorStatus) operator {
	o := operator{figures: figures(op.Figures)}
	for _, t := range op.Frontier {
		o.Frontier = append(o.Frontier, describeTime(t, op.EventTime))
	}
	if op.Waiting && op.Hold != nil {
		o.Waiting = op.Hold.For.Seconds()
	}
	if op.Progress.Total > 0 {
		o.Read = float64(op.Progress.Done) / float64(op.Progress.Total)
	}
	return o
}

func describeTime(t flow.Time, eventTime bool) string {
	if !eventTime {
		return t.String()
	}
	text := t.Wall().Format("2006-01-02 15:04:05")
	if t.Epoch() == 0 {
		text = "start"
	}
	for i := 1; i < t.Len(); i++ {
		text += ", " + strconv.FormatUint(t.Coord(i), 10)
	}
	return text
}
