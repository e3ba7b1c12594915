package cluster

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"

	"github.com/dfgen/dfgen/runtime/peers"
)

// The last byte of each message on the stream of frames. At the front it would misalign the frame.
const (
	frameMark = "f"
	endMark   = "e" // no more follow

	// lingering is how long a process that leaves waits for a peer to take its last frames.
	lingering = 5 * time.Second
)

var frameTail, endTail mem.Buffer = mem.SliceBuffer(frameMark), mem.SliceBuffer(endMark)

// The usual reasons that a wire is cut.
var (
	errBroken = errors.New("the connection broke")
	errLeft   = errors.New("it left")
	errClosed = errors.New("this process left")
)

// malformed is the one reason that joining again would not cure.
type malformed struct{ how string }

func (m malformed) Error() string { return "a malformed or oversized message: " + m.how }

func receiveError(err error) error {
	switch s := status.Convert(err); s.Code() {
	case codes.ResourceExhausted, codes.Internal, codes.Unimplemented:
		return malformed{s.Message()}
	case codes.Unavailable:
		return fmt.Errorf("%w: %s", errBroken, s.Message())
	}
	return errBroken
}

// link joins one round in this process to one in another.
type link struct {
	*wire
	name          string
	peer          hello
	notes, frames stream
	outbox        chan note
	roster        atomic.Pointer[string] // the peer's, once it has sent it
	leaving       atomic.Bool            // the peer is
	rivals        map[string]int64       // for each older process that has claimed the peer's index, the bytes read by then

	sending sync.Mutex
	sent    atomic.Int64 // frames

	receiving sync.Mutex
	buffer    []byte
	rest      [][]byte // frames that were taken early, so that their sender could leave
}

// speak sends notes and heartbeats. A failure is left for listen to explain.
func (l *link) speak() {
	ticker := time.NewTicker(l.peer.LostAfter / beats)
	defer ticker.Stop()
	for {
		var n note
		select {
		case <-l.life.Done():
			return
		case n = <-l.outbox:
		case <-ticker.C:
		}
		if sendNote(l.notes, n) != nil {
			return
		}
	}
}

// listen reads notes until the link ends.
func (l *link) listen(changed func()) {
	defer changed()
	for {
		n, err := receiveNote(l.notes)
		switch {
		case err != nil:
			l.cut(err)
			return
		case n.Roster != "":
			l.roster.Store(&n.Roster)
			changed()
		case n.Leaving:
			l.leaving.Store(true)
			l.takeRest()
			return
		}
	}
}

// takeRest reads to the end of the frames, since gRPC drops what is unread when a connection ends.
func (l *link) takeRest() {
	l.receiving.Lock()
	defer l.receiving.Unlock()
	for {
		frame, ok := l.next(new([]byte))
		if !ok {
			return
		}
		l.rest = append(l.rest, frame)
	}
}

// next reads a frame into a buffer, or else cuts the wire.
func (l *link) next(buffer *[]byte) (frame []byte, ok bool) {
	if l.life.Err() != nil {
		return nil, false
	}
	if err := l.frames.RecvMsg(buffer); err != nil {
		l.cut(receiveError(err))
		return nil, false
	}
	size := max(len(*buffer)-1, 0)
	switch string((*buffer)[size:]) {
	case frameMark:
		return (*buffer)[:size], true
	case endMark:
		l.cut(errLeft) // which tells the peer that everything has arrived
	default:
		l.cut(malformed{"it is not a frame"})
	}
	return nil, false
}

func (l *link) receive() ([]byte, error) {
	l.receiving.Lock()
	defer l.receiving.Unlock()
	if len(l.rest) > 0 {
		frame := l.rest[0]
		l.rest[0], l.rest = nil, l.rest[1:]
		return frame, nil
	}
	if frame, ok := l.next(&l.buffer); ok {
		return frame, nil
	}
	return nil, l.failure()
}

func (l *link) send(frame []byte) error {
	if len(frame) > peers.MaxFrame {
		return fmt.Errorf("a frame of %d bytes for %s is over the limit of %d", len(frame), l.name, peers.MaxFrame)
	}
	if l.life.Err() != nil || l.write(mem.SliceBuffer(frame), frameTail) != nil {
		<-l.life.Done() // whoever reads learns why
		return l.failure()
	}
	l.sent.Add(1)
	return nil
}

func (l *link) write(pieces ...mem.Buffer) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	return l.frames.SendMsg(mem.BufferSlice(pieces))
}

// leave returns once the peer has every frame, or has had its chance.
func (l *link) leave() {
	timer := time.AfterFunc(lingering, func() { l.cut(errClosed) })
	defer timer.Stop()
	l.outbox <- note{Leaving: true}
	_ = l.write(endTail) // if it fails, the wire is being cut
	<-l.life.Done()
}

// failure explains a link that has ended.
func (l *link) failure() error {
	if _, ok := errors.AsType[malformed](l.cause()); ok {
		return fmt.Errorf("%s sent %w", l.name, l.cause())
	}
	return fmt.Errorf("%w with %s: %s", peers.ErrLost, l.name, l.cause().Error())
}
