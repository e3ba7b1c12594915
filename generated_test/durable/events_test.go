package durable

import (
	"errors"
	"math/rand/v2"
	"sync"

	"github.com/dfgen/dfgen/runtime/flow"
)

// someEvents gives splits of events, a few of them out of order. No two have one time.
func someEvents(seed uint64, splits, each int) [][]event {
	random, all := rand.New(rand.NewPCG(seed, 0)), make([][]event, splits)
	for id := range splits * each {
		all[id%splits] = append(all[id%splits], event{Key: random.IntN(23), ID: id, At: 2*id + int(seed%2)})
	}
	return all
}

func disordered(splits [][]event) [][]event {
	for _, events := range splits {
		for i := 10; i < len(events); i += 10 {
			back := 1 + i/10%3
			events[i], events[i-back] = events[i-back], events[i]
		}
	}
	return splits
}

const noQuota = -1

func scripts(splits [][]event, quota, perEpoch int) (bodies []*script) {
	for _, events := range splits {
		bodies = append(bodies, &script{events: events, quota: quota, perEpoch: perEpoch})
	}
	return bodies
}

func blockingScripts(splits [][]event, quota, perEpoch int) (bodies []*blockingScript) {
	for _, s := range scripts(splits, quota, perEpoch) {
		bodies = append(bodies, &blockingScript{*s})
	}
	return bodies
}

// flaky gives a function that fails once for some events.
func flaky() transient {
	var failed sync.Map
	return func(e event) error {
		if e.ID%101 != 7 {
			return nil
		}
		if _, again := failed.LoadOrStore(e.ID, true); again {
			return nil
		}
		return flow.Stabilize(errors.New("flaked"))
	}
}
