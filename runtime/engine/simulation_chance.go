package engine

import (
	"math/rand/v2"
	"time"

	"github.com/dfgen/dfgen/runtime/keyed"
)

// chance makes a simulation's choices. Even odds would keep the workers abreast
// and hide most races, so it has biases, and draws new ones now and then.
type chance struct {
	random *rand.Rand

	weights  []int // by worker: how likely it is to step next
	data     []int // by link: the most ticks that a parcel takes
	progress []int // by link, likewise for a change batch
	outside  int   // likewise for what passes between a worker and a helper
	burst    int   // the worker that stepped last goes on, but for one time in this many
	thirsty  bool  // steps run out of fuel early
	left     int   // steps until the biases change
	last     *actor
}

var (
	batchSizes = []int{1, 1, 2, 3, 8, 0} // zero is the real size
	latencies  = []int{0, 0, 0, 3, 10, 40, 200}
	weights    = []int{1, 8, 64, 64, 64}
	bursts     = []int{1, 1, 4, 32}
	spells     = []int{20, 100, 500, 5000}
)

func newChance(seed uint64, workers int) *chance {
	c := &chance{
		random:  rand.New(rand.NewPCG(seed, keyed.Hash(0, seed))),
		weights: make([]int, workers), data: make([]int, workers*workers), progress: make([]int, workers*workers),
	}
	c.rebias()
	return c
}

func (c *chance) oneOf(values []int) int { return values[c.random.IntN(len(values))] }

func (c *chance) rebias() {
	for i := range c.weights {
		c.weights[i] = c.oneOf(weights)
	}
	for _, links := range [][]int{c.data, c.progress} {
		common, alike := c.oneOf(latencies), c.random.IntN(2) == 0
		for i := range links {
			if links[i] = common; !alike {
				links[i] = c.oneOf(latencies)
			}
		}
	}
	c.outside, c.burst, c.left = c.oneOf(latencies), c.oneOf(bursts), c.oneOf(spells)
	c.thirsty = c.random.IntN(4) == 0
}

func (c *chance) batchSize() int { return c.oneOf(batchSizes) }

// pick gives the actor that steps next, or nil if none is ready.
func (c *chance) pick(ready []*actor) *actor {
	if len(ready) == 0 {
		return nil
	}
	if c.left--; c.left == 0 {
		c.rebias()
	}
	total := 0
	for _, a := range ready {
		if a == c.last && c.random.IntN(c.burst) > 0 {
			return a
		}
		total += c.weights[a.index]
	}
	for i, lot := 0, c.random.IntN(total); lot >= 0; i++ {
		c.last = ready[i]
		lot -= c.weights[c.last.index]
	}
	return c.last
}

func (c *chance) dataDelay(from, to int) int { return c.upTo(c.data[from*len(c.weights)+to]) }

func (c *chance) progressDelay(from, to int) int { return c.upTo(c.progress[from*len(c.weights)+to]) }

func (c *chance) outsideDelay() int { return c.upTo(c.outside) }

func (c *chance) upTo(most int) int { return c.random.IntN(most + 1) }

// fuel may cut what a step has left, so that small programs are suspended
// where only large ones otherwise are.
func (c *chance) fuel(left int) int {
	if c.thirsty {
		return min(left, c.upTo(8))
	}
	return left
}

// pause gives how long the clock moves after a step. It must move sometimes, or
// a busy run would never reach a timer.
func (c *chance) pause() time.Duration {
	if c.random.IntN(128) > 0 {
		return 0
	}
	return time.Duration(c.upTo(int(time.Millisecond)))
}
