package trunk

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"

	"github.com/dfgen/dfgen/runtime/internal/wire"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/peers"
	"github.com/dfgen/dfgen/runtime/progress"
)

// inbox turns one peer's frames back into messages and changes.
type inbox struct {
	receiver         Receiver
	urgent, messages stream
	changes          []progress.Change
}

var errTrailer = errors.New("its last bytes are not the length of a part of it")

func (in *inbox) take(frame []byte) error {
	end := len(frame) - trailerSize
	if end < 0 || uint64(binary.LittleEndian.Uint32(frame[end:])) > uint64(end) {
		return errTrailer
	}
	defer in.receiver.Pause()
	middle := end - int(binary.LittleEndian.Uint32(frame[end:]))
	if err := in.urgent.take(frame[middle:end], in.takeChanges); err != nil {
		return err
	}
	return in.messages.take(frame[:middle], in.receiver.Message)
}

func (in *inbox) takeChanges(body []byte) error {
	r := wire.Reader{Rest: body}
	for in.changes = in.changes[:0]; len(r.Rest) > 0; {
		at, delta := r.Below(math.MaxInt32), r.Int()
		t := lattice.FromWords([4]uint64{r.Uint(), r.Uint(), r.Uint(), r.Uint()})
		in.changes = append(in.changes, progress.Change{At: progress.Location(at), Time: t, Delta: int32(delta)})
	}
	if r.Err != nil {
		return r.Err
	}
	return in.receiver.Changes(in.changes)
}

// stream holds the start of a message that a frame cut short. It grows only in step with
// what has come, so a false length takes no memory.
type stream struct {
	partial []byte
}

func (s *stream) take(piece []byte, handle func(body []byte) error) error {
	continued := len(s.partial) > 0
	if continued {
		piece = append(s.withRoomFor(len(piece)), piece...)
	}
	rest := piece
	for len(rest) >= lengthSize && binary.LittleEndian.Uint64(rest) <= uint64(len(rest)-lengthSize) {
		end := lengthSize + int(binary.LittleEndian.Uint64(rest))
		if err := handle(rest[lengthSize:end:end]); err != nil {
			return err
		}
		rest = rest[end:]
	}
	if s.partial = rest; !continued || len(rest) < len(piece) {
		s.partial = append([]byte(nil), rest...)
	}
	return nil
}

// withRoomFor grows a checkpoint in a few long strides, where append would leave several times its size as garbage.
func (s *stream) withRoomFor(more int) []byte {
	const stride = 8
	has := len(s.partial)
	if has < mostOfStream || cap(s.partial)-has >= more {
		return s.partial
	}
	length := min(binary.LittleEndian.Uint64(s.partial), stride*uint64(has))
	return append(make([]byte, 0, length+lengthSize+mostOfStream), s.partial...)
}

// Keep gives part of a message as bytes that last. What is too long for a frame has memory of its own already.
func Keep(part []byte) []byte {
	if len(part) > peers.MaxFrame {
		return part
	}
	return bytes.Clone(part)
}
