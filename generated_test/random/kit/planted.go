package kit

import (
	"context"

	"github.com/dfgen/dfgen/runtime/flow"
)

// These are faults to plant in a program, which the checks must notice.

// Detached gives a context that is of no section.
func Detached(context.Context) context.Context { return context.Background() }

// HastyLedger is a [Ledger] that does not wait for a checkpoint.
type HastyLedger struct{ *Ledger }

// HastyLedger gives one.
func (l *Log) HastyLedger(site int) HastyLedger { return HastyLedger{l.Ledger(site)} }

// Write logs the records at once.
func (w HastyLedger) Write(_ context.Context, t flow.Time, records []Rec) error {
	for _, r := range records {
		w.log.Put(w.site, t, r)
	}
	return nil
}
