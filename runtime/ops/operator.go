package ops

import (
	"errors"
	"fmt"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Operator runs a custom operator whose instances are of type S: one for the
// worker, or one for each key K. The node's last output holds the capabilities
// of pending notifications.
type Operator[K comparable, S any] struct {
	*engine.Node
	// Own is the worker's instance. A keyed operator calls only Start on it.
	Own Instance[K, S]
	// Start, if set, is called once, holding each output's initial capability.
	Start func()
	// Notify delivers one notification.
	Notify func(at lattice.Time, instance *Instance[K, S])

	op        handle.Op
	build     func() S
	instances *keyed.Table[K, *Instance[K, S]] // nil without a key
	ownKey    func(K) K
	current   *Instance[K, S]
	awaited   []progress.Location
	requests  *engine.Agenda[*keyed.Table[*Instance[K, S], struct{}]]
	tables    tables[*Instance[K, S], struct{}]
}

// Instance is a user's value, and the key that it belongs to.
type Instance[K comparable, S any] struct {
	State S
	hash  uint64
	key   K
}

// Zero builds an instance for an operator that is given none.
func Zero[S any]() (zero S) { return zero }

// SameTime is the summary that does not advance.
var SameTime = []lattice.Time{{}}

// NewOperator makes a node a custom operator with the named inputs.
func NewOperator[K comparable, S any](n *engine.Node, build func() S, inputs ...string) *Operator[K, S] {
	o := &Operator[K, S]{Node: n, build: build}
	o.op = handle.Op{Node: n, Inputs: inputs, Instances: o}
	o.current = &o.Own
	o.requests = engine.NewAgenda[*keyed.Table[*Instance[K, S], struct{}]](n, n.Outputs[len(n.Outputs)-1])
	n.Start, n.Advance, n.Stuck = o.start, o.advance, o.stuck
	return o
}

// PerKey gives each key an instance of its own. own is as in [Keys].
func (o *Operator[K, S]) PerKey(own func(K) K) {
	o.instances, o.ownKey = new(keyed.Table[K, *Instance[K, S]]), own
	o.instances.Init(o.Worker.Seed(), own)
}

// NotifyAfter names the inputs that notifications wait for.
func (o *Operator[K, S]) NotifyAfter(inputs ...int) {
	for _, input := range inputs {
		o.awaited = append(o.awaited, o.Inputs[input])
		o.Watch(o.Inputs[input])
	}
}

// Enter begins calls of the user's methods at one time.
func (o *Operator[K, S]) Enter(at lattice.Time, mayNotify bool) *flow.Op {
	o.op.At, o.op.InCall, o.op.MayNotify = at, true, mayNotify
	return handle.Cast[flow.Op](&o.op)
}

// Leave ends them.
func (o *Operator[K, S]) Leave() { o.op.InCall, o.op.MayNotify = false, false }

// For gives a key's instance, and makes it the one that is being called.
func (o *Operator[K, S]) For(hash uint64, key K) *Instance[K, S] {
	slot := o.instances.Find(hash, key)
	if slot == nil {
		slot, _ = o.instances.Insert(hash, key)
	}
	if *slot == nil {
		if o.ownKey != nil {
			key = o.ownKey(key)
		}
		*slot = &Instance[K, S]{o.build(), hash, key}
	}
	o.current = *slot
	return o.current
}

// NotifyAt serves [flow.Op.NotifyAt].
func (o *Operator[K, S]) NotifyAt(t lattice.Time) {
	askers, added := o.requests.Add(t)
	if o.instances == nil {
		return
	}
	if added {
		*askers = o.tables.get(o.Node, nil)
	}
	(*askers).Insert(keyed.Hash(0, o.current.hash), o.current)
}

// Forget serves [flow.Op.Forget].
func (o *Operator[K, S]) Forget() {
	if o.instances == nil {
		o.op.Check("Forget", errors.New("only an operator that reads a key has instances to forget"))
	}
	if slot := o.instances.Lookup(o.current.hash, o.current.key); slot != nil && *slot == o.current {
		o.instances.Delete(o.current.hash, o.current.key)
	}
}

func (o *Operator[K, S]) start() {
	o.auditNotifications()
	if o.instances == nil || o.Start != nil {
		o.Own.State = o.build()
	}
	if o.Start != nil {
		o.Start()
		for _, output := range o.Outputs {
			o.Release(output, lattice.Time{})
		}
	}
}

func (o *Operator[K, S]) advance() {
	for range timesPerStep {
		at, found := o.due()
		if !found {
			o.Waiting = !o.requests.Empty()
			return
		}
		askers := o.requests.Take(at)
		if askers == nil {
			o.Notify(at, &o.Own)
			continue
		}
		for asker := range askers.Drain() {
			o.current = asker.Key
			o.Notify(at, o.current)
		}
		o.tables.put(askers)
	}
	o.Activate()
}

func (o *Operator[K, S]) due() (lattice.Time, bool) {
candidates:
	for _, t := range o.requests.Earliest() {
		for _, input := range o.awaited {
			if o.Frontier(input).LessEq(t) {
				continue candidates
			}
		}
		return t, true
	}
	return lattice.Time{}, false
}

func (o *Operator[K, S]) stuck() error {
	var held []error
	for _, output := range o.Outputs[:len(o.Outputs)-1] {
		for _, t := range o.Held(output) {
			held = append(held, fmt.Errorf("a capability on %s at time %v was never dropped", o.PortName(output), t.In(o.Depth)))
		}
	}
	return errors.Join(held...)
}

// Output is one output of a custom operator.
type Output[T any] struct {
	*engine.Outlet[T]
	emitter handle.Emitter[T]
}

// NewOutput makes an operator's output with an index.
func NewOutput[T any, K comparable, S any](o *Operator[K, S], index int) *Output[T] {
	out := &Output[T]{emitter: handle.Emitter[T]{Op: &o.op, Location: o.Outputs[index]}}
	out.Outlet = &out.emitter.Outlet
	out.Init(o.Node)
	return out
}

// Allow gives an emitter that may send at the current time plus one of a summary's advances.
func (o *Output[T]) Allow(advances []lattice.Time) *flow.Out[T] {
	o.emitter.Advances = advances
	return handle.Cast[flow.Out[T]](&o.emitter)
}

// Forbid ends what Allow began.
func (o *Output[T]) Forbid() { o.emitter.Advances, o.emitter.Limit = nil, 0 }
