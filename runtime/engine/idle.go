package engine

import (
	"runtime"
	"slices"
	"sync/atomic"
	"time"
)

const (
	// spinTime is about what parking and waking cost. A worker spins no longer,
	// and stops spinning while its waits are longer than that.
	spinTime = 50 * time.Microsecond
	// polls is how often a spinning worker looks for mail between yields.
	polls      = 1 << 10
	mostYields = 64
	// mostOnlooking is how often in a row a worker spins for news that gives it nothing to do.
	mostOnlooking = 8
)

// MaySpin reports whether the run has several workers, and a processor for each.
func (r *Run) MaySpin() bool { return r.spin && r.simulator == nil }

// idle returns when there may be something to do.
func (w *Worker) idle() {
	if w.onlooker++; !w.run.spin || w.onlooker > mostOnlooking || w.awaitsGoroutine() {
		w.park()
		return
	}
	if w.patient && w.poll() {
		return
	}
	start := time.Now()
	// The count is for a fake clock, which stands still while a goroutine runs.
	for yields := 0; w.patient && yields < mostYields && time.Since(start) < spinTime; yields++ {
		runtime.Gosched()
		if w.poll() {
			return
		}
	}
	parked := time.Now()
	w.park()
	w.patient = time.Since(parked) < 4*spinTime
}

// awaitsGoroutine reports whether a call or an input is to wake the worker. To spin
// would keep a processor from that goroutine, and Go from hearing from the network.
func (w *Worker) awaitsGoroutine() bool {
	return w.expected > w.sections || slices.ContainsFunc(w.guests, func(g *Worker) bool { return g.expectant.Load() })
}

// mayDoze reports whether no node waits for a frontier. The end of the run is then all that progress can tell
// the worker, and the last to send any sees that before it can park, and wakes the rest. That needs one process.
func (w *Worker) mayDoze() bool {
	return w.net != nil && w.bridge == nil && !slices.ContainsFunc(w.nodes, func(n *Node) bool { return n.Waiting })
}

func (w *Worker) poll() bool {
	for range polls {
		if w.hasMail() {
			return true
		}
	}
	return false
}

func (w *Worker) hasMail() bool { return w.signalled.Load() || w.net != nil && w.net.pending() }

func (w *Worker) park() {
	w.dozing.Store(!w.halting && !w.tracker.Done() && w.mayDoze())
	w.sleep()
	w.catchUp()
	w.dozing.Store(false)
}

// catchUp reads what a worker has dozed through. An inspection does it for one that is still parked.
func (w *Worker) catchUp() {
	for left := longestRing; left > 0 && w.dozing.Load() && w.net.pending(); left-- {
		w.net.receive()
	}
}

func (w *Worker) sleep() {
	r := w.run
	r.sleep.Lock()
	// Senders post and then look at asleep, so one of the two sides sees the other.
	w.asleep.Store(true)
	if w.hasMail() {
		w.asleep.Store(false)
		r.sleep.Unlock()
		return
	}
	if w.hopeless = len(w.sleepers) == 0 && w.expected == 0 && !w.awaitsCut(); w.hopeless {
		r.hopeless, r.wakings = r.hopeless+1, r.wakings+1
	}
	stuck := r.isStuck()
	r.sleep.Unlock()
	if stuck {
		r.abort(w.stuck())
	}
	if len(w.sleepers) == 0 {
		<-w.bell
		return
	}
	if wait := time.Until(w.firstAlarm()); w.timer == nil {
		w.timer = time.NewTimer(wait)
	} else {
		w.timer.Reset(wait)
	}
	select {
	case <-w.bell:
	case <-w.timer.C:
		w.rouse()
		<-w.bell
	}
}

// isStuck needs the sleep lock. Several processes must confer to tell.
func (r *Run) isStuck() bool { return r.hopeless == len(r.workers) && r.cluster == nil }

// rouse wakes the worker if it is parked.
func (w *Worker) rouse() {
	if w.asleep.Load() {
		w.ring()
	}
}

func (w *Worker) ring() {
	if w.guest != nil {
		if w.asleep.Swap(false) {
			w.host.Wake()
		}
		return
	}
	w.run.sleep.Lock()
	defer w.run.sleep.Unlock()
	w.unpark()
}

// unpark needs the run's sleep lock.
func (w *Worker) unpark() {
	if w.asleep.Swap(false) {
		if w.hopeless {
			w.run.hopeless, w.run.wakings = w.run.hopeless-1, w.run.wakings+1
		}
		w.bell <- struct{}{}
	}
}

// announce changes a flag by which workers stop, and signals them all in one stroke.
// One that saw it and parked before the rest were woken would think the run stuck.
func (r *Run) announce(flag *atomic.Bool, value bool) {
	r.sleep.Lock()
	defer r.sleep.Unlock()
	flag.Store(value)
	for _, w := range r.workers {
		w.signalled.Store(true)
		w.unpark()
	}
}

// ActivateAt has the node stepped no later than an instant.
func (n *Node) ActivateAt(instant time.Time) {
	if n.alarm.IsZero() {
		n.Worker.sleepers = append(n.Worker.sleepers, n)
	} else if n.alarm.Before(instant) {
		return
	}
	n.alarm = instant
}

func (w *Worker) firstAlarm() time.Time {
	return slices.MinFunc(w.sleepers, func(a, b *Node) int { return a.alarm.Compare(b.alarm) }).alarm
}

func (w *Worker) ringAlarms() {
	now := time.Now()
	w.sleepers = slices.DeleteFunc(w.sleepers, func(n *Node) bool {
		if n.alarm.After(now) {
			return false
		}
		n.alarm = time.Time{}
		n.Activate()
		return true
	})
}
