//go:build integration && linux

package machines

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/dfgen/dfgen/internal/clustertest"
)

// process is a child that ends with the test, if not before.
type process struct {
	*job
	cmd   *exec.Cmd
	ended chan struct{}
	said  strings.Builder // complete once it has ended
}

func (j *job) command(environment ...string) *exec.Cmd {
	cmd := exec.Command(j.program, j.arguments...)
	cmd.Env = append(cmd.Environ(), environment...)
	return cmd
}

// place gives the environment of one of a list of peers.
func place(index int, peers []string) []string {
	return []string{"DFGEN_PEERS=" + strings.Join(peers, ","), "DFGEN_INDEX=" + strconv.Itoa(index)}
}

// start starts a process on a host, and it dies with that.
func (j *job) start(on *host, cmd *exec.Cmd) *process {
	p := &process{job: j, cmd: cmd, ended: make(chan struct{})}
	cmd.Stderr, cmd.WaitDelay, cmd.SysProcAttr = &p.said, time.Second, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.said
	}
	j.must(on.do(cmd.Start))
	var waiter sync.WaitGroup
	waiter.Go(func() {
		_ = cmd.Wait() // ProcessState has the outcome
		close(p.ended)
	})
	j.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		if waiter.Wait(); j.Failed() {
			j.Logf("%s, %d, said:\n%s", filepath.Base(cmd.Path), cmd.Process.Pid, &p.said)
		}
	})
	return p
}

func (p *process) signal(s syscall.Signal) func() {
	return func() { p.must(p.cmd.Process.Signal(s)) }
}

func (p *process) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

func (p *process) exits(status int) {
	p.Helper()
	if p.await("a process ends", p.hasEnded); p.cmd.ProcessState.ExitCode() != status {
		p.Fatalf("process %d ended with %v, not status %d", p.cmd.Process.Pid, p.cmd.ProcessState, status)
	}
}

// reserve gives the addresses of some peers on loopback.
func (j *job) reserve(n int) (peers []string) {
	for range n {
		address, release, err := clustertest.Reserve()
		j.must(err)
		j.Cleanup(func() { j.must(release.Close()) })
		peers = append(peers, address)
	}
	return peers
}

func (p *process) kill() {
	p.signal(syscall.SIGKILL)()
	p.exits(-1) // and so it had not failed by itself
}
