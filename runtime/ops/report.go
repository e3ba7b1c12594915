package ops

import (
	"fmt"
	"slices"

	"github.com/dfgen/dfgen/runtime/engine"
)

// What the nodes say of themselves when a run is inspected.

// extent is what is known of a split's length.
type extent struct {
	// A split of known size ends by itself. Reading such splits one after another
	// keeps few files open, and starves nothing.
	finite bool
	size   int64
	gauge  interface{ Consumed() int64 } // nil if the body cannot tell
	named  interface{ Name() string }    // likewise

	prefetcher prefetcher // nil if it is not one, or has been read
}

func extentOf[B any](body B) (e extent) {
	if sized, ok := any(body).(interface{ Size() int64 }); ok {
		e.finite, e.size = true, max(sized.Size(), 0)
		e.gauge, _ = sized.(interface{ Consumed() int64 })
		e.prefetcher, _ = sized.(prefetcher)
	}
	e.named, _ = any(body).(interface{ Name() string })
	return e
}

// Size and Consumed count records.
func (r *sliceReader[T]) Size() int64 { return int64(len(r.records)) }

// Consumed is as for Size.
func (r *sliceReader[T]) Consumed() int64 { return int64(r.next) }

func (in *Input[T]) report(r *engine.Report) {
	r.Done = in.finished
	var silent *split[T] // the earliest
	for _, s := range in.splits {
		if s.stopped {
			continue
		}
		claim := engine.Claim{Kind: engine.HeldByInput, At: in.node.Outputs[0], Time: s.at, Mark: s.inEpoch}
		if s.silent {
			if claim.Kind = engine.HeldBySilence; silent == nil || s.at.Before(silent.at) {
				silent = s
			}
		}
		if r.Claim(claim); s.gauge != nil {
			r.Done += min(max(s.gauge.Consumed(), 0), s.size)
		}
	}
	if silent != nil && len(in.source.splits) > 1 {
		r.NameSplit(silent.at, in.nameOf(silent))
	}
	if in.linger.batches > 0 {
		r.Claim(engine.Claim{Kind: engine.HeldByInput, At: in.node.Outputs[0], Time: in.linger.at})
	}
	for _, s := range in.source.splits {
		if _, isSlice := s.gauge.(*sliceReader[T]); !s.elsewhere.Load() {
			r.Size, r.InBytes = r.Size+s.size, !isSlice
		}
	}
}

func (in *Input[T]) nameOf(s *split[T]) string {
	if s.named != nil {
		return s.named.Name()
	}
	return fmt.Sprintf("%d of %d", slices.Index(in.source.splits, s)+1, len(in.source.splits))
}

func (c *Calls[T, U]) report(r *engine.Report) {
	if i := slices.IndexFunc(c.pending, func(call *slowCall[T, U]) bool { return !call.finished.Load() }); i >= 0 {
		r.Retrial = c.pending[i].retrial.Load()
	}
	for _, call := range c.pending {
		claim := engine.Claim{Kind: engine.HeldByCall, At: c.node.Outputs[0], Time: call.At}
		if call.finished.Load() {
			claim.Kind = engine.HeldByState
		}
		r.Claim(claim)
	}
}
