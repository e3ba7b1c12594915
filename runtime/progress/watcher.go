package progress

import "github.com/dfgen/dfgen/runtime/internal/bitset"

// A watcher is a node, as it is woken when a frontier moves. It points straight at what
// is read and written, since a round of a loop waits for each load on the way there.
type watcher struct {
	waiting *bool // nil if nothing watches the location
	member  bitset.Member
	next    *watcher
}

// Watch has Propagate add a member to its set when the frontier at a location moves while waiting is true.
func (t *Tracker) Watch(at Location, waiting *bool, member bitset.Member) {
	added := watcher{waiting: waiting, member: member}
	if earlier := t.watchers[at]; earlier.waiting != nil {
		added.next = &earlier
	}
	t.watchers[at] = added
}

// Watches reports whether Watch was called with a location and a flag.
func (t *Tracker) Watches(at Location, waiting *bool) bool {
	w := &t.watchers[at]
	for w != nil && w.waiting != waiting {
		w = w.next
	}
	return w != nil
}

func (t *Tracker) wake(at Location) {
	for w := &t.watchers[at]; w != nil && w.waiting != nil; w = w.next {
		if *w.waiting {
			w.member.Add()
		}
	}
}
