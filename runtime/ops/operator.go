package ops

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
	"github.com/dfgen/dfgen/runtime/internal/pages"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Operator runs a custom operator whose instances are of type S: one for the
// worker, or one for each key K. The node's last output holds the capabilities
// of pending notifications.
type Operator[K comparable, S any] struct {
	// What each notification reads comes first, to share cache lines.
	node  *engine.Node
	sight progress.Sight // of the one input that a lone instance's notifications wait for
	// Notify delivers one notification.
	Notify func(at lattice.Time, instance *Instance[K, S])
	touch  func(*Instance[K, S]) // if [KeepOperator] sets it, comes before a method is called on an instance
	op     handle.Op
	// Own is the worker's instance. A keyed operator calls only Start on it.
	Own Instance[K, S]
	// Start, if set, is called once, holding each output's initial capability.
	Start func()

	build     func() S
	started   bool
	keys      Keys[K]
	keyed     shelf[K, *Instance[K, S]]
	instances *keyed.Table[K, *Instance[K, S]] // its one table; nil without a key
	current   *Instance[K, S]
	warmer    pages.Warmer[Instance[K, S]]
	awaited   []progress.Location
	requests  shelf[*Instance[K, S], struct{}] // the instances that have asked for each time

	// These are set by [KeepOperator], if the run has a use for them.
	orphans map[*Instance[K, S]]bool                                      // with checkpoints and a key: those that were forgotten
	outputs map[string]func(at lattice.Time, dropped bool) unsafe.Pointer // each revives a saved capability
}

// Instance is a user's value, and the key that it belongs to.
type Instance[K comparable, S any] struct {
	State S
	hash  uint64
	key   K

	mark      engine.Mark
	asked     []lattice.Time // with checkpoints and a key: the notifications that it awaits
	forgotten bool
}

// Zero builds an instance for an operator that is given none.
func Zero[S any]() (zero S) { return zero }

// SameTime is the summary that does not advance.
var SameTime = []lattice.Time{{}}

// NewOperator makes a node a custom operator with the named inputs.
func NewOperator[K comparable, S any](n *engine.Node, build func() S, inputs ...string) *Operator[K, S] {
	o := &Operator[K, S]{node: n, build: build}
	o.op = handle.Op{Node: n, Depth: n.Depth, Confined: n.Confined(), Inputs: inputs, Instances: o}
	if o.current = &o.Own; n.Checkpointed() {
		o.outputs = map[string]func(lattice.Time, bool) unsafe.Pointer{}
	}
	n.OnBuilt(o.finish)
	o.requests.init(n, n.Outputs[len(n.Outputs)-1], new(Keys[*Instance[K, S]]))
	n.OnRevert(o.Leave)
	n.Start, n.Advance, n.Stuck = o.start, o.advance, o.stuck
	return o
}

func (o *Operator[K, S]) finish() {
	if o.auditNotifications(); o.instances == nil && o.requests.history == nil {
		if o.op.Requests = o.requests.times; len(o.awaited) == 1 {
			o.sight = o.node.Sight(o.awaited[0])
		}
	}
}

// PerKey gives each key an instance of its own. own is as in [Keys].
func (o *Operator[K, S]) PerKey(own func(K) K) {
	o.keys.Own = own
	o.keyed.init(o.node, engine.Nowhere, &o.keys)
	o.instances = o.keyed.at(lattice.Time{})
}

// NotifyAfter names the inputs that notifications wait for.
func (o *Operator[K, S]) NotifyAfter(inputs ...int) {
	for _, input := range inputs {
		o.awaited = append(o.awaited, o.node.Inputs[input])
		o.node.Watch(o.node.Inputs[input])
	}
}

// NotifiesNoOutput spares the other workers news of requests that can hold nothing
// back. A worker delivers its own before it finishes, since all are due by then.
// Sections and checkpoints do need to know of them.
func (o *Operator[K, S]) NotifiesNoOutput() {
	if !o.node.InStable() && !o.node.Checkpointed() {
		o.requests.init(o.node, engine.Nowhere, o.requests.keys)
	}
}

// Enter begins calls of the user's methods at one time.
func (o *Operator[K, S]) Enter(at lattice.Time, mayNotify bool) *flow.Op {
	o.op.At, o.op.InCall, o.op.MayNotify = at, true, mayNotify
	if o.touch != nil && o.instances == nil {
		o.touch(&o.Own)
	}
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
		if o.keys.Own != nil {
			key = o.keys.Own(key)
		}
		if o.keyed.history != nil {
			o.keyed.history.Replace(o.instances, hash, key, slot, true)
		}
		*slot = &Instance[K, S]{State: o.build(), hash: hash, key: key, mark: o.node.Mark()}
	}
	if o.current = *slot; o.touch != nil {
		o.touch(o.current)
	}
	return o.current
}

// Prefetch brings the instances for a batch into the cache.
func Prefetch[K comparable, S, T any](o *Operator[K, S], records []keyed.Entry[K, T]) {
	if o.instances.Len() < cachedRecords {
		return
	}
	keyed.Prefetch(o.instances, records)
	for i := range records {
		slot := o.instances.Index(keyed.Small(records[i].Hash))
		if slot == nil {
			slot = o.instances.Find(records[i].Hash, records[i].Key)
		}
		if slot != nil {
			o.warmer.Value(*slot)
		}
	}
}

// NotifyAt serves [flow.Op.NotifyAt].
func (o *Operator[K, S]) NotifyAt(t lattice.Time) {
	if o.op.Requests != nil {
		engine.Request(o.op.Requests, t)
		return
	}
	askers, hash := o.requests.at(t), keyed.Hash(0, o.current.hash)
	value, added := askers.Insert(hash, o.current)
	if added && o.requests.history != nil {
		o.requests.history.Replace(askers, hash, o.current, value, true)
	}
	if added && o.orphans != nil {
		if o.current.asked = append(o.current.asked, t); o.current.forgotten {
			o.orphans[o.current] = true
		}
	}
}

// Forget serves [flow.Op.Forget].
func (o *Operator[K, S]) Forget() {
	if o.instances == nil {
		o.op.Check("Forget", errors.New("only an operator that reads a key has instances to forget"))
	}
	if slot := o.instances.Lookup(o.current.hash, o.current.key); slot != nil && *slot == o.current {
		if o.keyed.history != nil {
			o.keyed.history.Replace(o.instances, o.current.hash, o.current.key, slot, false)
		}
		o.instances.Delete(o.current.hash, o.current.key)
		if o.current.forgotten = true; len(o.current.asked) > 0 {
			o.orphans[o.current] = true
		}
	}
}

func (o *Operator[K, S]) start() {
	if o.node.Undoable() {
		o.node.OnUndo(func() { o.node.Start, o.started = o.start, false })
	}
	if o.begin(); o.Start != nil {
		o.current = &o.Own
		o.Start()
	}
}

// begin is what a fresh start and a restore have in common.
func (o *Operator[K, S]) begin() {
	if o.started, o.Own.mark, o.Own.asked = true, o.node.Mark(), nil; o.hasOwn() {
		o.Own.State = o.build()
	}
	for i := 0; o.Start != nil && i < len(o.node.Outputs); i++ {
		o.node.Release(o.node.Outputs[i], lattice.Time{})
	}
}

func (o *Operator[K, S]) hasOwn() bool { return o.instances == nil || o.Start != nil }

func (o *Operator[K, S]) advance() {
	for range timesPerStep {
		if o.sight.Known() {
			if lone := engine.Lone(o.op.Requests); lone != nil && o.sight.Allows(*lone) {
				o.node.Waiting = true
				return
			} else if lone != nil {
				engine.TakeLone(o.op.Requests)
				o.Notify(*lone, &o.Own)
				continue
			}
		}
		at, found := engine.FirstComplete(o.requests.times, o.awaited)
		if !found {
			return
		}
		if o.op.Requests != nil {
			o.requests.times.Take(at)
			o.Notify(at, &o.Own)
			continue
		}
		askers := o.requests.take(at)
		for asker := range askers.Drain() {
			if o.current = asker.Key; o.touch != nil {
				o.touch(o.current)
				o.current.asked = slices.DeleteFunc(o.current.asked, func(t lattice.Time) bool { return t == at })
			}
			o.Notify(at, o.current)
		}
		o.requests.put(askers)
	}
	o.node.Behind = true
	o.node.Activate()
}

func (o *Operator[K, S]) stuck() error {
	var held []error
	for _, output := range o.node.Outputs[:len(o.node.Outputs)-1] {
		for _, t := range o.node.Held(output) {
			held = append(held, fmt.Errorf("a capability on %s at time %v was never dropped", o.node.PortName(output), t.In(o.node.Depth)))
		}
	}
	return errors.Join(held...)
}
