//go:build integration && linux

package machines

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/dfgen/dfgen/internal/services"
)

// What the program logs.
const (
	joined  = "joined the other processes"
	waiting = "waiting for other processes"
)

// patience only bounds a test that has failed.
const patience = 4 * time.Minute

// job is one answer in the making, which any number of processes work on.
type job struct {
	*testing.T
	dir       string
	program   string
	arguments []string
	stage     int // the next to be permitted
}

func newJob(t *testing.T, lostAfter time.Duration) *job {
	// The name must pass through YAML, Kubernetes' expansion and Spark unchanged.
	j := &job{T: t, dir: filepath.Join(t.TempDir(), `it's "$(DFGEN_TLS)": $$ #é`)}
	j.must(os.Mkdir(j.dir, 0o755))
	var err error
	j.program, err = os.Executable()
	j.must(err)
	j.arguments = []string{asProgram, j.dir, services.Address(t, "s3"), rand.Text(), lostAfter.String()}
	t.Cleanup(func() {
		for _, log := range j.glob("log-*") {
			if t.Failed() {
				lines := slices.Collect(strings.Lines(j.read(log)))
				t.Logf("%s:\n%s", filepath.Base(log), strings.Join(lines[max(len(lines)-30, 0):], ""))
			}
		}
	})
	return j
}

func (j *job) must(err error) {
	j.Helper()
	if err != nil {
		j.Fatal(err)
	}
}

func (j *job) glob(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(j.dir, pattern))
	j.must(err)
	return paths
}

func (j *job) read(path string) string {
	content, err := os.ReadFile(path)
	j.must(err)
	return string(content)
}

func (j *job) output(cmd *exec.Cmd) string {
	j.Helper()
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		j.Fatalf("%s: %v\n%s", cmd, err, &complaint)
	}
	return string(out)
}

func (j *job) dfgen(arguments ...string) string {
	return j.output(exec.Command("go", append([]string{"tool", "dfgen"}, arguments...)...))
}

func (j *job) await(what string, done func() bool) {
	j.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) || j.Failed() {
			j.Fatal("gave up waiting until " + what)
		}
	}
}

// pids gives the processes that have had an index.
func (j *job) pids(index int) (pids []int) {
	for _, log := range j.glob(fmt.Sprintf("log-%d-*", index)) {
		pid, err := strconv.Atoi(log[strings.LastIndex(log, "-")+1:])
		j.must(err)
		pids = append(pids, pid)
	}
	return pids
}

// logged counts the times that the processes with an index have said something.
func (j *job) logged(index int, text string) (times int) {
	for _, log := range j.glob(fmt.Sprintf("log-%d-*", index)) {
		times += strings.Count(j.read(log), text)
	}
	return times
}

// cause acts, and waits until each of some indexes has said something once more.
func (j *job) cause(text string, act func(), indexes ...int) {
	j.Helper()
	before := map[int]int{}
	for _, index := range indexes {
		before[index] = j.logged(index, text)
	}
	act()
	for _, index := range indexes {
		j.await(fmt.Sprintf("process %d logs %q", index, text), func() bool { return j.logged(index, text) > before[index] })
	}
}

// proceed permits a stage, and returns when each sink has published more.
func (j *job) proceed() {
	j.Helper()
	hops, views := len(j.glob("hops-*")), len(j.glob("views-*"))
	j.must(os.WriteFile(permit(j.dir, j.stage), nil, 0o644))
	j.stage++
	j.await("there is more output", func() bool { return len(j.glob("hops-*")) > hops && len(j.glob("views-*")) > views })
}

// release lets the run finish.
func (j *job) release() { j.must(os.WriteFile(permit(j.dir, stages), nil, 0o644)) }

func (j *job) answer(name string) (lines []string) {
	for _, part := range j.glob(name + "-*") {
		lines = slices.AppendSeq(lines, strings.Lines(j.read(part)))
	}
	slices.Sort(lines)
	return lines
}

// check compares the answer with that of one process, which nothing disturbs.
func (j *job) check() {
	j.Helper()
	alone := newJob(j.T, patience)
	alone.release()
	alone.output(exec.Command(alone.program, alone.arguments...))
	for _, name := range []string{"hops", "views"} {
		if got, want := j.answer(name), alone.answer(name); !slices.Equal(got, want) || len(want) < 1000 {
			j.Errorf("%s differs, with %d lines of which %d are distinct; one process gives %d", name, len(got), len(slices.Compact(got)), len(want))
		}
	}
}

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
