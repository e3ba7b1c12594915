//go:build integration && linux

package machines

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/dfgen/dfgen/internal/services"
)

// host is a thread, whose namespaces its children inherit. They go when it ends, however the test does.
type host struct {
	work          chan func()
	thread        int
	address, port string // on a lan: its IP address, and its end of the bridge
}

// newHost gives one in the test's own namespaces.
func (j *job) newHost() *host {
	h := &host{work: make(chan func())}
	go func() {
		runtime.LockOSThread() // for good
		for f := range h.work {
			f()
		}
	}()
	j.Cleanup(func() { close(h.work) })
	j.must(h.do(func() error { h.thread = syscall.Gettid(); return nil }))
	return h
}

func (h *host) do(f func() error) error {
	done := make(chan error)
	h.work <- func() { done <- f() }
	return <-done
}

// ip runs some lines of the ip command.
func (h *host) ip(format string, args ...any) error {
	cmd := exec.Command("ip", "-batch", "-")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(format, args...))
	return h.do(func() error {
		if said, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("ip: %w: %s", err, said)
		}
		return nil
	})
}

// lan is a bridge and its hosts, with no route to anywhere else.
type lan struct {
	*job
	bridge *host
	etc    string // has the files by which the hosts resolve names
	hosts  int
}

func (j *job) newLAN() *lan {
	l := &lan{job: j, bridge: j.newHost(), etc: j.TempDir()}
	j.must(l.bridge.do(func() error { return syscall.Unshare(syscall.CLONE_NEWNET) }))
	j.must(l.bridge.ip("link add lan up type bridge"))
	j.must(errors.Join(l.name(nil), os.WriteFile(filepath.Join(l.etc, "nsswitch.conf"), []byte("hosts: files\n"), 0o644)))
	return l
}

// name sets the address of each name.
func (l *lan) name(addresses map[string]string) error {
	var text []byte
	for name, address := range addresses {
		text = fmt.Appendln(text, address, name)
	}
	return os.WriteFile(filepath.Join(l.etc, "hosts"), text, 0o644)
}

// add gives a host with an address that none has had.
func (l *lan) add() *host {
	h := l.newHost()
	l.hosts++
	h.address, h.port = fmt.Sprint("10.77.0.", l.hosts), fmt.Sprint("port", l.hosts)
	l.must(h.do(func() error { return syscall.Unshare(syscall.CLONE_NEWNET | syscall.CLONE_NEWNS) }))
	l.must(h.do(func() error { return syscall.Mount("", "/", "", syscall.MS_REC|syscall.MS_PRIVATE, "") }))
	for _, file := range []string{"hosts", "nsswitch.conf"} {
		l.must(h.do(func() error { return syscall.Mount(filepath.Join(l.etc, file), "/etc/"+file, "", syscall.MS_BIND, "") }))
	}
	l.must(l.bridge.ip("link add %s up master lan type veth peer name eth0 netns %d", h.port, h.thread))
	l.must(h.ip("link set lo up\naddress add %s/24 dev eth0\nlink set eth0 up", h.address))
	l.forwardS3(h)
	return h
}

// plug and unplug change where a host's packets go, and tell neither side.
func (l *lan) unplug(h *host) func() {
	return func() { l.must(l.bridge.ip("link set %s nomaster", h.port)) }
}

func (l *lan) plug(h *host) func() {
	return func() { l.must(l.bridge.ip("link set %s master lan", h.port)) }
}

// forwardS3 shows the server on a host's own loopback, at the address that it has on the test's.
func (l *lan) forwardS3(h *host) {
	server, err := url.Parse(services.Address(l, "s3"))
	l.must(err)
	var listener net.Listener
	l.must(h.do(func() (err error) {
		listener, err = net.Listen("tcp", server.Host)
		return err
	}))
	l.Cleanup(func() { l.must(listener.Close()) })
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // the client sees any failure
		_ = to.Close()
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("tcp", server.Host)
			if err != nil {
				_ = near.Close()
				continue
			}
			go pipe(near, far)
			go pipe(far, near)
		}
	}()
}
