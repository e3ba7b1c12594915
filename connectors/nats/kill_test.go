//go:build integration

package nats_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/dfgen/dfgen/connectors/internal/faults"
	"github.com/dfgen/dfgen/connectors/nats"
	"github.com/dfgen/dfgen/connectors/nats/internal/natstest"
	"github.com/dfgen/dfgen/internal/services"
	"github.com/dfgen/dfgen/runtime/flow"
)

var (
	kills = flag.Int("kills", 10, "how many times a process is killed")
	seed  = flag.Uint64("seed", 0, "chooses the moments")
)

func slowly(n int64) {
	if n%20 == 0 {
		time.Sleep(time.Millisecond)
	}
}

func TestMain(m *testing.M) {
	faults.BeVictim(func(arguments []string, report flow.Option) error {
		server, from, to, state := nats.Server{URL: arguments[0]}, arguments[1], arguments[2], arguments[3]
		workers, _ := strconv.Atoi(arguments[4])
		return natstest.Relay(nats.Read(server, from).UntilEnd(), slowly, to, nats.Publish(server, to), nil).
			Run(context.Background(), flow.Checkpoints(state, 10*time.Millisecond), flow.Workers(workers), report)
	})
	m.Run()
}

func TestAKilledProcessLosesAndRepeatsNothing(t *testing.T) {
	const messages = 9000
	in, random := shared(t).add("", 1, messages), rand.New(rand.NewPCG(*seed, 1))
	for killed := 0; killed < *kills; {
		out, state := in.another(), t.TempDir()
		for ; ; killed++ {
			checkpoints, moment := random.IntN(4), time.Duration(random.Int64N(int64(30*time.Millisecond)))
			if killed >= *kills {
				checkpoints = 1 << 30
			}
			if faults.Kill(t, checkpoints, func() { time.Sleep(moment) }, in.server.URL, in.name, out.name, state, strconv.Itoa(1+random.IntN(3))) {
				break
			}
		}
		out.has(messages)
	}
}

func TestAServerThatRestartsCostsNoData(t *testing.T) {
	t.Parallel()
	const messages = 12_000
	server := services.Start(t, "nats")
	in := at(t, server.Address).add("", 1, messages)
	for _, options := range [][]flow.Option{nil, {flow.Checkpoints(t.TempDir(), 10*time.Millisecond)}} {
		out := in.another()
		var restarts sync.WaitGroup
		must(t, out.relay(t.Context(), in.input().UntilEnd(), func(n int64) {
			if stop := map[int64]func(){1500: server.Kill, 8000: server.Stop}[n]; stop != nil {
				restarts.Wait()
				restarts.Go(func() { stop(); server.Start() })
			}
			slowly(n)
		}, options...))
		restarts.Wait()
		out.has(messages)
	}

	// An input that has read nothing knows its stream only by when it was made.
	idle, out := in.another(), in.another()
	var meanwhile sync.WaitGroup
	meanwhile.Go(func() {
		for handle := idle.handle(); ; time.Sleep(time.Millisecond) {
			if info, err := handle.Info(t.Context()); err != nil || info.State.Consumers > 0 {
				break
			}
		}
		server.Restart()
		idle.add("", 1, 3)
	})
	must(t, out.relayUpTo(3, idle.input()))
	meanwhile.Wait()

	server.Kill()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	refused(t, out.relay(ctx, in.input(), ignore), "deadline exceeded")
}
