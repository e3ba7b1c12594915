package engine

import (
	"math"
	"slices"

	"github.com/dfgen/dfgen/runtime/progress"
)

// never is the tick at which nothing is due.
const never = math.MaxInt

// mailbox is a simulated worker's transport, and holds what is on its way there.
type mailbox struct {
	sim      *simulator
	owner    *Worker
	from     []channel // by sender
	firstDue int
}

// channel joins two workers. Data and progress each keep their order, and
// overtake one another freely.
type channel struct {
	parcels delayed[parcel]
	changes delayed[[]progress.Change]
}

// delayed is a queue whose items each wait for a tick, and for those before them.
type delayed[T any] struct {
	items []dueItem[T]
	head  int
}

type dueItem[T any] struct {
	due  int
	item T
}

func (d *delayed[T]) push(due int, item T) { d.items = append(d.items, dueItem[T]{due, item}) }

func (d *delayed[T]) firstDue() int {
	if d.head == len(d.items) {
		return never
	}
	return d.items[d.head].due
}

func (d *delayed[T]) pop() T {
	item := d.items[d.head].item
	if d.head++; 2*d.head >= len(d.items) {
		d.items, d.head = slices.Delete(d.items, 0, d.head), 0
	}
	return item
}

func (m *mailbox) send(to int, p parcel) {
	s, from := m.sim, m.owner.index
	target := &s.actors[to].mailbox
	parcels := &target.from[from].parcels
	parcels.push(s.tick+s.chance.dataDelay(from, to), p)
	target.firstDue = min(target.firstDue, parcels.firstDue())
}

func (m *mailbox) broadcast(changes []progress.Change) {
	s, from := m.sim, m.owner.index
	changes = slices.Clone(changes)
	s.audit.count(changes, 1)
	for to := range s.actors {
		if target := &s.actors[to].mailbox; to != from {
			batches := &target.from[from].changes
			batches.push(s.tick+s.chance.progressDelay(from, to), changes)
			target.firstDue = min(target.firstDue, batches.firstDue())
		}
	}
}

func (m *mailbox) pending() bool { return m.firstDue <= m.sim.tick }

func (m *mailbox) receive() {
	if m.pending() {
		m.deliver(m.sim.tick)
	}
}

// deliver hands over all that is due by a tick.
func (m *mailbox) deliver(tick int) {
	m.firstDue = never
	for i := range m.from {
		c := &m.from[i]
		for c.parcels.firstDue() <= tick {
			c.parcels.pop().arrive(m.owner)
		}
		for c.changes.firstDue() <= tick {
			for _, change := range c.changes.pop() {
				m.owner.tracker.Update(change.At, change.Time, change.Delta)
			}
		}
		m.firstDue = min(m.firstDue, c.parcels.firstDue(), c.changes.firstDue())
	}
}

// flush has nothing to do, since no parcel is held back.
func (*mailbox) flush() {}
