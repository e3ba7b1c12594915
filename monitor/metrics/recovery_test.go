package metrics_test

import (
	"errors"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/watching"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestRecoveryAndProgressOfSeveralDataflows(t *testing.T) {
	var stamped, retried flow.Monitor
	s := serve(t, &stamped, &retried)
	var in flow.Feed[int]
	sent := in.Send(t.Context(), 1)
	in.Close()
	fail := func(int) (int, error) { return 0, flow.Stabilize(errors.New("never")) }
	if err := errors.Join(sent,
		watching.Stamped([]int64{10, 5, 20}, 0).Run(t.Context(), flow.Watch(&stamped), flow.Checkpoints(t.TempDir(), time.Hour)),
		watching.Retried(&in, 1, 1, fail, nil, nil).Run(t.Context(), flow.Watch(&retried)),
	); err != nil {
		t.Fatal(err)
	}
	s.await(map[string]float64{
		"records_late_total Stamped events": 1, "input_read_records Stamped events": 3, "input_size_records Stamped events": 3, "checkpoints_total Stamped": 1,
		"sections_total Retried": 1, "sections_failed_total Retried": 1, "rollbacks_total Retried": 2,
	})
}
