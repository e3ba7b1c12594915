package trunk_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/dfgen/dfgen/runtime/internal/trunk"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/peers"
	"github.com/dfgen/dfgen/runtime/progress"
)

// loop is a group whose one peer is the process itself. It takes a frame only when it is let.
type loop struct {
	let    chan struct{}
	frames chan []byte
}

func (l loop) Send(_ int, frame []byte) error {
	if <-l.let; len(frame) > peers.MaxFrame {
		return fmt.Errorf("a frame has %d bytes", len(frame))
	}
	l.frames <- frame
	return nil
}

func (l loop) Receive(int) ([]byte, error) {
	if frame, open := <-l.frames; open {
		return frame, nil
	}
	return nil, peers.ErrLost
}

func (l loop) Close() { close(l.frames) }

// heard has how many times had a count after each batch of changes, and before each message.
type heard struct {
	counts   map[lattice.Time]int32
	sums     []int
	messages [][]byte
	before   []int
	failure  error
}

func (h *heard) Changes(changes []progress.Change) error {
	for _, c := range changes {
		h.counts[c.Time] += c.Delta
	}
	h.sums = append(h.sums, len(h.counts))
	return nil
}

func (h *heard) Message(body []byte) error {
	h.messages, h.before = append(h.messages, trunk.Keep(body)), append(h.before, len(h.counts))
	return nil
}

func (*heard) Pause()           {}
func (h *heard) Fail(err error) { h.failure = err }

func open() (*trunk.Trunk, loop, *heard) {
	l, h := loop{make(chan struct{}), make(chan []byte)}, &heard{counts: map[lattice.Time]int32{}}
	return trunk.Open(l, []trunk.Receiver{h}), l, h
}

func TestMessagesComeInOrderAndNeverBeforeWholeBatchesOfChanges(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		line, l, h := open()
		close(l.let)
		var sent [][]byte
		var wholes []int
		counts := map[lattice.Time]int32{}
		for range 12 {
			body := bytes.Repeat([]byte{byte(len(sent))}, random.IntN(1<<random.IntN(24)))
			var changes []progress.Change
			for range random.IntN(1 << random.IntN(18)) {
				at := lattice.Of(uint64(len(counts)), 1<<60, 7)
				changes, counts[at] = append(changes, progress.Change{Time: at, Delta: -3}), -3
			}
			var messages trunk.Messages
			if random.IntN(2) == 0 {
				messages.Add(func(buf []byte) []byte { return append(buf, body...) })
				line.Post(0, &messages, changes)
			} else {
				line.Post(0, &messages, changes)
				line.Share(0, body[:len(body)/3], body[len(body)/3:])
			}
			sent, wholes = append(sent, body), append(wholes, len(counts))
		}
		line.Close()
		if !slices.EqualFunc(h.messages, sent, bytes.Equal) || !maps.Equal(h.counts, counts) {
			t.Fatalf("seed %d: what came is not what was sent: %v", seed, h.failure)
		}
		for i := range sent {
			if h.before[i] < wholes[i] {
				t.Errorf("seed %d: message %d overtook changes", seed, i)
			}
		}
		if slices.ContainsFunc(h.sums, func(sum int) bool { return !slices.Contains(wholes, sum) }) {
			t.Errorf("seed %d: a batch of changes was split", seed)
		}
	}
}

func TestProgressOvertakesABacklog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		line, l, h := open()
		for range 10 {
			line.Share(0, make([]byte, 1<<20))
		}
		synctest.Wait()
		line.Post(0, new(trunk.Messages), []progress.Change{{Delta: 1}})
		close(l.let)
		line.Close()
		if h.before[1] != 1 {
			t.Errorf("the change came after %d of 10 large messages", slices.Index(h.before, 1))
		}
	})
}

func TestALongMessageLeavesLittleGarbage(t *testing.T) {
	body := bytes.Repeat([]byte("checkpoint"), 3<<20)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	line, l, h := open()
	close(l.let)
	line.Share(0, body)
	line.Share(0, []byte("next"))
	line.Close()
	runtime.ReadMemStats(&after)
	if !slices.EqualFunc(h.messages, [][]byte{body, []byte("next")}, bytes.Equal) {
		t.Fatalf("what came is not what was sent: %v", h.failure)
	}
	// The frames take over two copies, as they grow for their trailers.
	if copies := (after.TotalAlloc - before.TotalAlloc) / uint64(len(body)); copies > 4 {
		t.Errorf("it took %d times its size", copies)
	}
}
