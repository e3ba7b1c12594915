package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	"github.com/dfgen/dfgen/runtime/peers"
)

// member is a process's place for one run. It listens all the while.
type member struct {
	*network
	life    context.Context
	end     context.CancelCauseFunc
	tasks   sync.WaitGroup
	server  *grpc.Server
	latest  roundID
	current atomic.Pointer[round] // nil before the first
}

func newMember(n *network, listener net.Listener) *member {
	m := &member{network: n, latest: roundID{Started: time.Now().UnixNano(), Process: rand.Text()}}
	m.life, m.end = context.WithCancelCause(context.Background())
	m.server = m.newServer()
	m.tasks.Go(func() {
		if err := m.server.Serve(wireListener{listener, m}); err != nil && m.life.Err() == nil {
			m.log.Error("no longer listening for peers", "error", err)
		}
	})
	return m
}

func (m *member) Index() int { return m.index }
func (m *member) Size() int  { return len(m.addresses) }

func (m *member) Join(ctx context.Context, program string) (peers.Group, error) {
	wait := newVigil(m.network)
	defer wait.stop()
	for {
		m.latest.Number++
		r := m.newRound(program)
		err := r.form(ctx, wait)
		if err != nil {
			r.abandon()
			if errors.Is(err, errDisagreed) {
				continue
			}
			return nil, err
		}
		// Programs are compared last, so that every process learns of a difference.
		g := &group{round: r}
		if err := r.samePrograms(); err != nil {
			g.Close()
			return nil, err
		}
		m.log.Info("joined the other processes", "process", m.index, "processes", m.Size())
		return g, nil
	}
}

func (m *member) Close() error {
	m.end(errClosed)
	m.server.Stop()
	m.tasks.Wait()
	return nil
}

// group is a round that every process has agreed on. Its links no longer change.
type group struct {
	*round
	closing sync.Once
}

func (g *group) Send(to int, frame []byte) error  { return g.links[to].send(frame) }
func (g *group) Receive(from int) ([]byte, error) { return g.links[from].receive() }

func (g *group) Close() {
	g.closing.Do(func() {
		g.enter(over)
		var leaving sync.WaitGroup
		for _, l := range g.others() {
			leaving.Go(l.leave)
		}
		leaving.Wait()
		var frames, bytes int64
		for _, l := range g.others() {
			frames, bytes = frames+l.sent.Load(), bytes+l.written.Load()
		}
		g.log.Debug("left the other processes", "process", g.index, "frames", frames, "bytes", bytes)
	})
}
