package trunk

import (
	"encoding/binary"
	"sync"

	"github.com/dfgen/dfgen/runtime/progress"
)

const (
	// A message starts with its length, and a frame ends with that of its progress.
	lengthSize, trailerSize = 8, 4
	// mostOfStream is the most that a frame has of each stream.
	mostOfStream = 1 << 20
	// worthAFrame is a size at which messages become a frame as they are, with no copy.
	worthAFrame = 96 << 10
)

// Messages is a list of messages for one peer. The zero value is empty.
type Messages struct {
	bytes []byte
}

// Add has a function append one message.
func (m *Messages) Add(appendBody func([]byte) []byte) {
	start := len(m.bytes)
	m.bytes = appendBody(append(m.bytes, make([]byte, lengthSize)...))
	binary.LittleEndian.PutUint64(m.bytes[start:], uint64(len(m.bytes)-start-lengthSize))
}

// Empty reports whether there is nothing to post.
func (m *Messages) Empty() bool { return len(m.bytes) == 0 }

// Full reports whether there is enough to post at once.
func (m *Messages) Full() bool { return len(m.bytes) >= worthAFrame }

// outbox has what waits to go to one peer. Changes that wait cancel out.
type outbox struct {
	mutex   sync.Mutex
	changes progress.Changes
	urgent  Messages // changes that have been encoded
	backlog []segment
	closed  bool
	bell    chan struct{}
}

// segment is part of the stream of messages.
type segment struct {
	bytes  []byte
	shared bool // so it cannot be given away, or added to
}

func (o *outbox) post(m *Messages, changes []progress.Change) {
	o.mutex.Lock()
	for _, c := range changes {
		o.changes.Add(c.At, c.Time, c.Delta)
	}
	full := m.Full()
	if full {
		o.backlog = append(o.backlog, segment{bytes: m.bytes})
	} else if !m.Empty() {
		o.copyIn(m.bytes)
	}
	o.mutex.Unlock()
	o.ring()
	if m.bytes = m.bytes[:0]; full {
		m.bytes = make([]byte, 0, worthAFrame+worthAFrame/3)
	}
}

func (o *outbox) copyIn(bytes []byte) {
	if last := len(o.backlog) - 1; last >= 0 && !o.backlog[last].shared && len(o.backlog[last].bytes) < worthAFrame {
		o.backlog[last].bytes = append(o.backlog[last].bytes, bytes...)
		return
	}
	const roomForProgress = 128
	o.backlog = append(o.backlog, segment{bytes: append(make([]byte, 0, len(bytes)+roomForProgress), bytes...)})
}

func (o *outbox) share(pieces [][]byte) {
	size := 0
	for _, piece := range pieces {
		size += len(piece)
	}
	o.mutex.Lock()
	o.copyIn(binary.LittleEndian.AppendUint64(nil, uint64(size)))
	for _, piece := range pieces {
		o.backlog = append(o.backlog, segment{piece, true})
	}
	o.mutex.Unlock()
	o.ring()
}

func (o *outbox) close() {
	o.mutex.Lock()
	o.closed = true
	o.mutex.Unlock()
	o.ring()
}

func (o *outbox) ring() {
	select {
	case o.bell <- struct{}{}:
	default:
	}
}

// nextFrame waits for one. It gives nil once the outbox is closed and empty.
func (o *outbox) nextFrame() []byte {
	for {
		o.mutex.Lock()
		frame, closed := o.takeFrame(), o.closed
		o.mutex.Unlock()
		if frame != nil || closed {
			return frame
		}
		<-o.bell
	}
}

func (o *outbox) takeFrame() (frame []byte) {
	if !o.changes.Empty() {
		o.urgent.Add(func(buf []byte) []byte { return appendChanges(buf, o.changes.Take()) })
	}
	urgent := o.urgent.bytes
	switch {
	case len(urgent) == 0 && len(o.backlog) == 0:
		return nil
	case len(urgent) > mostOfStream:
		// No message may overtake progress, so those wait.
		urgent, o.urgent.bytes = urgent[:mostOfStream], urgent[mostOfStream:]
	default:
		frame, o.urgent.bytes = o.takeBacklog(), urgent[:0]
	}
	if frame == nil {
		frame = make([]byte, 0, len(urgent)+trailerSize)
	}
	return binary.LittleEndian.AppendUint32(append(frame, urgent...), uint32(len(urgent)))
}

func (o *outbox) takeBacklog() (frame []byte) {
	for len(o.backlog) > 0 && len(frame) < worthAFrame {
		s := &o.backlog[0]
		n := min(len(s.bytes), mostOfStream-len(frame))
		if frame == nil && !s.shared && n == len(s.bytes) {
			frame = s.bytes
		} else {
			frame = append(frame, s.bytes[:n]...)
		}
		if s.bytes = s.bytes[n:]; len(s.bytes) > 0 {
			break
		}
		if *s = (segment{}); len(o.backlog) == 1 {
			o.backlog = o.backlog[:0] // which keeps its room
		} else {
			o.backlog = o.backlog[1:]
		}
	}
	return frame
}

func appendChanges(buf []byte, changes []progress.Change) []byte {
	for _, c := range changes {
		buf = binary.AppendVarint(binary.AppendUvarint(buf, uint64(c.At)), int64(c.Delta))
		for _, word := range c.Time.Words() {
			buf = binary.AppendUvarint(buf, word)
		}
	}
	return buf
}
