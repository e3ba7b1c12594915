//go:build unix

package cluster

import (
	"net"
	"syscall"
	"testing"
)

type readyConn struct{ net.Conn }

func (readyConn) Read([]byte) (int, error) { return 1, nil }

type openSocket struct{ syscall.RawConn }

func (openSocket) Control(use func(uintptr)) error { use(0); return nil }

// A peer that shares the reader's core replies only once the reader sleeps, and then at once.
func TestPollingInVainBecomesRare(t *testing.T) {
	const reads = 2000
	p, polls := &poller{Conn: readyConn{}, socket: openSocket{}, err: syscall.EAGAIN}, 0
	for range reads {
		polled := false
		p.try = func(uintptr) { polled = true }
		if n, err := p.Read(make([]byte, 1)); n != 1 || err != nil {
			t.Fatalf("read %d bytes: %v", n, err)
		}
		if polled {
			polls++
		}
	}
	if polls > reads/100 {
		t.Errorf("%d of %d reads polled", polls, reads)
	}
}
