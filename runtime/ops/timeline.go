package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Timed is a record with a time of its own, so that a batch can span times.
type Timed[T any] struct {
	At     lattice.Time
	Record T
}

// TimedOutlet is an outlet whose batches are at a lower bound on their records' times.
type TimedOutlet[T any] struct{ engine.Outlet[Timed[T]] }

func (o *TimedOutlet[T]) emit(at lattice.Time, record T) {
	o.Cover(at)
	o.Push(Timed[T]{at, record})
}

// timeline is the core of the nodes that keep a state S for each key, and take
// records and timers in lexicographic order of time. It has one input or two.
type timeline[K comparable, L, R, S any] struct {
	*engine.Node
	Keys[K]

	states       keyed.Table[K, S]
	agenda       *engine.Agenda[*instant[K, L, R]]
	spare        []*instant[K, L, R]
	complete     bool // a time waits until it is complete, not just until earlier ones are
	lastComplete bool // likewise, but only on the last input
	act          func(lattice.Time, *instant[K, L, R])
}

// instant is all that happens at one time.
type instant[K comparable, L, R any] struct {
	left   []keyed.Entry[K, L]
	right  []keyed.Entry[K, R]
	timers []keyed.Entry[K, struct{}]
}

const (
	// instantsPerStep is like timesPerStep, where most times have one record.
	instantsPerStep = 4096
	spareInstants   = 1 << 14
)

func (t *timeline[K, L, R, S]) init(n *engine.Node, complete bool, act func(lattice.Time, *instant[K, L, R])) {
	t.Node, t.complete, t.act = n, complete, act
	t.agenda = engine.NewAgenda[*instant[K, L, R]](n, n.Outputs[0])
	engine.NewQueue[keyed.Entry[K, L]](n, 0).Read = func(at lattice.Time, records []keyed.Entry[K, L]) {
		i := t.at(at)
		i.left = append(i.left, records...)
	}
	if len(n.Inputs) > 1 {
		engine.NewQueue[keyed.Entry[K, R]](n, 1).Read = func(at lattice.Time, records []keyed.Entry[K, R]) {
			i := t.at(at)
			i.right = append(i.right, records...)
		}
	}
	for _, input := range n.Inputs {
		n.Watch(input)
	}
	n.Start, n.Advance = func() { t.states.Init(n.Worker.Seed(), t.Own) }, t.advance
}

func (t *timeline[K, L, R, S]) at(at lattice.Time) *instant[K, L, R] {
	slot, added := t.agenda.Add(at)
	if last := len(t.spare) - 1; added && last >= 0 {
		*slot, t.spare = t.spare[last], t.spare[:last]
	} else if added {
		*slot = new(instant[K, L, R])
	}
	return *slot
}

// remind sets a timer for a key.
func (t *timeline[K, L, R, S]) remind(at lattice.Time, hash uint64, key K) {
	if t.Own != nil {
		key = t.Own(key)
	}
	i := t.at(at)
	i.timers = append(i.timers, keyed.Pair(hash, key, struct{}{}))
}

func (t *timeline[K, L, R, S]) advance() {
	for range instantsPerStep {
		if t.Waiting = !t.agenda.Empty(); !t.Waiting {
			return
		}
		at := t.agenda.First()
		for i, input := range t.Inputs {
			if t.Frontier(input).Precedes(at, 0, t.complete || t.lastComplete && i == len(t.Inputs)-1) {
				return
			}
		}
		i := t.agenda.Take(at)
		t.act(at, i)
		if small := cap(i.left)+cap(i.right)+cap(i.timers) <= 16; len(t.spare) < spareTables || small && len(t.spare) < spareInstants {
			clear(i.left)
			clear(i.right)
			clear(i.timers)
			i.left, i.right, i.timers = i.left[:0], i.right[:0], i.timers[:0]
			t.spare = append(t.spare, i)
		}
	}
	t.Activate()
}

// expiring is a state that lasts until a deadline, which writes put off.
type expiring[S any] struct {
	state    S
	deadline lattice.Time
}

// touch gives a key's state, and has it last until a deadline. A key has one
// timer, which is set again if it comes too soon.
func touch[K comparable, L, R, S any](
	t *timeline[K, L, R, expiring[S]], hash uint64, key K, at lattice.Time, span uint64,
) (state *S, added bool) {
	slot, added := t.states.Insert(hash, key)
	if slot.deadline = later(at, span); added {
		t.remind(slot.deadline, hash, key)
	}
	return &slot.state, added
}

// expire calls last, if it is set, for each key whose deadline has come, and forgets the key.
func expire[K comparable, L, R, S any](
	t *timeline[K, L, R, expiring[S]], at lattice.Time, timers []keyed.Entry[K, struct{}], last func(K, S),
) {
	for _, timer := range timers {
		slot := *t.states.Lookup(timer.Hash, timer.Key)
		if at.Epoch() < slot.deadline.Epoch() {
			i := t.at(slot.deadline)
			i.timers = append(i.timers, timer)
			continue
		}
		if t.states.Delete(timer.Hash, timer.Key); last != nil {
			last(timer.Key, slot.state)
		}
	}
}

// write is touch, for a time to live that may be none.
func write[K comparable, L, R, S any](t *timeline[K, L, R, expiring[S]], hash uint64, key K, at lattice.Time, ttl uint64) *S {
	if ttl > 0 {
		state, _ := touch(t, hash, key, at, ttl)
		return state
	}
	slot, _ := t.states.Insert(hash, key)
	return &slot.state
}
