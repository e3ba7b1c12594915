package ops

import (
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Lookup pairs each record with the table's latest for its key, as of the record's time.
type Lookup[K comparable, L, R any] struct {
	timeline[K, L, R, R]
	Out  engine.Outlet[Match[K, L, R]]
	Rest TimedOutlet[L]
}

// Match is a record and its row where they lie, so that a loop copies only what it
// needs. It is at the time of its batch, but for the epoch.
type Match[K comparable, L, R any] struct {
	Epoch uint64
	Left  *keyed.Entry[K, L]
	Right *R
}

// Bit gives 1 for true and 0 for false, with no branch.
func Bit[B ~bool](condition B) int {
	if condition {
		return 1
	}
	return 0
}

// firstInstant is the least epoch that is an event time.
const firstInstant = lattice.UnixZero + lattice.FirstSecond*1_000_000_000

// NewLookup makes a node a lookup, whose second input is the table. A ttl of zero keeps every key.
func NewLookup[K comparable, L, R any](n *engine.Node, ttl time.Duration) *Lookup[K, L, R] {
	l := new(Lookup[K, L, R])
	l.init(n, lasting(ttl), &l.Out, &l.Rest)
	l.takeSome, l.complete = l.takeSlab, true
	return l
}

// takeSlab deals with a stretch of time in which no row is replaced. It stores the
// stretch's rows first, so that its records need not be merged with them or each other.
func (l *Lookup[K, L, R]) takeSlab(s *strand[K, L, R], last uint64, lastComplete bool) bool {
	budget, start := l.budget, min(s.left.runs.first(), s.right.runs.first())
	end := s.left.horizon(last)
	for s.right.reaches(end) {
		epochs, rows := s.right.front(end)
		stored := l.store(s.left.runs.first(), epochs, rows)
		s.right.drop(stored, &l.rights)
		if l.budget -= stored; stored < len(rows) {
			end = epochs[stored] - 1
		} else if !s.left.reaches(epochs[stored-1]) {
			end = epochs[stored-1] // rows that come before every record are taken a run at a time
			break
		}
	}
	l.budget -= s.left.sweep(end, &l.lefts, func(epochs []uint64, records []keyed.Entry[K, L]) { l.find(s.first, epochs, records) })
	for fired := 0; fired < recordsPerStep && !l.timers.empty(); fired++ {
		timer := l.timers.first()
		if timer > last || timer == last && !lastComplete || s.left.reaches(timer) || s.right.reaches(timer) {
			break
		}
		if !l.awaitsTimers() && (timer >= start || start > last) {
			break
		}
		l.fire()
		l.budget--
	}
	return l.budget < budget
}

// store stops at a row that would replace one which the first waiting record may need.
func (l *Lookup[K, L, R]) store(waiting uint64, epochs []uint64, rows []keyed.Entry[K, R]) (stored int) {
	for i := range rows {
		slot, added := l.write(rows[i].Hash, rows[i].Key, epochs[i])
		if !added && waiting < epochs[i] {
			return i
		}
		due := uint64(forever) // for a row with no event time, which has no age
		if epochs[i] >= firstInstant {
			due = plus(epochs[i], l.span)
		}
		if !added && due < slot.due {
			l.timers.set(keyed.Pair(rows[i].Hash, rows[i].Key, due))
		}
		slot.state, slot.since, slot.due = rows[i].Value, epochs[i], due
	}
	return len(rows)
}

func (l *Lookup[K, L, R]) find(at lattice.Time, epochs []uint64, records []keyed.Entry[K, L]) {
	matches := matchRows(slices.Grow(l.Out.Records, len(records))[:len(records)], l.states, epochs, records)
	if l.Rest.Read != nil && len(matches) < len(records) {
		left := matches
		for i := range records {
			if len(left) > 0 && left[0].Left == &records[i] {
				left = left[1:]
			} else {
				*l.Rest.next(at.WithEpoch(epochs[i])) = records[i].Value
			}
		}
	}
	l.Out.Begin(at)
	l.Out.Records = matches
	l.Out.Flush()
}

// matchRows makes no call for most keys, so its variables stay in registers.
func matchRows[K comparable, L, R any](
	matches []Match[K, L, R], rows *keyed.Table[K, keyState[R]], epochs []uint64, records []keyed.Entry[K, L],
) []Match[K, L, R] {
	found := 0
	for i, epoch := range epochs[:len(records)] {
		entry := &records[i]
		row := rows.Index(keyed.Small(entry.Hash))
		if row == nil {
			row = rows.Find(entry.Hash, entry.Key)
		}
		if key := entry.Key; row == nil && key != key { //nolint:gocritic // Only a key that holds a NaN differs from itself.
			row = rows.Lookup(entry.Hash, key)
		}
		if row != nil && row.since <= epoch && epoch <= row.due {
			matches[found] = Match[K, L, R]{epoch, entry, &row.state}
			found++
		}
	}
	return matches[:found]
}
