package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dfgen/dfgen/runtime/peers"
)

func TestSurvivorsJoinAReplacement(t *testing.T) {
	for dead := range 3 {
		members := openAll(t, 3)
		groups := joinAll(t, members...)
		must(t, members[dead].Close())
		for i, g := range groups {
			if i != dead {
				_, err := g.Receive(dead)
				if !errors.Is(err, peers.ErrLost) || !errors.Is(g.Send(dead, nil), peers.ErrLost) {
					t.Fatal(err)
				}
				g.Close()
			}
		}
		members[dead] = open(t, Peers(dead, members[0].addresses...))
		wantConnected(t, joinAll(t, members...)...)
	}
}

func TestTheLaterOfTwoProcessesKeepsTheirIndex(t *testing.T) {
	t.Parallel()
	addresses, brisk := reserve(t, 3), LostAfter(5*time.Second) // a heartbeat each second
	zero, old := open(t, Peers(0, addresses[:2]...), brisk), open(t, Peers(1, addresses[:2]...))
	before := joinAll(t, zero, old)

	successor := join(t, openAt(t, addresses[2], Peers(1, addresses[:2]...)), "p")
	wantLost(t, before[0], 1, "it has been replaced")
	before[0].Close()
	before[1].Close()
	groups := []peers.Group{join(t, zero, "p").group(t), successor.group(t)}

	join(t, old, "p").fails(t, "process 1", "replaced by one that started later")
	wantConnected(t, groups...)
}

func TestSurvivorHearsOfANewProcessZero(t *testing.T) {
	members := openAll(t, 2, LostAfter(time.Hour))
	groups := joinAll(t, members...)
	join(t, openAt(t, reserve(t, 1)[0], Peers(0, members[0].addresses...)), "p")
	wantLost(t, groups[1], 0, "it has been replaced")
}

// Processes give up at random moments, and two of them claim the last index.
func TestGroupsNeverOverlap(t *testing.T) {
	t.Parallel()
	const size, enough = 3, 120
	members := openAll(t, size)
	members = append(members, openAt(t, reserve(t, 1)[0], Peers(size-1, members[0].addresses...)))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	began := time.Now()
	var mu sync.Mutex
	groupOf, formed := map[roundID]string{}, map[string]bool{}
	var all sync.WaitGroup
	for seed, m := range members {
		all.Go(func() {
			for chance := rand.New(rand.NewPCG(uint64(seed), 0)); ctx.Err() == nil; {
				// On a slow machine they grow more patient.
				attempt, cancel := context.WithTimeout(ctx, (time.Millisecond+time.Since(began)/2000)<<chance.IntN(9))
				g, err := m.Join(attempt, "p")
				cancel()
				if err != nil {
					continue
				}
				r := g.(*group).round
				ids := []roundID{r.id}
				for _, l := range r.others() {
					ids = append(ids, l.peer.Round)
				}
				mu.Lock()
				for _, id := range ids {
					if other, ok := groupOf[id]; ok && other != r.roster() {
						t.Errorf("%v is in two groups", id)
					}
					groupOf[id] = r.roster()
				}
				if formed[r.roster()] = true; len(formed) == enough || time.Since(began) > 3*time.Second {
					stop()
				}
				mu.Unlock()
				g.Close()
			}
		})
	}
	all.Wait()
}

func TestADifferentProgramFailsEveryProcess(t *testing.T) {
	t.Parallel()
	var log diary
	members := openAll(t, 3, log.option())
	calls := []joining{join(t, members[0], "old"), join(t, members[1], "new")}
	log.await(t, "it runs a different program")
	for _, call := range append(calls, join(t, members[2], "old")) {
		call.fails(t, "runs a different program", `"old"`, `"new"`)
	}
}

func TestDisagreementAboutPeersFailsBothSides(t *testing.T) {
	for name, c := range map[string]struct {
		second func(addresses []string) Option
		want   string
	}{
		"number": {func(a []string) Option { return Peers(1, a...) }, "lists 3"},
		"order":  {func(a []string) Option { return Peers(0, a[1], a[0]) }, "takes process 0 to be"},
		"index":  {func(a []string) Option { return Peers(0, a[:2]...) }, "two of them have the index 0"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			addresses := reserve(t, 3)
			first, second := join(t, open(t, Peers(0, addresses[:2]...)), "p"), join(t, openAt(t, addresses[1], c.second(addresses)), "p")
			first.fails(t, "disagree about their peers", c.want)
			second.fails(t, "disagree about their peers", c.want)
		})
	}
}

func TestWaitingEnds(t *testing.T) {
	addresses := reserve(t, 3)
	m := open(t, Peers(1, addresses...), GiveUpAfter(50*time.Millisecond))
	join(t, m, "p").fails(t, "gave up after 50ms", "process 0 ("+addresses[0], "process 2 ("+addresses[2])

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Join(ctx, "p"); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestOnlyTheJobsCertificatesAreAccepted(t *testing.T) {
	authority := newAuthority(t)
	good, forged := issue(t, authority, "job"), issue(t, newAuthority(t), "job")
	// The forger trusts both authorities, so that it is the other side that must refuse.
	var both []byte
	for _, dir := range []string{good, forged} {
		text, err := os.ReadFile(filepath.Join(dir, "ca.crt"))
		must(t, err)
		both = append(both, text...)
	}
	must(t, os.WriteFile(filepath.Join(forged, "ca.crt"), both, 0o600))

	for name, c := range map[string]struct{ dir, want string }{
		"none":              {"", "handshake"},
		"another name":      {issue(t, authority, "other"), "valid for other, not job"},
		"another authority": {forged, "unknown authority"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var log diary
			addresses := reserve(t, 2)
			m := open(t, Peers(0, addresses...), Certificates(good), log.option())
			intruder := open(t, Peers(1, addresses...), Certificates(c.dir))
			first := join(t, m, "p")
			log.await(t, c.want)

			conn, err := intruder.dial(t.Context(), 0)
			must(t, err)
			if c.dir != "" { // it would not mind whom it spoke to
				config, err := intruder.certificates.load()
				must(t, err)
				config.ServerName, config.VerifyConnection, config.NextProtos = "job", nil, []string{"h2"}
				conn = tls.Client(conn, config)
				intruder = open(t, Peers(0, reserve(t, 1)...))
			}
			if _, _, err := intruder.openStreams(intruder.newWire(conn)); err == nil {
				t.Error("the intruder was let in")
			}

			second := join(t, openAt(t, reserve(t, 1)[0], Peers(1, addresses...), Certificates(issue(t, authority, "job"))), "p")
			wantConnected(t, first.group(t), second.group(t))
		})
	}
}

func TestOneProcessJoinsItself(t *testing.T) {
	address := strings.Replace(reserve(t, 1)[0], "127.0.0.1", "localhost", 1)
	join(t, open(t, Peers(0, address)), "p").group(t).Close()
}

func TestManyProcesses(t *testing.T) {
	groups := joinAll(t, openAll(t, 12)...)
	wantConnected(t, groups...)
	for _, g := range slices.Backward(groups) {
		g.Close()
	}
	if got := summarize(strings.Fields("a b c d e f g h i j k l")); !strings.HasSuffix(got, "j; and 2 more") {
		t.Error(got)
	}
}
