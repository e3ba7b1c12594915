package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/dfgen/dfgen/runtime/checkpoint"
)

// TwoPhase is a sink whose output counts only once it is committed.
type TwoPhase interface {
	Prepare(ctx context.Context, id uint64) (token []byte, err error)
	Commit(ctx context.Context, token []byte) error
	Abort(ctx context.Context, after uint64) error
}

type transaction struct {
	TwoPhase
	node *Node
	lock Lock
	// inherit takes over the lock that a cut left held, unless the run's end has released it.
	inherit func() bool
}

// Transact has a sink take part in checkpoints or, without them, commit when the
// run completes. Its node holds the lock whenever it calls the sink.
func (n *Node) Transact(sink TwoPhase, lock Lock) {
	r := n.Worker.run
	if n.Worker.index > 0 || slices.ContainsFunc(r.transactions, func(t *transaction) bool { return t.lock == lock }) {
		return
	}
	t := &transaction{TwoPhase: sink, node: n, lock: lock}
	r.transactions = append(r.transactions, t)
	n.OnRestore(func() {
		// What is written after the cut must wait for Prepare, which takes the lock over.
		n.OnSave(func(*Saver) {
			lock <- struct{}{}
			t.inherit = context.AfterFunc(r.ctx, func() { <-lock })
		})
	})
}

// prepareSinks is called with each sink's lock held, and releases them.
func (r *Run) prepareSinks(id uint64) (tokens map[string][]byte, err error) {
	tokens = map[string][]byte{}
	for _, t := range r.transactions {
		if !t.inherit() {
			return nil, context.Cause(r.ctx)
		}
		if err == nil {
			err = r.protectAside(t.node.Site, "Prepare", func() (err error) {
				tokens[t.node.Name], err = t.Prepare(r.ctx, id)
				return err
			})
		}
		<-t.lock
	}
	return tokens, err
}

func (r *Run) commitSinks(tokens map[string][]byte) error {
	return r.commitEach(func(t *transaction) error {
		if token, prepared := tokens[t.node.Name]; prepared {
			return t.Commit(r.ctx, token)
		}
		return nil
	})
}

// commitEach goes round again for the sinks that need another's output, for as long as that gets any further.
func (r *Run) commitEach(commit func(*transaction) error) error {
	for due := r.transactions; len(due) > 0; {
		var later []*transaction
		var refusal error
		for _, t := range due {
			if err := r.callSink(t, "Commit", commit); errors.Is(err, checkpoint.ErrCommitLater) {
				later, refusal = append(later, t), errors.Join(refusal, err)
			} else if err != nil {
				return err
			}
		}
		if len(later) == len(due) {
			return refusal
		}
		due = later
	}
	return nil
}

func (r *Run) eachTransaction(method string, do func(*transaction) error) error {
	for _, t := range r.transactions {
		if err := r.callSink(t, method, do); err != nil {
			return err
		}
	}
	return nil
}

func (r *Run) callSink(t *transaction, method string, do func(*transaction) error) (err error) {
	t.lock.Around(func() { err = r.protectAside(t.node.Site, method, func() error { return do(t) }) })()
	return err
}

// commitOnce ends a run that has completed without checkpoints.
func (r *Run) commitOnce() error {
	tokens := map[*transaction][]byte{}
	err := r.eachTransaction("Prepare", func(t *transaction) (err error) {
		tokens[t], err = t.Prepare(r.ctx, 0)
		return err
	})
	if err != nil {
		return err
	}
	return r.commitEach(func(t *transaction) error { return t.Commit(r.ctx, tokens[t]) })
}
