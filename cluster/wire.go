package cluster

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"
)

// beats is how many times a process makes itself heard in the time that a peer allows.
const beats = 5

// wire is the TCP connection under a pair's streams. Closing it ends them both.
// Silence is judged here, so that a heartbeat which waits behind data is not missed.
type wire struct {
	net.Conn
	reader  io.Reader
	life    context.Context // its cause says why the wire was cut
	end     context.CancelCauseFunc
	read    atomic.Int64 // bytes
	written atomic.Int64
	frames  chan stream // on the side that listens, brings the second stream to the first one's handler
}

func (m *member) newWire(conn net.Conn) *wire {
	w := &wire{Conn: conn, reader: readerOf(conn), frames: make(chan stream, 1)}
	w.life, w.end = context.WithCancelCause(m.life)
	m.tasks.Go(func() { w.cut(w.watch(m.lostAfter)) })
	return w
}

// watch waits until the wire has been silent too long. It counts ticks, not time,
// so that a process which was paused itself does not blame its peers.
func (w *wire) watch(limit time.Duration) error {
	const ticks = 2 * beats
	ticker := time.NewTicker(limit / ticks)
	defer ticker.Stop()
	for quiet, heard := 0, int64(0); quiet < ticks; {
		select {
		case <-w.life.Done():
			return w.cause()
		case <-ticker.C:
		}
		if quiet++; w.read.Load() != heard {
			quiet, heard = 0, w.read.Load()
		}
	}
	return fmt.Errorf("it was silent for %v", limit)
}

func (w *wire) cut(why error) {
	w.end(why)
	_ = w.Conn.Close() // it may be closed already
}

// cause is nil until the wire is cut.
func (w *wire) cause() error { return context.Cause(w.life) }

func (w *wire) Read(p []byte) (int, error) {
	n, err := w.reader.Read(p)
	w.read.Add(int64(n))
	return n, err
}

func (w *wire) Write(p []byte) (int, error) {
	n, err := w.Conn.Write(p)
	w.written.Add(int64(n))
	return n, err
}

// Close is how gRPC gives a connection up.
func (w *wire) Close() error {
	w.cut(errBroken)
	return nil
}

// RemoteAddr is all of a connection that gRPC shows to a handler, so it carries the wire.
func (w *wire) RemoteAddr() net.Addr { return wireAddr{w.Conn.RemoteAddr(), w} }

type wireAddr struct {
	net.Addr
	wire *wire
}

// wireListener accepts wires.
type wireListener struct {
	net.Listener
	member *member
}

func (l wireListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return l.member.newWire(conn), nil
}
