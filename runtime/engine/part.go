package engine

import (
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/internal/journal"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// durable is the part of a node that checkpoints use.
type durable struct {
	restorers  []func()
	headStarts []func(*Saver) bool
	savers     []func(*Saver)
	keptQueues int
	settings   string
	limit      string
	// Hash is a func(K) uint64 for the node's type of key, if it has one. Hashes are
	// not saved, because an edit to that type changes them.
	Hash any

	position
	positioned bool // its queue knows how far it has got, so that it can rest in mid-step
	resting    bool // its step is suspended at such a point
	overdrawn  bool
}

// Checkpointed reports whether the run takes checkpoints.
func (r *Run) Checkpointed() bool { return r.checkpointer != nil }

// Checkpointed reports whether checkpoints save the node's state.
func (n *Node) Checkpointed() bool { return n.Worker.run.checkpointer != nil }

// OnRestore has a function called before the first step, in a run that takes
// checkpoints. It should declare the node's parts, take over what was saved of
// them, and call OnSave. The first checkpoint after a restore starts from nothing.
func (n *Node) OnRestore(restore func()) {
	if n.Checkpointed() {
		n.restorers = append(n.restorers, restore)
	}
}

// OnSave has a function called at each cut, to save what changed since the last.
func (n *Node) OnSave(save func(*Saver)) { n.savers = append(n.savers, save) }

// Setting records a value without which the node's saved state would be misread.
func (n *Node) Setting(name string, value any) {
	if n.Checkpointed() {
		n.settings += fmt.Sprintf(", %s %v", name, value)
	}
}

// SavesOnlyFor records that the parts declared from now on leave out what one use does not need.
// They restore only for that use, though what was saved in full restores for it too.
func (n *Node) SavesOnlyFor(use string) { n.limit = ", only for " + use }

// Resumed reports whether the run goes on from a checkpoint, and with how many
// workers that was taken. It is for a function given to OnRestore, as is Known.
func (n *Node) Resumed() (workers int, resumed bool) {
	if snapshot := n.Worker.run.checkpointer.catalog.snapshot; snapshot != nil {
		return snapshot.Workers, true
	}
	return 0, false
}

// Known reports whether the node's operator was in the program that took that checkpoint.
func (n *Node) Known() bool { return n.Worker.run.checkpointer.catalog.known[n.Name] }

// Misfit ends a run because the node cannot take over what was saved of it.
func (n *Node) Misfit(why error) {
	n.Fail(fmt.Errorf("the saved state of %s cannot be restored: %w; %s", n.Name, why, wayOut(n.Name)))
}

// Owns reports whether a key's hash belongs to the node's worker.
func (n *Node) Owns(hash uint64) bool {
	return owner(hash, n.Worker.run.width) == n.Worker.index
}

// Inherits reports whether the node takes over what a worker had, by its number in the checkpoint.
func (n *Node) Inherits(worker int) bool { return worker%n.Worker.run.width == n.Worker.index }

// Saver gathers one worker's changes for one checkpoint.
type Saver struct {
	delta    journal.Delta
	later    []func()
	inner    []*Saver // those of the stable blocks that the worker leads
	finished time.Time
}

// Later has more saved once the workers have gone on, and before their next head
// start. It comes after all that they saved themselves.
func (s *Saver) Later(save func()) { s.later = append(s.later, save) }

func finishAll(savers []*Saver) []*journal.Delta {
	deltas := make([]*journal.Delta, len(savers))
	for i, s := range savers {
		for _, save := range s.later {
			save()
		}
		deltas[i] = &s.delta
	}
	return deltas
}

// Part is a named piece of a node's state. On each worker it has a table of
// bytes for each slot, which is usually a time.
type Part struct {
	node  *Node
	index uint32
	saved *savedPart
}

// Part declares one, with the schemas of its keys and values.
func (n *Node) Part(name string, keys, values []byte) *Part {
	p, shape := &Part{node: n}, n.Shape+n.settings
	p.index, p.saved = n.Worker.run.checkpointer.catalog.add(journal.Part{
		Operator: n.Name, Text: n.Text, Name: name, Shape: shape + n.limit + "; " + n.Sides, KeySchema: keys, ValueSchema: values,
	})
	if p.saved == nil {
		return p
	}
	savedShape, savedSides, _ := strings.Cut(p.saved.Shape, "; ")
	if savedShape != shape && savedShape != shape+n.limit {
		p.misfit(fmt.Errorf("it was saved with %s, and now has %s", savedShape, shape+n.limit))
	}
	if kind := changedSides(savedSides, n.Sides); kind != "" {
		p.misfit(fmt.Errorf("a %s has moved from one side of it to the other, so records would pass that twice or not at all", kind))
	}
	return p
}

func (p *Part) misfit(why error) {
	n := p.node
	n.Fail(fmt.Errorf("%s of %s cannot be restored: %w; %s", p.saved.subject(), n.Name, why, p.saved.wayOut(n.Name)))
}

// ShortName gives the last word of a location's name, which an edit elsewhere does not change.
func (n *Node) ShortName(at progress.Location) string {
	name := n.PortName(at)
	// A way in or out of a stable block goes by the streams at its ends, which matter only if there are several.
	if len(n.Inputs) == 1 && strings.Contains(name, " ") {
		return "in"
	}
	return name[strings.LastIndexByte(name, '.')+1:]
}

func (p *Part) table(slot lattice.Time) journal.Table {
	return journal.Table{Part: p.index, Worker: uint32(p.node.Worker.index), Slot: slot.Words()}
}

// Put saves a key's value.
func (p *Part) Put(s *Saver, slot lattice.Time, key, value []byte) {
	s.delta.Put(p.table(slot), key, value)
}

// Delete saves that a key is gone.
func (p *Part) Delete(s *Saver, slot lattice.Time, key []byte) { s.delta.Delete(p.table(slot), key) }

// Create saves that a slot has a table, even if that has no key.
func (p *Part) Create(s *Saver, slot lattice.Time) { s.delta.Append(p.table(slot), []byte{0}) }

// Drop saves that a slot's table is gone.
func (p *Part) Drop(s *Saver, slot lattice.Time) { s.delta.Drop(p.table(slot)) }

// Restored gives each table that any worker saved, with its slot, once.
func (p *Part) Restored() iter.Seq2[lattice.Time, *journal.SavedTable] {
	return func(yield func(lattice.Time, *journal.SavedTable) bool) {
		saved := p.saved
		if saved == nil {
			return
		}
		defer func() { p.saved = nil }()
		for i := range saved.tables {
			if !yield(lattice.FromWords(saved.tables[i].Slot), &saved.tables[i]) {
				return
			}
		}
	}
}

// Must gives a codec that the generator has vouched for, or ends the run.
func Must[T any](n *Node, compile func() (*codec.Codec[T], error)) *codec.Codec[T] {
	c, err := compile()
	if err != nil {
		n.Fail(fmt.Errorf("%w; run \"go generate\"", err))
	}
	return c
}

// KeyDecoder gives what reads a part's saved keys, or nil if it has none.
func KeyDecoder[T any](p *Part, c *codec.Codec[T]) *codec.Decoder[T] {
	if p.saved == nil {
		return nil
	}
	return decoder(p, c, p.saved.KeySchema)
}

// ValueDecoder is KeyDecoder for values.
func ValueDecoder[T any](p *Part, c *codec.Codec[T]) *codec.Decoder[T] {
	if p.saved == nil {
		return nil
	}
	return decoder(p, c, p.saved.ValueSchema)
}

func decoder[T any](p *Part, c *codec.Codec[T], schema []byte) *codec.Decoder[T] {
	d, err := c.Decoder(schema)
	if err != nil {
		p.misfit(err)
	}
	return d
}
