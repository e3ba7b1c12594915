//go:build unix

package cluster

import (
	"errors"
	"io"
	"net"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

// pollTime allows for a near peer that has to be woken, on a core that has to be woken too.
// With less, each side finds the other too slow, and neither ever goes back to polling.
const pollTime = 400 * time.Microsecond

// polling is set while a reader polls. One at a time may, so it takes one core at most.
var polling atomic.Bool

// poller reads a socket. To sleep on one and be woken costs more than a round trip
// to a near peer, so it first polls for a moment, for as long as that pays.
type poller struct {
	net.Conn
	socket  syscall.RawConn
	patient bool // the last read was over within pollTime

	// These are fields, so that a read allocates nothing.
	try  func(fd uintptr)
	into []byte
	got  int
	err  error
}

func readerOf(conn net.Conn) io.Reader {
	tcp, ok := conn.(syscall.Conn)
	if !ok {
		return conn
	}
	socket, err := tcp.SyscallConn()
	if err != nil {
		return conn
	}
	p := &poller{Conn: conn, socket: socket}
	p.try = func(fd uintptr) { p.got, p.err = syscall.Read(int(fd), p.into) }
	return p
}

func (p *poller) Read(into []byte) (int, error) {
	start := time.Now()
	if p.patient && polling.CompareAndSwap(false, true) {
		n := p.poll(into, start)
		if polling.Store(false); n > 0 {
			return n, nil
		}
	}
	n, err := p.Conn.Read(into)
	p.patient = time.Since(start) < pollTime
	return n, err
}

// poll gives 0 if nothing came. An ordinary read then reports a connection that has ended.
func (p *poller) poll(into []byte, start time.Time) int {
	p.into = into
	for ; time.Since(start) < pollTime; runtime.Gosched() {
		if p.socket.Control(p.try) != nil {
			break
		}
		if !errors.Is(p.err, syscall.EAGAIN) {
			return max(p.got, 0)
		}
	}
	return 0
}
