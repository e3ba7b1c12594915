package cluster

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// vigil is the waiting in one call of Join. It says who is missing, ever less often, and in the end gives up.
type vigil struct {
	*network
	began            time.Time
	report, deadline *time.Timer
}

func newVigil(n *network) *vigil {
	const firstReport = time.Second
	return &vigil{network: n, began: time.Now(), report: time.NewTimer(firstReport), deadline: time.NewTimer(n.giveUpAfter)}
}

func (v *vigil) stop() {
	v.report.Stop()
	v.deadline.Stop()
}

// until waits for a change.
func (v *vigil) until(ctx context.Context, changed signal, missing func() []string) error {
	for {
		select {
		case <-changed:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-v.deadline.C:
			return fmt.Errorf("gave up after %v of waiting for %s", v.giveUpAfter, summarize(missing()))
		case <-v.report.C:
			waited := time.Since(v.began)
			v.log.Info("waiting for other processes", "process", v.index, "waited", waited.Round(time.Second), "missing", summarize(missing()))
			v.report.Reset(min(2*waited, time.Minute))
		}
	}
}

func summarize(missing []string) string {
	const most = 10
	if len(missing) > most {
		missing = append(missing[:most], fmt.Sprintf("and %d more", len(missing)-most))
	}
	return strings.Join(missing, "; ")
}
