package flowtest

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing/synctest"

	"github.com/dfgen/dfgen/runtime/engine"
)

const (
	seedVariable      = "FLOWTEST_SEED"
	schedulesVariable = "FLOWTEST_SCHEDULES"
)

// Option changes which schedules [Run] tries.
type Option struct {
	apply func(*config)
}

type config struct {
	schedules int
	seed      uint64
	workers   []int
	maxSteps  int
}

// Schedules sets how many schedules are tried. The default is 100.
func Schedules(n int) Option { return Option{func(c *config) { c.schedules = n }} }

// Seed sets the first schedule's seed, from which the others count up. The default is 0.
func Seed(first uint64) Option { return Option{func(c *config) { c.seed = first }} }

// Workers sets the numbers of workers, which the schedules take in turn. The
// default is 1, 2, 3 and 5.
func Workers(counts ...int) Option { return Option{func(c *config) { c.workers = counts }} }

// MaxSteps sets how many steps a run may take before it counts as endless. The
// default is 2,000,000. A batch may be one record, and takes a few steps at each
// operator, so keep inputs small.
func MaxSteps(n int) Option { return Option{func(c *config) { c.maxSteps = n }} }

func configure(options []Option) (*config, error) {
	c := &config{schedules: 100, workers: []int{1, 2, 3, 5}, maxSteps: 2_000_000}
	for _, option := range options {
		option.apply(c)
	}
	if err := c.readEnvironment(); err != nil {
		return nil, err
	}
	switch {
	case c.schedules < 1:
		return nil, fmt.Errorf("%d schedules asked for; there must be at least 1", c.schedules)
	case c.maxSteps < 1:
		return nil, fmt.Errorf("MaxSteps is %d, and must be at least 1", c.maxSteps)
	case len(c.workers) == 0:
		return nil, errors.New("no number of workers was given")
	case slices.Min(c.workers) < 1 || slices.Max(c.workers) > engine.MaxWorkers:
		return nil, fmt.Errorf("%v workers asked for; each number must be from 1 to %d", c.workers, engine.MaxWorkers)
	}
	return c, nil
}

func (c *config) readEnvironment() (err error) {
	if text := os.Getenv(schedulesVariable); text != "" {
		if c.schedules, err = strconv.Atoi(text); err != nil {
			return fmt.Errorf("%s: %w", schedulesVariable, err)
		}
	}
	if text := os.Getenv(seedVariable); text != "" {
		if c.seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return fmt.Errorf("%s: %w", seedVariable, err)
		}
		c.schedules = 1
	}
	return nil
}

// schedule depends on the seed alone, not on how many came before, so that it replays.
func (c *config) schedule(seed uint64) *Schedule {
	return &Schedule{plan: engine.Simulation{
		Config: engine.Config{Workers: c.workers[seed%uint64(len(c.workers))]},
		Seed:   seed, MaxSteps: c.maxSteps, Settle: synctest.Wait,
	}}
}
