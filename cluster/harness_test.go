package cluster

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/dfgen/dfgen/internal/clustertest"
	"github.com/dfgen/dfgen/runtime/peers"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func reserve(t testing.TB, n int) (addresses []string) {
	for range n {
		address, release, err := clustertest.Reserve()
		must(t, err)
		t.Cleanup(func() { must(t, release.Close()) })
		addresses = append(addresses, address)
	}
	return addresses
}

func newAuthority(t testing.TB) *clustertest.Authority {
	authority, err := clustertest.NewAuthority()
	must(t, err)
	return authority
}

func issue(t testing.TB, authority *clustertest.Authority, name string, uses ...x509.ExtKeyUsage) string {
	dir := t.TempDir()
	must(t, authority.Issue(dir, name, uses...))
	return dir
}

func quiet() Option { return Logger(slog.New(slog.DiscardHandler)) }

func open(t testing.TB, options ...Option) *member {
	t.Helper()
	m, err := newNetwork(append([]Option{quiet()}, options...)).Open(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	return m.(*member)
}

// openAt opens a member that listens apart from where the others look for it.
func openAt(t testing.TB, address string, options ...Option) *member {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	must(t, err)
	m := newMember(newNetwork(append([]Option{quiet()}, options...)), listener)
	t.Cleanup(func() { must(t, m.Close()) })
	return m
}

func openAll(t testing.TB, n int, options ...Option) (members []*member) {
	addresses := reserve(t, n)
	for i := range n {
		members = append(members, open(t, append([]Option{Peers(i, addresses...)}, options...)...))
	}
	return members
}

// joining is a call of Join in the background, which it waits for.
type joining func() (peers.Group, error)

func join(t testing.TB, m *member, program string) joining {
	ctx, cancel := context.WithCancel(t.Context())
	result := sync.OnceValues(func() (peers.Group, error) { return m.Join(ctx, program) })
	go func() { _, _ = result() }()
	t.Cleanup(func() {
		cancel()
		_, _ = result()
	})
	return result
}

func (j joining) group(t testing.TB) peers.Group {
	t.Helper()
	g, err := j()
	must(t, err)
	return g
}

func (j joining) fails(t testing.TB, parts ...string) {
	t.Helper()
	_, err := j()
	wantFatal(t, err, parts...)
}

func joinAll(t testing.TB, members ...*member) (groups []peers.Group) {
	t.Helper()
	var calls []joining
	for _, m := range members {
		calls = append(calls, join(t, m, "p"))
	}
	for _, call := range calls {
		groups = append(groups, call.group(t))
	}
	return groups
}

func wantFatal(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil || errors.Is(err, peers.ErrLost) {
		t.Fatalf("got %v, want an error that ends the run", err)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q lacks %q", err, part)
		}
	}
}

func wantLost(t testing.TB, g peers.Group, from int, why string) {
	t.Helper()
	if frame, err := g.Receive(from); !errors.Is(err, peers.ErrLost) || !strings.Contains(err.Error(), why) {
		t.Fatalf("got %q and %v, want a loss because %s", frame, err, why)
	}
}

// wantConnected passes a frame each way between each pair.
func wantConnected(t testing.TB, groups ...peers.Group) {
	t.Helper()
	for from := range groups {
		for to := range groups {
			if from == to {
				continue
			}
			must(t, groups[from].Send(to, fmt.Append(nil, from, to)))
			got, err := groups[to].Receive(from)
			if want := fmt.Sprint(from, to); err != nil || string(got) != want {
				t.Fatalf("got %q and %v, want %q", got, err, want)
			}
		}
	}
}

// diary is a log to wait on.
type diary struct {
	sync.Mutex
	text strings.Builder
}

func (d *diary) Write(line []byte) (int, error) {
	d.Lock()
	defer d.Unlock()
	return d.text.Write(line)
}

func (d *diary) option() Option { return Logger(slog.New(slog.NewTextHandler(d, nil))) }

func (d *diary) await(t testing.TB, part string) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(5 * time.Millisecond) {
		d.Lock()
		text := d.text.String()
		d.Unlock()
		if strings.Contains(text, part) {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the log lacks %q:\n%s", part, text)
		}
	}
}
