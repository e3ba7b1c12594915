package across

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/peers"
)

// tampered is one of two processes. It damages one of the frames that it sends.
type tampered struct {
	index   int
	in, out chan []byte
	closed  chan struct{}
	damage  func(frame []byte) []byte
}

func (n *tampered) Open(context.Context) (peers.Member, error) { return member{n}, nil }

type member struct{ *tampered }

func (m member) Index() int                                        { return m.index }
func (member) Size() int                                           { return 2 }
func (m member) Join(context.Context, string) (peers.Group, error) { return m.tampered, nil }
func (member) Close() error                                        { return nil }

func (n *tampered) Send(_ int, frame []byte) error {
	n.out <- n.damage(frame)
	return nil
}

func (n *tampered) Receive(int) ([]byte, error) {
	select {
	case frame := <-n.in:
		return frame, nil
	case <-n.closed:
		return nil, peers.ErrLost
	}
}

func (n *tampered) Close() { close(n.closed) }

// Damage that leaves a frame well formed may change the answer, or keep the run from ending. TLS guards against that.
func TestADamagedFrameIsACleanError(t *testing.T) {
	refusals := 0
	for seed := range uint64(400) {
		synctest.Test(t, func(t *testing.T) {
			random, there, back := rand.New(rand.NewPCG(seed, 0)), make(chan []byte, 1000), make(chan []byte, 1000)
			countdown := 1 + random.IntN(5)
			networks := []*tampered{
				{0, back, there, make(chan struct{}), func(frame []byte) []byte { return frame }},
				{1, there, back, make(chan struct{}), func(frame []byte) []byte {
					if countdown--; countdown != 0 {
						return frame
					}
					if frame[random.IntN(min(len(frame), 40))] = byte(random.Uint32()); seed%4 == 0 {
						return frame[:random.IntN(len(frame))]
					}
					return frame
				}},
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			errs := make([]error, 2)
			var running sync.WaitGroup
			for i, network := range networks {
				visit := Visit{Page: &Page{Body: "text", Links: map[string]int{"a": 1}}}
				splits := []*List[Visit]{{[]Visit{visit, visit}}, {[]Visit{visit, visit, visit}}}
				running.Go(func() {
					errs[i] = Visits(splits, func(flow.Keyed[Visitor, int]) {}).Run(ctx, flow.Workers(1), flow.Across(network), flow.Stalls(quiet, 0))
				})
			}
			running.Wait()
			if err := errors.Join(errs...); err != nil && strings.Contains(err.Error(), "panic") {
				t.Errorf("seed %d: %v", seed, err)
			} else if errs[0] != nil && strings.Contains(errs[0].Error(), "process 1 sent a malformed frame") {
				refusals++
			}
		})
	}
	if refusals < 100 {
		t.Errorf("only %d damaged frames were refused", refusals)
	}
}
