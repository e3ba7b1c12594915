package flowtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/internal/handle"
)

// RunAcross runs a dataflow as several processes, which share out the schedule's workers, and
// gives process 0's result. Each process gets its dataflow from a call of start. Their frames
// take random times on the virtual clock.
//
// A durable dataflow also takes checkpoints, and meets faults, which RunAcross describes:
// processes are killed, stopped, cut off and paused, a paused one may be replaced before it
// wakes, and all may start again in another number. They are restarted as a cluster's engine would.
//
// Unlike Run, it lets workers run at once. So a seed replays the layout and the faults, but not each step.
func (s *Schedule) RunAcross(ctx context.Context, start func() *flow.Dataflow) (faults []string, err error) {
	random := rand.New(rand.NewPCG(s.Seed(), uint64(s.Workers())))
	c := &cluster{
		ctx: ctx, start: start, random: random, workers: s.Workers(), bucket: &bucket{files: map[string][]byte{}},
		batch: oneOf(random, 1, 2, 3, 8, 0), interval: oneOf(random, 20*time.Microsecond, time.Millisecond, time.Hour),
		due: make(chan struct{}, 1), exits: make(chan exit),
	}
	defer c.killAll()
	c.startAll()
	err = c.supervise()
	return c.faults, err
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// mostFaults is how many a run meets before it may finish.
const mostFaults = 5

// cluster is the engine that starts simulated processes, and the source of their faults.
type cluster struct {
	ctx      context.Context
	start    func() *flow.Dataflow
	random   *rand.Rand
	workers  int
	batch    int
	interval time.Duration
	bucket   *bucket

	net       *network
	processes []*process // by index
	running   sync.WaitGroup
	exits     chan exit
	durable   bool
	faults    []string
	countdown int           // of frames, to the next fault; guarded by the network's mutex
	due       chan struct{} // rung when that ends
}

type process struct {
	*member
	workers int
	cancel  context.CancelFunc
	ended   chan struct{}
	ignored chan struct{} // closed when its result no longer matters
}

type exit struct {
	*process
	err error
}

func (c *cluster) startAll() {
	shares := []int{c.workers}
	if c.workers > 1 {
		shares = make([]int, 2+c.random.IntN(min(c.workers, 4)-1))
		for worker := range c.workers {
			if worker >= len(shares) {
				worker = c.random.IntN(len(shares))
			}
			shares[worker]++
		}
	}
	c.net = &network{
		changed: make(chan struct{}), joining: make([]*member, len(shares)), random: rand.New(rand.NewPCG(c.random.Uint64(), 0)),
		latency: oneOf(c.random, time.Microsecond, 30*time.Microsecond, time.Millisecond), onFrame: c.countFrame,
	}
	c.processes = make([]*process, len(shares))
	for index, workers := range shares {
		c.launch(index, workers)
	}
	c.planFault()
}

func (c *cluster) launch(index, workers int) {
	ctx, cancel := context.WithCancel(c.ctx)
	p := &process{&member{net: c.net, index: index, size: len(c.processes)}, workers, cancel, make(chan struct{}), make(chan struct{})}
	program := handle.Cast[engine.Program](c.start())
	config := engine.Config{Workers: workers, Batch: c.batch, Network: p.member, Rejoining: func(error) {}}
	if c.processes[index], c.durable = p, program.Durable(); c.durable {
		config.Checkpoints = engine.Checkpointing{Store: store{c.bucket, p.member}, Interval: c.interval}
	}
	c.running.Go(func() {
		err := program.Run(ctx, config)
		close(p.ended)
		select {
		case c.exits <- exit{p, err}:
		case <-p.ignored:
		}
	})
}

func (c *cluster) planFault() {
	if c.durable && len(c.faults) < mostFaults {
		frames := 1 + c.random.IntN(4<<c.random.IntN(8))
		c.net.change(func() { c.countdown = frames })
	}
}

func (c *cluster) countFrame() {
	if c.countdown--; c.countdown == 0 {
		select {
		case c.due <- struct{}{}:
		default:
		}
	}
}

func (c *cluster) supervise() error {
	results := map[int]error{}
	for len(results) < len(c.processes) {
		select {
		case <-c.due:
			if len(results) == 0 {
				c.strike()
			}
		case e := <-c.exits:
			if e.process != c.processes[e.index] {
				continue
			}
			results[e.index] = e.err
			switch {
			case len(c.faults) == 0:
			case e.index == 0 && e.err == nil:
				return nil // a process that missed the end has nobody to join
			case mentions(e.err, checkpoint.ErrTakenOver), mentions(e.err, errAlone):
				clear(results)
				c.restartAll()
			}
		}
	}
	for index, err := range results {
		if (err == nil) != (results[0] == nil) {
			return fmt.Errorf("flowtest: process %d disagrees with process 0 about the end: %w", index, errors.Join(err, results[0]))
		}
	}
	return results[0]
}

// mentions is errors.Is for an error that may have come from another process, as text.
func mentions(err, cause error) bool {
	return err != nil && strings.Contains(err.Error(), cause.Error())
}

func (c *cluster) strike() {
	p, long := oneOf(c.random, c.processes...), 3*timeout
	fault := oneOf(c.random, "killed", "killed", "stopped", "delayed", "cut off", "paused", "paused and replaced", "killed with the rest")
	c.faults = append(c.faults, fmt.Sprintf("process %d of %d was %s", p.index, p.size, fault))
	switch fault {
	case "killed":
		c.kill(p)
		c.launch(p.index, p.workers)
	case "stopped":
		close(p.ignored)
		p.cancel()
		<-p.ended
		c.launch(p.index, p.workers)
	case "delayed":
		c.net.change(func() { p.cutOff(timeout / 2) })
	case "cut off":
		c.net.change(func() { p.cutOff(long) })
	case "paused":
		c.net.change(func() { p.cutOff(long); p.thawed = p.back })
	case "paused and replaced":
		// It wakes at about the time that its successor is at work.
		pause := 2*timeout + time.Duration(c.random.Int64N(int64(20*c.net.latency)))
		c.net.change(func() { p.cutOff(pause); p.thawed, p.replaced = p.back, true })
		close(p.ignored)
		time.Sleep(2 * timeout)
		c.launch(p.index, p.workers)
	default:
		c.restartAll()
		return
	}
	c.planFault()
}

// kill returns when the process's goroutines have ended. Meanwhile they can reach nothing.
func (c *cluster) kill(p *process) {
	close(p.ignored)
	p.net.change(func() { p.dead = true; p.sever(time.Now()) })
	p.cancel()
	<-p.ended
}

func (c *cluster) killAll() {
	for _, p := range c.processes {
		c.kill(p)
	}
	c.running.Wait()
}

func (c *cluster) restartAll() {
	c.killAll()
	c.startAll()
}
