package cluster

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/mem"

	"github.com/dfgen/dfgen/runtime/peers"
)

func TestFramesArriveWholeAndInOrder(t *testing.T) {
	sizes := []int{0, 1, 1023, 1024, 16379, 16384, peers.MaxFrame, 7, 100_000, 0}
	noise := make([]byte, peers.MaxFrame+100)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for name, tls := range map[string]Option{"plain": {}, "TLS": Certificates(issue(t, newAuthority(t), "job"))} {
		t.Run(name, func(t *testing.T) {
			groups := joinAll(t, openAll(t, 3, tls)...)
			var all sync.WaitGroup
			for from := range groups {
				for to := range groups {
					if from == to {
						continue
					}
					frame := func(i int) []byte { return noise[from*30+to*10+i:][:sizes[i]] }
					all.Go(func() {
						for i := range sizes {
							if err := groups[from].Send(to, frame(i)); err != nil {
								t.Error(err)
							}
						}
					})
					all.Go(func() {
						for i := range sizes {
							if got, err := groups[to].Receive(from); err != nil || !bytes.Equal(got, frame(i)) {
								t.Errorf("frame %d from %d to %d: %d bytes, %v", i, from, to, len(got), err)
							}
						}
					})
				}
			}
			all.Wait()
		})
	}
}

// eachWay runs a test with the process that dials in either part.
func eachWay(t *testing.T, test func(t *testing.T, a, b int)) {
	for a := range 2 {
		t.Run(fmt.Sprint(a), func(t *testing.T) {
			t.Parallel()
			test(t, a, 1-a)
		})
	}
}

func TestFramesOutliveTheirSender(t *testing.T) {
	eachWay(t, func(t *testing.T, a, b int) {
		members := openAll(t, 3)
		groups := joinAll(t, members...)
		for i := range 100 {
			must(t, groups[a].Send(b, bytes.Repeat([]byte{byte(i)}, 20_000)))
		}
		groups[a].Close()
		must(t, members[a].Close())
		if err := groups[b].Send(a, nil); err != nil && !errors.Is(err, peers.ErrLost) {
			t.Fatal(err)
		}
		for i := range 100 {
			if got, err := groups[b].Receive(a); err != nil || !bytes.Equal(got, bytes.Repeat([]byte{byte(i)}, 20_000)) {
				t.Fatalf("frame %d: %d bytes, %v", i, len(got), err)
			}
		}
		wantLost(t, groups[b], a, "it left")
		must(t, groups[2].Send(b, []byte("still here")))
		_, err := groups[b].Receive(2)
		must(t, err)
	})
}

func TestCloseEndsCallsInProgress(t *testing.T) {
	eachWay(t, func(t *testing.T, a, b int) {
		g := joinAll(t, openAll(t, 2)...)[a]
		ended, full := make(chan error), make(chan bool)
		go func() {
			_, err := g.Receive(b)
			ended <- err
		}()
		go func() {
			frame := make([]byte, peers.MaxFrame)
			for sent := 0; ; sent += len(frame) {
				if sent == streamWindow {
					close(full)
				}
				if err := g.Send(b, frame); err != nil {
					ended <- err
					return
				}
			}
		}()
		<-full
		g.Close()
		for range 2 {
			if err := <-ended; !errors.Is(err, peers.ErrLost) {
				t.Error(err)
			}
		}
	})
}

func TestBadFramesEndTheRun(t *testing.T) {
	for name, message := range map[string][]byte{"oversized": make([]byte, maxMessage+1), "unmarked": []byte("x"), "empty": nil} {
		t.Run(name, func(t *testing.T) {
			eachWay(t, func(t *testing.T, a, b int) {
				groups := joinAll(t, openAll(t, 2)...)
				wantFatal(t, groups[a].Send(b, make([]byte, peers.MaxFrame+1)), "over the limit")
				wantConnected(t, groups...)
				must(t, groups[a].(*group).links[b].write(mem.SliceBuffer(message)))
				_, err := groups[b].Receive(a)
				wantFatal(t, err, fmt.Sprint("process ", a), "malformed or oversized")
			})
		})
	}
}

func TestStrangersChangeNothing(t *testing.T) {
	t.Parallel()
	members := openAll(t, 2)
	pester := func() {
		for _, text := range []string{"", "GET / HTTP/1.1\r\nHost: x\r\n\r\n", "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\xff\xff\xff\xff\xff\xff\xff\xff\xff"} {
			conn, err := net.Dial("tcp", members[0].addresses[0])
			must(t, err)
			t.Cleanup(func() { _ = conn.Close() })
			_, err = conn.Write([]byte(text))
			must(t, err)
		}
		for _, text := range []string{"not JSON", "{}", `{"Hello": {"From": -1}}`, `{"Hello": {"Peers": ["a:1"], "LostAfter": 0}}`} {
			conn, err := members[1].dial(t.Context(), 0)
			must(t, err)
			notes, _, err := members[1].openStreams(members[1].newWire(conn))
			must(t, err)
			must(t, notes.SendMsg(mem.BufferSlice{mem.SliceBuffer(text)}))
			if answer, err := receiveNote(notes); err == nil {
				t.Errorf("%s was answered with %v", text, answer)
			}
		}
	}
	first := join(t, members[0], "p")
	pester()
	second := join(t, members[1], "p")
	groups := []peers.Group{first.group(t), second.group(t)}
	pester()

	var log diary
	join(t, openAt(t, reserve(t, 1)[0], Peers(1, members[0].addresses...), log.option()), "other")
	join(t, open(t, Peers(1, members[0].addresses[0], reserve(t, 1)[0])), "p").fails(t, "disagree about their peers")
	log.await(t, "it is running a different program")
	wantConnected(t, groups...)
}

func TestSilenceIsALoss(t *testing.T) {
	t.Parallel()
	near, far := net.Pipe()
	defer func() { must(t, far.Close()) }()
	w := open(t, Peers(0, reserve(t, 1)...), LostAfter(20*time.Millisecond)).newWire(near)
	if _, err := w.Read(make([]byte, 1)); err == nil || w.cause().Error() != "it was silent for 20ms" {
		t.Fatal(err, w.cause())
	}
}

func TestHeartbeatsPassFramesThatAreHeldBack(t *testing.T) {
	t.Parallel()
	addresses := reserve(t, 2)
	groups := joinAll(t, open(t, Peers(0, addresses...), LostAfter(5*time.Second)), open(t, Peers(1, addresses...), LostAfter(time.Hour)))
	frame, held := make([]byte, peers.MaxFrame), groups[0].(*group).links[1]
	for range streamWindow / len(frame) {
		must(t, groups[1].Send(0, frame))
	}
	for held.read.Load() < streamWindow {
		time.Sleep(time.Millisecond)
	}
	for range 2 { // the first change may be the last of the frames
		for before := held.read.Load(); held.read.Load() == before; time.Sleep(10 * time.Millisecond) {
			must(t, held.cause())
		}
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	groups := joinAll(b, openAll(b, 2)...)
	go func() {
		for {
			if _, err := groups[1].Receive(0); err != nil || groups[1].Send(0, make([]byte, 32)) != nil {
				return
			}
		}
	}()
	b.ReportAllocs()
	for b.Loop() {
		must(b, groups[0].Send(1, make([]byte, 32)))
		_, err := groups[0].Receive(1)
		must(b, err)
	}
}

func BenchmarkBulk(b *testing.B) {
	for name, tls := range map[string]Option{"plain": {}, "TLS": Certificates(issue(b, newAuthority(b), "job"))} {
		b.Run(name, func(b *testing.B) {
			groups, frame := joinAll(b, openAll(b, 2, tls)...), make([]byte, 128<<10)
			go func() {
				for groups[1].Send(0, frame) == nil {
				}
			}()
			b.SetBytes(int64(len(frame)))
			b.ReportAllocs()
			for b.Loop() {
				_, err := groups[0].Receive(1)
				must(b, err)
			}
		})
	}
}
