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

const (
	// pollTime allows for a near peer that has to be woken, on a core that has to be woken too.
	// With less, each side finds the other too slow, and neither ever goes back to polling.
	pollTime = 400 * time.Microsecond
	// longestRest bounds what polling in vain can cost: one pollTime in so many reads. A poll may itself be
	// what delays a reply, by taking the core that a peer needs, or the processor that another peer's reader does.
	longestRest = 1024
)

// polling is set while a reader polls. One at a time may, so it takes one core at most.
var polling atomic.Bool

// poller reads a socket. To sleep on one and be woken costs more than a round trip
// to a near peer, so it first polls for a moment, for as long as that pays.
type poller struct {
	net.Conn
	socket  syscall.RawConn
	rest    int // how many reads go without polling after a poll in vain
	resting int // how many of them are left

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
	if p.resting > 0 {
		p.resting--
	} else if polling.CompareAndSwap(false, true) {
		n := p.poll(into)
		if polling.Store(false); n > 0 {
			p.rest -= (p.rest + 7) / 8
			return n, nil
		}
		p.rest = min(2*p.rest+1, longestRest)
		p.resting = p.rest
	}
	return p.Conn.Read(into)
}

// poll gives 0 if nothing came. An ordinary read then reports a connection that has ended.
func (p *poller) poll(into []byte) int {
	p.into = into
	for start := time.Now(); time.Since(start) < pollTime; runtime.Gosched() {
		if p.socket.Control(p.try) != nil {
			break
		}
		if !errors.Is(p.err, syscall.EAGAIN) {
			return max(p.got, 0)
		}
	}
	return 0
}
