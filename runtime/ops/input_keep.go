package ops

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/internal/journal"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// KeepCursor makes a body the cursor of the split that was just added for it.
// Checkpoints know that split by the body's Name, if it has one, or else by its place.
func KeepCursor[T, B any](s *Source[T], body B) {
	added := s.splits[len(s.splits)-1]
	added.cursor, added.label = &cursorOf[B]{body: &body}, strconv.Itoa(len(s.splits)-1)
	if named, ok := any(body).(interface{ Name() string }); ok {
		added.label = named.Name()
	}
}

// KeepInput has checkpoints save where an input's splits have got to.
func KeepInput[T any](in *Input[T]) { in.node.OnRestore((&cursors[T]{in: in}).restore) }

// cursor saves and restores one split's body.
type cursor interface {
	schema(*engine.Node) []byte
	append(to []byte) ([]byte, error)
	decode(schema, data []byte) error
}

// cursorOf is a cursor that is all of a value.
type cursorOf[B any] struct {
	body  *B
	codec *codec.Codec[B]
}

func (c *cursorOf[B]) schema(n *engine.Node) []byte {
	if c.codec == nil { // later, a blocking body's goroutine may be using it
		c.codec = engine.Must(n, codec.For[B])
	}
	return c.codec.Schema()
}

func (c *cursorOf[B]) append(to []byte) ([]byte, error) { return c.codec.Append(to, c.body) }

func (c *cursorOf[B]) decode(schema, data []byte) error {
	decoder, err := c.codec.Decoder(schema)
	if err == nil {
		_, err = decoder.Decode(data, c.body, nil)
	}
	return err
}

// savedSplit is a split as a checkpoint has it. Its fields are part of the format.
type savedSplit struct {
	At, Advanced lattice.Time // the split's time, and the one that its body last gave
	InEpoch      uint64
	Watermark    uint64
	Stopped      bool
	// Pinned says that its records may still be queued on its worker, so that later
	// ones would overtake them if it moved.
	Pinned bool
	Cursor []byte
	// Carried is the first record of At, if the body has given it and it is yet to be sent.
	Carried []byte
}

// cursors is the part of an input that checkpoints use.
type cursors[T any] struct {
	in       *Input[T]
	part     *engine.Part
	splits   *codec.Codec[savedSplit]
	records  *codec.Codec[T]
	own      []*split[T]     // even those that have stopped
	names    map[string]bool // of the splits that this worker knows of
	carrying bool            // at the last cut
}

type restoredSplit struct {
	savedSplit
	worker int
}

// The tables of an input's one part. The second has the schemas that the first's bytes need.
var splitsSlot, schemasSlot = lattice.Time{}, lattice.Of(1)

func (c *cursors[T]) restore() {
	in := c.in
	c.splits, c.records = engine.Must(in.node, codec.For[savedSplit]), engine.Must(in.node, codec.For[T])
	c.part, in.closing = in.node.Part("splits", nil, c.splits.Schema()), func(s *split[T]) { s.last = c.position(s) }
	in.joining = c.join
	in.node.OnSave(c.save)
	saved, schemas := c.readSplits()
	fresh, ticks := c.startOfNew(saved), uint64(0)
	for _, was := range saved {
		ticks = max(ticks, was.At.Epoch())
	}
	if period := in.source.Period; period > 0 && fresh != nil {
		in.source.started = time.Now().Add(-time.Duration(min(ticks, uint64(longestSpan/period))) * period)
	}
	c.names = map[string]bool{}
	for i, s := range in.source.splits {
		name := c.claimName(s)
		was, known := saved[name]
		switch {
		case !known && fresh == nil:
			in.node.Fail(fmt.Errorf("split %s is new, but the checkpoint is from after this input had ended or before it existed; start with an empty directory", name))
		case was.Pinned && !in.receives(s, was.worker), !was.Pinned && !in.receives(s, in.deal(i)):
			continue
		case !known:
			was.At, was.Watermark = *fresh, fresh.Epoch()
			c.rewind(s)
		}
		c.resume(s, &was.savedSplit, schemas)
	}
	for name, was := range saved {
		if !c.names[name] && !was.Stopped {
			in.node.Fail(fmt.Errorf("the checkpoint has yet to finish split %s, which this input no longer has; put it back, or start with an empty directory", name))
		}
	}
}

func (c *cursors[T]) claimName(s *split[T]) string {
	if s.cursor == nil {
		c.in.node.Fail(errors.New(`this input has no cursor; run "go generate"`))
	}
	if c.names[s.label] {
		c.in.node.Fail(fmt.Errorf("two splits have the name %q, so a checkpoint could not tell them apart", s.label))
	}
	c.names[s.label] = true
	return s.label
}

// join has a split that came after the setup saved from the next cut on.
func (c *cursors[T]) join(s *split[T]) {
	c.claimName(s)
	s.cursor.schema(c.in.node)
	c.own, s.changed = append(c.own, s), true
}

func (c *cursors[T]) readSplits() (saved map[string]restoredSplit, schemas map[string][]byte) {
	in := c.in
	saved, schemas = map[string]restoredSplit{}, map[string][]byte{}
	decoder := engine.ValueDecoder(c.part, c.splits)
	read := func(table *journal.SavedTable, pair journal.Pair) {
		was := restoredSplit{worker: int(table.Worker)}
		if _, err := decoder.Decode(pair.Value, &was.savedSplit, nil); err != nil {
			in.node.Misfit(err)
		}
		saved[string(pair.Key)] = was
	}
	for slot, table := range c.part.Restored() {
		for _, pair := range table.Pairs {
			if slot == schemasSlot {
				schemas[string(pair.Key)] = pair.Value
			} else {
				read(table, pair)
			}
		}
	}
	return saved, schemas
}

// startOfNew gives the earliest time that a split which the checkpoint lacks can still have, if there is one.
func (c *cursors[T]) startOfNew(saved map[string]restoredSplit) (earliest *lattice.Time) {
	in := c.in
	if _, resumed := in.node.Resumed(); !resumed {
		return &lattice.Time{}
	}
	for _, was := range saved {
		if !was.Stopped && (earliest == nil || was.At.Before(*earliest)) {
			earliest = &was.At
		}
	}
	return earliest
}

// rewind undoes what was read of a body before a process was lost, if no checkpoint has its split.
func (c *cursors[T]) rewind(s *split[T]) {
	n := c.in.node
	schema := s.cursor.schema(n)
	start := n.Worker.Run().Pristine(n.Name+" "+s.label, func() []byte {
		encoded, err := s.cursor.append(nil)
		check(n, err)
		return encoded
	})
	if start != nil {
		check(n, s.cursor.decode(schema, start))
	}
}

func (c *cursors[T]) resume(s *split[T], was *savedSplit, schemas map[string][]byte) {
	in := c.in
	s.cursor.schema(in.node)
	if was.Cursor != nil {
		if err := s.cursor.decode(schemas["cursor"], was.Cursor); err != nil {
			in.node.Fail(fmt.Errorf("split %s cannot resume: %w", s.label, err))
		}
	}
	s.at, s.control.At, s.inEpoch, s.clock.watermark = was.At, was.Advanced, was.InEpoch, was.Watermark
	s.clock.shown.Store(was.Watermark)
	if every := in.source.Every; s.inEpoch >= every && every > 0 {
		s.inEpoch = every - 1 // every: has been lowered
	}
	switch r := s.reader.(type) {
	case *sliceReader[T]:
		if r.next > len(r.records) {
			in.node.Fail(fmt.Errorf("the checkpoint has read %d records of split %s, which now has %d", r.next, s.label, len(r.records)))
		}
	case carrier[T]:
		if held := r.Body(); was.Carried != nil {
			held.carried = true
			if err := (&cursorOf[T]{&held.first, c.records}).decode(schemas["record"], was.Carried); err != nil {
				in.node.Misfit(err)
			}
		}
	case *relay[T]:
		check(in.node, r.keep(s.cursor))
	}
	c.own, s.changed, s.begun = append(c.own, s), true, was.Pinned
	if was.Stopped {
		in.end(s)
	} else {
		in.take(s)
	}
}

// position is called before a split is closed, as well as at each cut.
func (c *cursors[T]) position(s *split[T]) *savedSplit {
	in := c.in
	if s.last != nil {
		return s.last
	}
	saved := &savedSplit{At: s.at, Advanced: s.control.At, InEpoch: s.inEpoch, Watermark: s.clock.watermark, Stopped: s.stopped}
	var err error
	if r, piped := s.reader.(*relay[T]); piped {
		r.describe(saved)
	} else {
		saved.Cursor, err = s.cursor.append(nil)
	}
	if r, ok := s.reader.(carrier[T]); ok && r.Body().carried && err == nil {
		saved.Carried, err = c.records.Append(nil, &r.Body().first)
	}
	check(in.node, err)
	return saved
}

func (c *cursors[T]) save(to *engine.Saver) {
	in := c.in
	carrying := in.node.Worker.Carrying()
	for i, s := range c.own {
		if i == 0 {
			c.part.Put(to, schemasSlot, []byte("cursor"), s.cursor.schema(in.node))
			c.part.Put(to, schemasSlot, []byte("record"), c.records.Schema())
		}
		if !s.changed && (carrying == c.carrying || !s.begun || s.stopped) {
			continue
		}
		saved := c.position(s)
		saved.Pinned, s.changed = carrying && s.begun && !s.stopped, false
		value, err := c.splits.Append(nil, saved)
		check(in.node, err)
		c.part.Put(to, splitsSlot, []byte(s.label), value)
	}
	c.carrying = carrying
}
