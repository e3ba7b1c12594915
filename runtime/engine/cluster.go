package engine

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/dfgen/dfgen/runtime/internal/trunk"
	"github.com/dfgen/dfgen/runtime/internal/wire"
	"github.com/dfgen/dfgen/runtime/peers"
)

// mostWorkersInAll is the most that a run's processes may have together.
const mostWorkersInAll = 1 << 13

const clusterSite = "cluster"

// cluster is one process's part in a run of several, until one of them is lost. Workers
// are numbered across the processes, so process zero, the leader, has worker zero.
type cluster struct {
	run     *Run
	index   int
	homes   []int // by worker, its process
	first   int   // this process's first worker
	trunk   *trunk.Trunk
	group   peers.Group
	peers   []*peer // by process; nil for this one
	bridges []*bridge

	// pristine has what the runs of one call of Run must start alike from.
	pristine *sync.Map
	inputs   []inputDigest
	beacons  int
	rejoins  bool

	stopAsked chan int // by a process whose context has ended
	completed chan struct{}
	complete  func() // closes that
}

// runAcross runs the program again each time that a process is lost, if it takes checkpoints.
func (p *Program) runAcross(ctx context.Context, config Config) (err error) {
	member, err := config.Network.Open(ctx)
	if err != nil {
		return p.refuse(ctx, config, err)
	}
	defer func() {
		if closing := member.Close(); closing != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", clusterSite, closing))
		}
	}()
	if member.Size() == 1 {
		return p.newRun(ctx, config, nil).execute(p.setup, config)
	}
	for pristine := new(sync.Map); ; {
		c, err := p.join(ctx, member, config)
		if err == nil {
			c.pristine = pristine
			err = c.leave(p.newRun(ctx, config, c).execute(p.setup, config))
		} else if !errors.Is(err, peers.ErrLost) || ctx.Err() != nil {
			return p.refuse(ctx, config, err)
		}
		switch {
		case !errors.Is(err, peers.ErrLost):
			return err
		case c == nil || c.rejoins:
			config.Rejoining(err)
		case ctx.Err() != nil:
			return fmt.Errorf("%w: %w", ctx.Err(), err)
		case config.Checkpoints.Store == nil:
			return fmt.Errorf("%w; only a run with checkpoints can go on without a process", err)
		default:
			return err
		}
	}
}

// refuse still sets a run up, so that its bodies are closed and its probes told.
func (p *Program) refuse(ctx context.Context, config Config, why error) error {
	r := p.newRun(ctx, config, nil)
	r.Refuse(clusterSite, why)
	return r.execute(p.setup, config)
}

// binaryDigest tells builds apart. Records go as they lie in memory, and users' code is part of a program.
var binaryDigest = sync.OnceValues(func() (xxh3.Uint128, error) {
	path, err := os.Executable()
	if err != nil {
		return xxh3.Uint128{}, err
	}
	content, err := os.ReadFile(path)
	return xxh3.Hash128(content), err
})

func (p *Program) identity(config Config) (string, error) {
	digest, err := binaryDigest()
	if err != nil {
		return "", fmt.Errorf("reading this program, to compare it with the others: %w", err)
	}
	checkpoints := "without"
	if config.Checkpoints.Store != nil {
		checkpoints = "with"
	}
	return fmt.Sprintf("%s %s checkpoints, in binary %x", p.graph.Name, checkpoints, digest.Bytes()), nil
}

func (p *Program) join(ctx context.Context, member peers.Member, config Config) (*cluster, error) {
	if config.Joining != nil {
		config.Joining(p.graph)
	}
	program, err := p.identity(config)
	if err != nil {
		return nil, err
	}
	group, err := member.Join(ctx, program)
	if err != nil {
		return nil, err
	}
	c := &cluster{
		index: member.Index(), group: group, peers: make([]*peer, member.Size()),
		stopAsked: make(chan int, 1), completed: make(chan struct{}),
	}
	c.complete = sync.OnceFunc(func() { close(c.completed) })
	closeGroup := sync.OnceFunc(group.Close)
	stop := context.AfterFunc(ctx, closeGroup)
	if err = c.countWorkers(config.ownWorkers()); !stop() {
		err = context.Cause(ctx)
	}
	if err != nil {
		closeGroup()
		return nil, err
	}
	return c, nil
}

// countWorkers is the first exchange in a group.
func (c *cluster) countWorkers(own int) error {
	for i := range c.peers {
		if i != c.index {
			c.peers[i] = newPeer(c, i)
			// A peer that has gone is found below, after any that it may have disagreed with.
			_ = c.group.Send(i, binary.AppendUvarint(nil, uint64(own)))
		}
	}
	for i := range c.peers {
		workers := own
		if i == c.index {
			c.first = len(c.homes)
		} else {
			frame, err := c.group.Receive(i)
			if err != nil {
				return err
			}
			r := wire.Reader{Rest: frame}
			if workers = r.Below(MaxWorkers + 1); !r.Require(workers > 0 && len(r.Rest) == 0) {
				return trunk.Malformed(i, r.Err)
			}
		}
		for range workers {
			c.homes = append(c.homes, i)
		}
	}
	if len(c.homes) > mostWorkersInAll {
		return fmt.Errorf("the processes have %d workers in all, and the most is %d; lower flow.Workers", len(c.homes), mostWorkersInAll)
	}
	return nil
}

// connect comes after the workers are connected to each other.
func (c *cluster) connect(r *Run) {
	c.run = r
	for _, w := range r.workers {
		w.bridge = &bridge{worker: w, cluster: c, local: w.net, unposted: make([]trunk.Messages, len(c.peers))}
		w.net, c.bridges = w.bridge, append(c.bridges, w.bridge)
	}
	receivers := make([]trunk.Receiver, len(c.peers))
	for p := range c.others {
		receivers[p.index] = p
	}
	c.trunk = trunk.Open(c.group, receivers)
}

func (c *cluster) others(yield func(*peer) bool) {
	for _, p := range c.peers {
		if p != nil && !yield(p) {
			return
		}
	}
}

// follows reports whether the run is one process's part, and not the leader's.
func (r *Run) follows() bool { return r.cluster != nil && r.cluster.index > 0 }

// leading gives the worker of process zero that stands in for this one.
func (w *Worker) leading() int { return w.index % w.run.Leaders() }

// Leaders gives the number of process zero's workers.
func (r *Run) Leaders() int {
	if r.cluster == nil {
		return r.width
	}
	return slices.Index(r.cluster.homes, 1)
}

// Rejoins reports whether a run that has ended will be set up again, if only to be refused.
func (r *Run) Rejoins() bool { return r.cluster != nil && r.cluster.rejoins }

// planRejoining decides that once, before anything is closed.
func (c *cluster) planRejoining(outcome error) {
	select {
	case <-c.completed:
	default:
		c.rejoins = Checkpointed(c.run.ctx) && errors.Is(outcome, peers.ErrLost) && c.run.parent.Err() == nil
	}
}

// Pristine gives what was saved under a name when an earlier run was set up for the same call
// of Run. If there was none, it saves that now and gives nil.
func (r *Run) Pristine(name string, save func() []byte) []byte {
	if r.cluster == nil {
		return nil
	}
	if saved, known := r.cluster.pristine.Load(name); known {
		return saved.([]byte)
	}
	r.cluster.pristine.Store(name, save())
	return nil
}

// Share gives this process's part of a limit on all workers together, which is at least one.
func (r *Run) Share(limit int) int {
	c := r.cluster
	if c == nil {
		return limit
	}
	return max((limit+len(c.peers)-1-c.index)/len(c.peers), 1)
}
