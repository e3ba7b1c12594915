package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

const (
	// A combiner sends its keys when it has this many, or many more if they fit an array.
	combinedKeys     = 1<<17 + 1
	combinedIntegers = 1 << 22
	// Many keys miss the cache, which a fold can overlap and a loop cannot. So a combiner gives
	// up at cachedKeys if few have repeated by then, unless records would then cross a network.
	cachedKeys = 1 << 14
	// A combiner that did not halve the records rests for a number of batches,
	// which grows while that keeps happening.
	firstRest   = 16
	longestRest = 1 << 14
)

// Combiner folds records on the worker that makes them, and sends a fold only
// the partial results. It switches itself off while keys seldom repeat.
type Combiner[K comparable, V, A any] struct {
	// While On, a loop folds into Groups and counts in Hits the keys that
	// Find found. Otherwise it sends each value through Raw.
	On     bool
	Groups keyed.Table[K, A]
	Hits   int
	Raw    *engine.Sender[keyed.Entry[K, V]]
	// Rekey, if set, gives the true hash and key for a key of Groups.
	Rekey func(K) (uint64, K)

	node     *engine.Node
	partials *engine.Sender[keyed.Entry[K, A]]
	at       lattice.Time
	listed   bool
	resting  int // batches until it is on again
	rest     int

	impatient bool // it may give up at cachedKeys; with strings, which miss twice, it always may

	whole      engine.Buffer // this, or the [PaneCombiner] that it is part of
	parkedKeys int           // those that that one has hashed in other tables
}

// NewCombiner connects a node to a fold that can merge, at its inputs for values
// and for partial results. own is as in [Keys].
func NewCombiner[K comparable, V, A any](from *engine.Node, values, partials progress.Location, own func(K) K) *Combiner[K, V, A] {
	c := &Combiner[K, V, A]{
		On: true, node: from, rest: firstRest, impatient: own != nil || !from.Worker.Run().Clustered(),
		Raw: engine.NewSender[keyed.Entry[K, V]](from, values), partials: engine.NewSender[keyed.Entry[K, A]](from, partials),
	}
	c.whole = c
	c.Groups.Init(from.Worker.Seed(), own)
	return c
}

// Begin sets the time of the records that follow.
func (c *Combiner[K, V, A]) Begin(at lattice.Time) {
	if !c.listed {
		c.listed = true
		c.node.Defer(c)
	} else if at != c.at {
		c.Flush()
	}
	c.at = at
	c.wake(at)
	if c.On {
		c.Groups.StartPostponing()
	}
}

// wake counts a batch towards the end of a rest.
func (c *Combiner[K, V, A]) wake(at lattice.Time) {
	if !c.On {
		c.resting--
		c.On = c.resting <= 0
	}
	if !c.On {
		c.Raw.Begin(at)
	}
}

// Insert is [keyed.Table.Insert], for a key that Groups.Find did not find.
func (c *Combiner[K, V, A]) Insert(hash uint64, key K) (*A, bool) {
	// Small integers may yet fit an array.
	if c.full() || c.Groups.Hashed() == cachedKeys && c.Hits < cachedKeys/4 && c.impatient && keyed.Small(hash) >= keyed.SmallBound {
		c.whole.Flush()
	}
	value, added := c.Groups.Insert(hash, key)
	if !added {
		c.Hits++
	}
	return value, added
}

func (c *Combiner[K, V, A]) full() bool {
	return c.parkedKeys+c.Groups.Hashed() >= combinedKeys || c.Groups.Len() >= combinedIntegers
}

// Flush implements [engine.Buffer].
func (c *Combiner[K, V, A]) Flush() {
	c.Groups.Settle()
	hashed, full := c.Groups.Hashed(), c.full()
	if c.Groups.Len() == 0 {
		return
	}
	c.partials.Begin(c.at)
	for group := range c.Groups.Drain() {
		if c.Rekey != nil {
			group.Hash, group.Key = c.Rekey(group.Key)
		}
		c.partials.Owner(group.Hash).Push(group)
	}
	c.judge(c.arrayPays() && c.Hits >= hashed, full)
}

// arrayPays is lenient, since an array is cheap and every key is new at first: it
// gives up once the new keys lead the repeated ones by as many as there are places.
func (c *Combiner[K, V, A]) arrayPays() bool {
	surplus, least := c.Groups.Surplus, -c.Groups.Slots()
	c.Groups.Surplus = min(max(surplus, least), 0)
	return surplus >= least
}

// judge starts a rest unless the records just sent were worth combining.
func (c *Combiner[K, V, A]) judge(paid, full bool) {
	if paid {
		c.rest = firstRest
	} else if c.On {
		c.On, c.resting, c.rest = false, c.rest, min(8*c.rest, longestRest)
		if full {
			c.resting = max(c.resting, longestRest/8) // such a trial is dear
		}
		c.Raw.Begin(c.at)
	}
	c.Hits = 0
}

// Commit implements [engine.Buffer].
func (c *Combiner[K, V, A]) Commit() {
	c.Flush()
	c.listed = false
}

// Discard implements [engine.Buffer].
func (c *Combiner[K, V, A]) Discard() {
	c.Groups.Clear()
	c.Hits, c.listed = 0, false
}

// Total is a combiner for a fold with no key. A loop keeps Value in a variable
// of its own while it runs.
type Total[A any] struct {
	Value A
	Any   bool // Value has a record in it

	node     *engine.Node
	partials *engine.Sender[keyed.Entry[Whole, A]]
	at       lattice.Time
	listed   bool
}

// NewTotal connects a node to a fold that can merge.
func NewTotal[A any](from *engine.Node, partials progress.Location) *Total[A] {
	return &Total[A]{node: from, partials: engine.NewSender[keyed.Entry[Whole, A]](from, partials)}
}

// Begin sets the time of the records that follow, and gives Value and Any.
func (t *Total[A]) Begin(at lattice.Time) (A, bool) {
	if !t.listed {
		t.listed = true
		t.node.Defer(t)
	} else if at != t.at {
		t.Flush()
	}
	t.at = at
	return t.Value, t.Any
}

// Flush implements [engine.Buffer].
func (t *Total[A]) Flush() {
	if t.Any {
		t.partials.Begin(t.at)
		t.partials.First().Push(Ungrouped(t.Value))
		t.Value, t.Any = *new(A), false
	}
}

// Commit implements [engine.Buffer].
func (t *Total[A]) Commit() {
	t.Flush()
	t.listed = false
}

// Discard implements [engine.Buffer].
func (t *Total[A]) Discard() { t.Value, t.Any, t.listed = *new(A), false, false }
