package ops

import (
	"sync"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// trail has the cursors of a body that may block. A checkpoint cannot wait for a
// call to end, and the body is ahead of what the input has sent, so its cursor is
// taken after every call and kept until the records before it have been sent.
type trail struct {
	cursor cursor // nil without checkpoints
	read   uint64 // records, by the input
	given  uint64 // by the body

	mutex sync.Mutex
	steps []trailStep
}

type trailStep struct {
	given   uint64
	at      lattice.Time
	stopped bool
	cursor  []byte
}

func (t *trail) begin(n *engine.Node, c cursor, was *savedSplit) {
	encoded, err := c.encode()
	check(n, err)
	t.cursor, t.steps = c, []trailStep{{at: was.Advanced, cursor: encoded}}
}

// note follows a call, before its record is passed on.
func (t *trail) note(c *handle.Control) (err error) {
	if c.HasRecord() || c.Signal&handle.Rejected != 0 {
		t.given++
	}
	step := trailStep{given: t.given, at: c.At, stopped: c.Signal&handle.Stopped != 0}
	if step.cursor, err = t.cursor.encode(); err != nil {
		return err
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if last := len(t.steps) - 1; t.steps[last].given == step.given {
		t.steps = t.steps[:last]
	}
	t.steps = append(t.steps, step)
	return nil
}

// pass forgets the cursors from before some more records, and gives the one after them.
func (t *trail) pass(records int) trailStep {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.read += uint64(records)
	t.steps = t.steps[t.read-t.steps[0].given:]
	return t.steps[0]
}

func (t *trail) describe(saved *savedSplit) {
	step := t.pass(0)
	saved.Cursor, saved.Advanced, saved.Stopped = step.cursor, step.at, saved.Stopped || step.stopped
	if at := saved.At.Join(step.at); at != saved.At { // the body has advanced since its last record
		saved.At, saved.InEpoch, saved.Watermark = at, 0, max(saved.Watermark, at.Epoch())
	}
}
