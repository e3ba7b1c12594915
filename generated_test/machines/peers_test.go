//go:build integration && linux

package machines

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/dfgen/dfgen/internal/clustertest"
)

func TestPartitionsAndPauses(t *testing.T) {
	t.Parallel()
	j := newJob(t, 2*time.Second)
	lan, certificates := j.newLAN(), t.TempDir()
	authority, err := clustertest.NewAuthority()
	j.must(err)
	j.must(authority.Issue(certificates, "survey"))

	peers, names := []string{"zero.test:7700", "one.test:7700", "two.test:7700"}, map[string]string{}
	var hosts [3]*host
	var processes [3]*process
	provide := func(index int) {
		hosts[index] = lan.add()
		names[strings.TrimSuffix(peers[index], ":7700")] = hosts[index].address
		j.must(lan.name(names))
	}
	run := func(index int) {
		processes[index] = j.start(hosts[index], j.command(append(place(index, peers), "DFGEN_TLS="+certificates)...))
	}
	for _, step := range []func(int){provide, run} {
		for index := range peers {
			step(index)
		}
	}

	// Cut off, process 0 still reaches the bucket.
	for _, index := range []int{2, 0} {
		j.proceed()
		j.cause(waiting, lan.unplug(hosts[index]), 0, 1, 2)
		j.cause(joined, lan.plug(hosts[index]), 0, 1, 2)
	}

	j.proceed()
	j.cause(waiting, processes[1].signal(syscall.SIGSTOP), 0, 2)
	j.cause(joined, processes[1].signal(syscall.SIGCONT), 0, 1, 2)

	j.proceed()
	paused := processes[0]
	paused.signal(syscall.SIGSTOP)()
	j.cause(joined, func() { provide(0); run(0) }, 0, 1, 2)
	j.proceed()
	paused.signal(syscall.SIGCONT)()
	paused.exits(1)
	if j.logged(0, "has been replaced by")+j.logged(0, "taken over") == 0 {
		t.Error("the process that woke does not say why it ended")
	}

	j.release()
	processes[0].exits(0) // with so little silence allowed, a busy machine could cost the others their farewell
	j.check()
}

func TestRestartsWithOtherNumbersOfProcesses(t *testing.T) {
	t.Parallel()
	j := newJob(t, patience)
	here := j.newHost()
	start := func(n int) (processes []*process) {
		peers := j.reserve(n)
		for index := range n {
			processes = append(processes, j.start(here, j.command(place(index, peers)...)))
		}
		return processes
	}
	for _, n := range []int{3, 1, 4} {
		var processes []*process
		j.cause("msg=checkpoint", func() { processes = start(n); j.proceed() }, 0)
		for _, p := range processes {
			p.kill()
		}
	}
	j.release()
	for _, p := range start(2) {
		p.exits(0)
	}
	j.check()
}

var (
	seed = flag.Uint64("seed", 0, "the first seed of TestRandomKills")
	jobs = flag.Uint64("jobs", 1, "how many jobs it runs, with 7 kills in each")
)

// The kills also fall while the processes are joining, restoring and committing.
func TestRandomKills(t *testing.T) {
	t.Parallel()
	for i := range *jobs {
		t.Run(fmt.Sprint("seed ", *seed+i), func(t *testing.T) {
			j, chance := newJob(t, patience), rand.New(rand.NewPCG(*seed+i, 0))
			here, peers := j.newHost(), j.reserve(3)
			start := func(index int) *process { return j.start(here, j.command(place(index, peers)...)) }
			processes := []*process{start(0), start(1), start(2)}
			for range stages - 1 {
				if chance.IntN(2) == 0 {
					j.proceed()
				} else {
					j.permit()
				}
				time.Sleep(time.Duration(chance.IntN(400)) * time.Millisecond)
				victim := chance.IntN(len(processes))
				processes[victim].kill()
				processes[victim] = start(victim)
			}
			j.release()
			for _, p := range processes {
				p.exits(0)
			}
			j.check()
		})
	}
}
