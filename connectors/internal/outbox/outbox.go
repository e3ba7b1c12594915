// Package outbox makes a sink exactly-once on a server that cannot keep a transaction through a crash.
//
// What is written between two checkpoints is a batch. The checkpoint's token holds it or, if it
// is large, names parts that the sink has stashed on the server. So a batch is the same bytes
// whoever publishes it, in whatever order a replay would have given its records. A ledger on
// the server has the last batch that was published, and moves on by one at a time.
//
// Nothing needs aborting or fencing: only a batch in a stored checkpoint is ever published, and
// a stash is removed only once the ledger has reached its number.
package outbox

import (
	"crypto/rand"
	"errors"
)

// Outbox has one run's unpublished output. P says where a batch goes, and is saved with it as
// JSON. The zero value is ready, as is one that has been closed.
type Outbox[P any] struct {
	filling spool
	last    *Batch[P] // nil before the first
	due     bool      // last may be unpublished
}

// Write adds to the next batch.
func (o *Outbox[P]) Write(data []byte) error { return o.filling.write(data) }

// Seal ends a batch and gives it, or nil if nothing was written.
func (o *Outbox[P]) Seal(plan P) *Batch[P] {
	if o.filling.size == 0 {
		return nil
	}
	next := &Batch[P]{Sink: rand.Text(), Mark: Mark{1, rand.Text()}, Size: o.filling.size, Plan: plan, content: o.filling}
	if o.last != nil {
		next.Sink, next.Number = o.last.Sink, o.last.Number+1
	}
	o.filling, o.last, o.due = spool{}, next, true
	return next
}

// Token gives what a checkpoint must save.
func (o *Outbox[P]) Token() ([]byte, error) {
	if o.last == nil {
		return nil, nil
	}
	return o.last.token()
}

// Commit publishes a token's batch, unless this run has done so. The token is the last that
// [Outbox.Token] gave or, as a run starts, one from a checkpoint.
func (o *Outbox[P]) Commit(token []byte, publish func(*Batch[P]) error) (err error) {
	if o.last == nil && len(token) > 0 {
		if o.last, err = parse[P](token); err != nil {
			return err
		}
		o.due = true
	}
	if !o.due {
		return nil
	}
	if err := publish(o.last); err != nil {
		return err
	}
	o.due, o.last.Size = false, 0
	return o.last.content.close()
}

// Close drops what is held locally.
func (o *Outbox[P]) Close() error {
	err := o.filling.close()
	if o.last != nil {
		err = errors.Join(err, o.last.content.close())
	}
	*o = Outbox[P]{}
	return err
}
