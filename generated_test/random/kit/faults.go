package kit

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// MostFaults is how many a run injects, so that a block with more retries never gives up.
const MostFaults = 20

var errInjected = errors.New("an injected fault")

// injector decides which calls fail. A simulation makes its calls one at a time,
// so there the seed decides everything.
type injector struct {
	random   *rand.Rand
	rarity   int // one call in so many fails
	injected int
	hangs    int // how many calls may yet outlast the timeout
	timeout  time.Duration
	blocks   map[int]*blockHistory
}

func newInjector(seed uint64) injector {
	random := rand.New(rand.NewPCG(seed, 2))
	return injector{random: random, rarity: 2 << random.IntN(6), timeout: time.Hour, blocks: map[int]*blockHistory{}}
}

// Faults injects faults into the functions of one outermost stable block. The zero value injects none.
type Faults struct {
	log   *Log
	block int
}

// In gives the faults of a block. Block zero is outside them all, and has none.
func (l *Log) In(block int) Faults { return Faults{l, block} }

// Draw now and then gives an error that stabilizes.
func (f Faults) Draw() error {
	if f.log == nil {
		return nil
	}
	f.log.pulse()
	f.log.mutex.Lock()
	defer f.log.mutex.Unlock()
	if !f.strikes() {
		return nil
	}
	return flow.Stabilize(errInjected)
}

func (f Faults) strikes() bool {
	l := f.log
	if f.block == 0 || l.injected == MostFaults || l.random.IntN(l.rarity) != 0 {
		return false
	}
	l.injected++
	f.history().noteFault()
	return true
}

// Flaky is [Unless] with faults.
func Flaky[T any](f Faults, refused bool, value T) (T, error) {
	if err := f.Draw(); err != nil {
		return value, err
	}
	return Unless(refused, value)
}

// Folding gives a fold's function that fails after it has changed the accumulator.
func Folding[A any](f Faults, add func(*A, Rec)) func(*A, Rec) error {
	return func(total *A, r Rec) error {
		add(total, r)
		return f.Draw()
	}
}

// Number is [Number] with faults.
func (f Faults) Number(seen *int, r Rec) (Rec, error) { return Number(seen, r), f.Draw() }

// Timeout is for the block, or one in it.
func (f Faults) Timeout() time.Duration {
	f.log.mutex.Lock() // simulated processes are set up at once
	defer f.log.mutex.Unlock()
	f.history().mayTimeOut = true
	return f.log.timeout
}

// Hang is [Blocking], but now and then waits for a timeout.
func (f Faults) Hang(ctx context.Context, r Rec) Rec {
	l := f.log
	l.mutex.Lock()
	hangs := l.hangs > 0 && f.strikes()
	if hangs {
		l.hangs--
	}
	l.mutex.Unlock()
	if hangs {
		<-ctx.Done()
	}
	return r
}

// Doomed says whether a record makes its section give up.
func Doomed(r Rec) bool { return r.B%6 == 0 }

// Doom stabilizes at each try of such a record.
func Doom(r Rec) error {
	if Doomed(r) {
		return flow.Stabilize(errInjected)
	}
	return nil
}

// Reserve is [Log.Put] with a compensation. So the log ends up right only if the
// compensations of undone work run, and no others.
func (f Faults) Reserve(ctx context.Context, refused bool, site int, t flow.Time, r Rec) error {
	if refused {
		return errRefused
	}
	l, reserved := f.log, true
	l.Put(site, t, r)
	flow.OnRollback(ctx, func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		if !reserved {
			l.complaints = append(l.complaints, fmt.Errorf("the compensation for %v ran twice", sighting(site, t, r)))
			return
		}
		i := slices.Index(l.seen, sighting(site, t, r))
		l.seen, reserved = slices.Delete(l.seen, i, i+1), false
		l.compensated++
	})
	return f.Draw()
}
