package flowtest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/dfgen/dfgen/runtime/peers"
)

const (
	// timeout is how long a silent process is waited for, and joinTimeout a missing one.
	timeout     = time.Second
	joinTimeout = time.Minute
)

var (
	errKilled = errors.New("flowtest: this process was killed")
	errAlone  = errors.New("flowtest: the other processes never came")
)

// network connects simulated processes, on a virtual clock. One mutex guards all of it.
type network struct {
	mutex   sync.Mutex
	changed chan struct{} // closed and replaced at every change
	random  *rand.Rand
	latency time.Duration // the most that a frame takes
	joining []*member     // by index
	onFrame func()
}

// member is one process's place. It implements [peers.Network] and [peers.Member].
type member struct {
	net         *network
	index, size int
	group       *group    // nil until it has joined
	back        time.Time // until then, nothing reaches it or comes from it
	thawed      time.Time // likewise for the store
	dead        bool      // it can do nothing more
	replaced    bool      // it cannot join again
}

// group is one process's end of a group.
type group struct {
	*member
	in, out []*pipe // by peer
	closed  bool
}

// pipe carries frames one way.
type pipe struct {
	frames []frame
	ends   time.Time // if not zero, later frames are lost
}

type frame struct {
	due   time.Time
	bytes []byte
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (p *pipe) end(at time.Time) {
	if p != nil && (p.ends.IsZero() || at.Before(p.ends)) {
		p.ends = at
	}
}

func (p *pipe) lastDue() (due time.Time) {
	if p != nil && len(p.frames) > 0 {
		due = p.frames[len(p.frames)-1].due
	}
	return due
}

func (n *network) change(do func()) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	do()
	n.announce()
}

func (n *network) announce() {
	close(n.changed)
	n.changed = make(chan struct{})
}

// wait lets go of the mutex until there is a change, or an instant that is not zero.
func (n *network) wait(ctx context.Context, until time.Time) {
	changed, alarm := n.changed, (<-chan time.Time)(nil)
	if !until.IsZero() {
		alarm = time.After(time.Until(until))
	}
	n.mutex.Unlock()
	defer n.mutex.Lock()
	select {
	case <-changed:
	case <-alarm:
	case <-ctx.Done():
	}
}

func (m *member) Open(context.Context) (peers.Member, error) { return m, nil }
func (m *member) Index() int                                 { return m.index }
func (m *member) Size() int                                  { return m.size }
func (m *member) Close() error                               { return nil }

func (m *member) Join(ctx context.Context, _ string) (peers.Group, error) {
	n, giveUp := m.net, time.Now().Add(joinTimeout)
	n.mutex.Lock()
	defer n.mutex.Unlock()
	defer func() {
		if n.joining[m.index] == m {
			n.joining[m.index] = nil
		}
	}()
	for m.group = nil; m.group == nil; {
		switch now := time.Now(); {
		case m.dead || m.replaced:
			return nil, errKilled
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case !now.Before(giveUp):
			return nil, errAlone
		case now.Before(m.back):
			n.wait(ctx, m.back)
		default:
			if n.joining[m.index] = m; !n.formGroup() {
				n.wait(ctx, giveUp)
			}
		}
	}
	return m.group, nil
}

func (n *network) formGroup() bool {
	if slices.ContainsFunc(n.joining, func(m *member) bool { return m == nil || m.dead || m.replaced || time.Now().Before(m.back) }) {
		return false
	}
	for i, m := range n.joining {
		m.group = &group{member: m, in: make([]*pipe, m.size), out: make([]*pipe, m.size)}
		for j, other := range n.joining[:i] {
			there, back := new(pipe), new(pipe)
			m.group.out[j], other.group.in[i], other.group.out[i], m.group.in[j] = there, there, back, back
		}
	}
	clear(n.joining)
	n.announce()
	return true
}

func (g *group) lost(peer int) error { return fmt.Errorf("%w with process %d", peers.ErrLost, peer) }

func (g *group) Send(to int, bytes []byte) (err error) {
	n := g.net
	n.change(func() {
		switch p := g.out[to]; {
		case len(bytes) > peers.MaxFrame:
			err = fmt.Errorf("flowtest: a frame has %d bytes", len(bytes))
		case g.closed || g.dead:
			err = g.lost(to)
		default:
			due := later(time.Now(), g.back).Add(time.Duration(n.random.Int64N(int64(n.latency) + 1)))
			p.frames = append(p.frames, frame{later(due, p.lastDue()), bytes})
			n.onFrame()
		}
	})
	return err
}

func (g *group) Receive(from int) ([]byte, error) {
	n, p := g.net, g.in[from]
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for !g.closed && !g.dead {
		coming, next := len(p.frames) > 0 && (p.ends.IsZero() || !p.frames[0].due.After(p.ends)), p.ends
		if coming {
			next = p.frames[0].due
		}
		if !next.IsZero() {
			next = later(next, g.back)
		}
		if next.IsZero() || time.Now().Before(next) {
			n.wait(context.Background(), next)
			continue
		}
		if !coming {
			break
		}
		bytes := p.frames[0].bytes
		p.frames = p.frames[1:]
		return bytes, nil
	}
	return nil, g.lost(from)
}

func (g *group) Close() {
	g.net.change(func() {
		g.closed = true
		for _, p := range g.out {
			p.end(later(later(time.Now(), g.back), p.lastDue()))
		}
	})
}

// sever has a process and its peers lose each other at an instant. It needs the mutex.
func (m *member) sever(at time.Time) {
	if m.group != nil {
		for _, p := range slices.Concat(m.group.in, m.group.out) {
			p.end(at)
		}
	}
}

// cutOff keeps a process from the others for a while. It needs the mutex.
func (m *member) cutOff(d time.Duration) {
	if m.back = later(m.back, time.Now().Add(d)); d > timeout {
		m.sever(time.Now().Add(timeout))
	}
}
