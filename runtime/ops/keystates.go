package ops

import (
	"math"
	"time"

	"github.com/dfgen/dfgen/runtime/keyed"
)

// keyStates is a timeline's state for each key. Only write and forget change it.
//
// Unless the span is forever, each key needs one timer at or before its due
// epoch. So timers follow from the states, and any further ones do no harm.
type keyStates[K comparable, S any] struct {
	Keys[K]

	shelf  shelf[K, keyState[S]]
	states *keyed.Table[K, keyState[S]] // its one table
	timers timers[K]
	// A rollback needs a copy of a state that is changed in place. inPlace asks for a deep one.
	inPlace bool
	copy    func(dst, src *keyState[S])
	span    uint64
	// onDue, if set, is called when a key's due epoch is complete. The key is
	// forgotten, unless that gives it a later one.
	onDue func(key K, due *keyState[S])
}

type keyState[S any] struct {
	state S
	due   uint64
	since uint64 // of a lookup's row, which is stored before earlier records are looked up
}

// forever is the span of states that never fall due.
const forever = math.MaxUint64

// lasting gives the span for a time to live, which is forever if that is zero.
func lasting(ttl time.Duration) uint64 { return uint64(ttl) - 1 }

// read gives a key's state, which must not be changed, or nil.
func (k *keyStates[K, S]) read(hash uint64, key K) *keyState[S] {
	if slot := k.states.Find(hash, key); slot != nil {
		return slot
	}
	return k.states.Lookup(hash, key)
}

// write gives a key's state for changing. A new one is due a span after the epoch.
func (k *keyStates[K, S]) write(hash uint64, key K, epoch uint64) (slot *keyState[S], added bool) {
	if k.shelf.history != nil {
		k.shelf.history.Touch(k.states, hash, key)
	}
	if slot = k.states.Find(hash, key); slot != nil {
		return slot, false
	}
	if slot, added = k.states.Insert(hash, key); added && k.span != forever {
		if k.Own != nil {
			key = k.Own(key)
		}
		slot.due = plus(epoch, k.span)
		k.timers.set(keyed.Pair(hash, key, slot.due))
	}
	return slot, added
}

// renew is write for a state that lasts a span from its last write.
func (k *keyStates[K, S]) renew(hash uint64, key K, epoch uint64) (state *S, added bool) {
	slot, added := k.write(hash, key, epoch)
	slot.due = plus(epoch, k.span)
	return &slot.state, added
}

func (k *keyStates[K, S]) forget(hash uint64, key K) {
	if k.shelf.history != nil {
		k.shelf.history.Touch(k.states, hash, key)
	}
	k.states.Delete(hash, key)
}

// fire acts on the first timer.
func (k *keyStates[K, S]) fire() {
	timer := k.timers.pop()
	slot := k.read(timer.Hash, timer.Key)
	if slot == nil {
		return
	}
	if slot.due <= timer.Value && k.onDue != nil {
		slot, _ = k.write(timer.Hash, timer.Key, timer.Value)
		k.onDue(timer.Key, slot)
	}
	if slot.due <= timer.Value {
		k.forget(timer.Hash, timer.Key)
	} else {
		k.timers.set(keyed.Pair(timer.Hash, timer.Key, slot.due))
	}
}
