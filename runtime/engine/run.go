package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/dfgen/dfgen/runtime/peers"
)

// MaxWorkers is the most workers that a run may have. Every pair has a link,
// so memory grows with the square.
const MaxWorkers = 512

// Config is what a run's options set.
type Config struct {
	Workers     int
	Checkpoints Checkpointing
	Network     peers.Network // nil for a run in one process
	// Joining, if set, is called before each wait for the other processes.
	Joining func(*Graph)
	// Rejoining is told why, each time that the processes must find each other again.
	Rejoining func(error)
	// Batch, if not zero, overrides the number of records in a batch.
	Batch int
	// Begin, if set, is called before a run is set up. An error from it fails the run.
	Begin func(*Run) error
}

// Run is one execution of a program.
type Run struct {
	graph   *Graph
	parent  context.Context
	ctx     context.Context
	cancel  context.CancelCauseFunc
	workers []*Worker // this process's
	width   int       // the number of workers in all processes
	batch   int       // if not zero, overrides the number of records in a batch
	crowded bool      // there are many workers, and too few processors
	spin    bool      // whether an idle worker may keep its processor for a moment

	simulator    *simulator    // nil in a real run
	cluster      *cluster      // nil in a run of one process, and in a stable block
	checkpointer *checkpointer // nil without checkpoints
	transactions []*transaction

	blocks []*Stable // the outermost
	outer  *Run      // for the run inside one of those
	serial int       // tells such runs apart

	builders []func(*Node) // by node
	helpers  sync.WaitGroup
	cleanups []cleanup
	shared   map[any]Lock // by the identity of a user's value
	turn     *turn

	inspector *Inspector   // nil if nothing watches
	tallies   []blockTally // by outermost stable block

	sleep    sync.Mutex
	hopeless int    // workers asleep that only another worker could wake
	wakings  uint64 // how often that has changed
}

type cleanup struct {
	site string
	do   func(outcome error) error
}

// Run executes the program. It returns when every goroutine that it started has ended.
func (p *Program) Run(ctx context.Context, config Config) error {
	if config.Network != nil {
		return p.runAcross(ctx, config)
	}
	return p.newRun(ctx, config, nil).execute(p.setup, config)
}

func (c *Config) checkWorkers() error {
	if c.Workers < 1 || c.Workers > MaxWorkers {
		return fmt.Errorf("%d workers asked for; the number must be from 1 to %d", c.Workers, MaxWorkers)
	}
	return nil
}

// ownWorkers is one if the number asked for is wrong. The run is still set up, so
// that its bodies are closed, and its probes and the other processes told.
func (c *Config) ownWorkers() int {
	if c.checkWorkers() != nil {
		return 1
	}
	return c.Workers
}

func (r *Run) execute(setup Setup, config Config) error {
	if connect(r.workers); r.cluster != nil {
		r.cluster.connect(r)
		r.Go(clusterSite, r.cluster.detectStuck)
	}
	r.crowded = len(r.workers) > max(runtime.GOMAXPROCS(0), window)
	if config.Begin != nil {
		if err := config.Begin(r); err != nil {
			r.Refuse(r.graph.Name, err)
		}
	}
	if config.Checkpoints.Store != nil {
		r.guard(nil, func() { r.startCheckpoints(config.Checkpoints) })
	}
	if build := r.prepare(setup); build != nil {
		r.drive(build)
	}
	return r.finish()
}

func (p *Program) newRun(ctx context.Context, config Config, c *cluster) *Run {
	if err := config.checkWorkers(); err != nil {
		r := p.newRun(ctx, Config{Workers: config.ownWorkers()}, c)
		r.Refuse(p.graph.Name, err)
		return r
	}
	r := &Run{
		graph: p.graph, parent: ctx, turn: newTurn(), cluster: c, batch: config.Batch,
		workers: make([]*Worker, config.Workers), width: config.Workers, tallies: make([]blockTally, len(p.graph.Stable)),
	}
	first := 0
	if c != nil {
		first, r.width = c.first, len(c.homes)
	}
	// Go hears from the network only when a processor has nothing to do.
	r.spin = config.Workers > 1 && config.Workers <= runtime.GOMAXPROCS(0) && c == nil
	if config.Checkpoints.Store != nil {
		ctx = context.WithoutCancel(ctx) // the last checkpoint comes first
	}
	r.ctx, r.cancel = context.WithCancelCause(context.WithValue(ctx, checkpointedKey{}, config.Checkpoints.Store != nil))
	for i := range r.workers {
		r.workers[i] = newWorker(r, first+i)
	}
	return r
}

// prepare gives nil if the run failed first.
func (r *Run) prepare(setup Setup) (build func(*Worker)) {
	r.guard(nil, func() {
		if build = setup(r); r.cluster != nil && r.ctx.Err() == nil {
			r.cluster.compareInputs()
		}
	})
	if r.ctx.Err() != nil {
		return nil
	}
	return build
}

func (r *Run) drive(build func(*Worker)) {
	interrupted := make(chan struct{})
	stop := context.AfterFunc(r.ctx, func() {
		r.interrupt()
		close(interrupted)
	})
	var workers sync.WaitGroup
	for _, w := range r.workers {
		workers.Go(func() {
			defer w.leave()
			defer w.stop()
			for w.start(build); w.resume(); {
			}
		})
	}
	workers.Wait()
	if !stop() {
		<-interrupted
	}
}

func (r *Run) finish() error {
	switch {
	case r.checkpointer != nil:
		<-r.checkpointer.stopped
	case r.ctx.Err() == nil:
		if err := r.commitOnce(); err != nil {
			r.cancel(err)
		}
	}
	if r.follows() {
		r.cluster.awaitLeader()
	}
	finished := errors.New("the dataflow has finished")
	r.cancel(finished)
	r.helpers.Wait()
	r.disband()
	outcome := context.Cause(r.ctx)
	switch {
	case errors.Is(outcome, finished):
		outcome = nil
	case errors.Is(outcome, context.Cause(r.parent)) && !errors.Is(outcome, r.parent.Err()):
		outcome = fmt.Errorf("%w: %w", r.parent.Err(), outcome)
	}
	if r.cluster != nil {
		r.cluster.planRejoining(outcome)
	}
	all := []error{outcome}
	for _, c := range slices.Backward(r.cleanups) {
		if err := r.protectAside(c.site, "Close", func() error { return c.do(outcome) }); err != nil {
			all = append(all, err)
		}
	}
	if len(all) == 1 {
		return outcome
	}
	return errors.Join(all...)
}

func (r *Run) disband() {
	for _, block := range r.blocks {
		block.alarm.stop()
		// Run's own goroutine may be locked to its thread, which Go forbids for fibers.
		var stopping sync.WaitGroup
		for _, c := range block.crews {
			stopping.Go(c.disband)
			stopping.Wait()
		}
	}
}

// Define says how each worker builds one of the graph's nodes.
func (r *Run) Define(node int, build func(*Node)) { r.builders[node] = build }

// Defining gives the Setup for a function that calls Define for every node.
func Defining(define func(*Run)) Setup {
	return func(r *Run) func(*Worker) {
		r.builders = make([]func(*Node), len(r.graph.Nodes))
		define(r)
		for _, block := range r.blocks {
			block.ready()
		}
		return func(w *Worker) {
			for i, build := range r.builders {
				w.nodes[i].build(build)
			}
		}
	}
}

// Context ends when the run does.
func (r *Run) Context() context.Context { return r.ctx }

// Workers gives the number of workers, in all processes.
func (r *Run) Workers() int { return r.width }

// place gives a worker's index among those of its process.
func (w *Worker) place() int { return w.index - w.run.workers[0].index }

// local gives the worker with an index, or nil if another process has it.
func (r *Run) local(index int) *Worker {
	if index -= r.workers[0].index; index >= 0 && index < len(r.workers) {
		return r.workers[index]
	}
	return nil
}

// OnEnd has do called once all else has stopped, with the run's error if it
// has one. Only a Setup may ask.
func (r *Run) OnEnd(site string, do func(outcome error) error) {
	r.cleanups = append(r.cleanups, cleanup{site, do})
}

// Lock is held by sending to it. Unlike a mutex, it lets a fake clock run while one waits.
type Lock chan struct{}

// Around gives a function that runs code while it holds the lock.
func (l Lock) Around(code func()) func() {
	return func() {
		l <- struct{}{}
		defer func() { <-l }()
		code()
	}
}

// Claim gives the lock for a comparable value that several operators may have
// been given, and reports whether this is the first to ask. Only a Setup may ask.
func (r *Run) Claim(value any) (lock Lock, first bool) {
	if lock = r.shared[value]; lock != nil {
		return lock, false
	}
	if r.shared == nil {
		r.shared = map[any]Lock{}
	}
	r.shared[value] = make(Lock, 1)
	return r.shared[value], true
}

// Go runs a helper that must return when the run's context ends.
func (r *Run) Go(site string, helper func()) {
	if r.outer != nil {
		r = r.outer
	}
	guarded := func() { r.guard(func() string { return site }, helper) }
	if r.simulator != nil {
		r.simulator.startHelper(guarded)
	} else {
		r.helpers.Go(guarded)
	}
}
