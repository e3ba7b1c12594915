package live

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// grace is how long a finished run waits for a browser that is slow to take the last report.
var grace = 2 * time.Second

// Serve has a run serve its page at an address such as ":8080", and log the URL
// through [slog.Default]. With no host it listens on loopback only. "0.0.0.0:8080"
// opens the page to the network, with no password, and port 0 picks a free one.
//
// The run fails if it cannot listen. The server stops when the run ends, after
// it has sent the outcome to the pages that are open, up to four.
func Serve(address string) flow.Option {
	return flow.Observe(func(m *flow.Monitor) (func() error, error) { return start(address, m) })
}

// start gives a function that returns once the server has no listener, connection or goroutine.
func start(address string, m *flow.Monitor) (stop func() error, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf(`cannot serve the live page at %q: give an address such as ":8080"`, address)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, fmt.Errorf("cannot serve the live page: %w", err)
	}
	run, end := context.WithCancel(context.Background())
	var page http.Handler = &handler{status: m.Status, run: run}
	if listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		page = refuseOtherNames(page, host)
	}
	var open connections
	server := &http.Server{Handler: page, ConnState: open.track, ReadHeaderTimeout: time.Minute, IdleTimeout: time.Minute}
	var accepting sync.WaitGroup
	accepting.Go(func() { _ = server.Serve(listener) }) // it ends when the listener is closed
	slog.Info("serving the live page", "url", "http://"+listener.Addr().String()+"/")

	return func() error {
		end()
		_ = listener.Close()
		accepting.Wait()
		open.closeUnused()
		ctx, cancel := context.WithTimeout(context.Background(), grace)
		defer cancel()
		// A browser that is cut off is no failure of the run.
		_, _ = server.Shutdown(ctx), server.Close()
		open.all.Wait()
		return nil
	}, nil
}

// refuseOtherNames keeps out a web site that has pointed its own name at loopback,
// whose scripts a browser would then let read the page.
func refuseOtherNames(next http.Handler, own string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := (&url.URL{Host: r.Host}).Hostname()
		_, notIP := netip.ParseAddr(name)
		if notIP != nil && !strings.EqualFold(name, "localhost") && !strings.EqualFold(name, cmp.Or(own, "localhost")) {
			http.Error(w, "this page is on loopback: ask for it as localhost, or by IP address", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// connections are a server's. It does not wait for their goroutines itself.
type connections struct {
	all    sync.WaitGroup
	unused sync.Map // those that have had no request
}

func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.unused.Delete(conn)
	switch state {
	case http.StateNew:
		c.all.Add(1)
		c.unused.Store(conn, nil)
	case http.StateClosed:
		c.all.Done()
	}
}

// closeUnused ends the spare connections that browsers open, which Shutdown would wait for.
func (c *connections) closeUnused() {
	for conn := range c.unused.Range {
		_ = conn.(net.Conn).Close()
	}
}
