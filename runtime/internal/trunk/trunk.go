// Package trunk carries one process's messages and progress to the others, in frames.
// docs/cluster.md describes them.
//
// Each peer gets two streams of messages, cut anywhere and sent side by side. One has
// progress, and goes first. The other has all the rest. Nothing here blocks a sender:
// what bounds the backlog is the credit of the lanes that fill it.
package trunk

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/dfgen/dfgen/runtime/peers"
	"github.com/dfgen/dfgen/runtime/progress"
)

// Receiver takes what one peer sends, on that peer's goroutine. It must not block, nor
// keep what it is given except by [Keep]. An error from it ends the reading.
type Receiver interface {
	// Changes takes a batch that must be applied whole.
	Changes([]progress.Change) error
	// Message comes after all the changes that were posted with it or before it.
	Message(body []byte) error
	// Pause follows each frame.
	Pause()
	// Fail says why the peer can no longer be heard, or be sent to.
	Fail(error)
}

// Trunk is one process's end of a group.
type Trunk struct {
	group            peers.Group
	outboxes         []*outbox // by process; nil for this one
	writers, readers sync.WaitGroup
}

// Open starts to send and receive. receivers has nil in this process's own place.
func Open(group peers.Group, receivers []Receiver) *Trunk {
	t := &Trunk{group: group, outboxes: make([]*outbox, len(receivers))}
	for peer, receiver := range receivers {
		if receiver == nil {
			continue
		}
		t.outboxes[peer] = &outbox{bell: make(chan struct{}, 1)}
		t.readers.Go(func() { receiver.Fail(t.read(peer, receiver)) })
		t.writers.Go(func() {
			// A peer that has gone may have said why, so its reader reports that.
			if err := t.write(peer); err != nil && !errors.Is(err, peers.ErrLost) {
				receiver.Fail(err)
			}
		})
	}
	return t
}

func (t *Trunk) write(peer int) error {
	for {
		frame := t.outboxes[peer].nextFrame()
		if frame == nil {
			return nil
		}
		if err := t.group.Send(peer, frame); err != nil {
			return err
		}
	}
}

func (t *Trunk) read(peer int, receiver Receiver) error {
	in := inbox{receiver: receiver}
	for {
		frame, err := t.group.Receive(peer)
		if err != nil {
			return err
		}
		if err := in.take(frame); err != nil {
			return Malformed(peer, err)
		}
	}
}

// Malformed gives the error for what a peer should not have sent.
func Malformed(peer int, why error) error {
	return fmt.Errorf("process %d sent a malformed frame: %w", peer, why)
}

// Post sends a peer some messages, a batch of changes, or both. It empties messages.
func (t *Trunk) Post(peer int, messages *Messages, changes []progress.Change) {
	t.outboxes[peer].post(messages, changes)
}

// Share sends a peer one message, made of pieces that must not change afterwards.
func (t *Trunk) Share(peer int, pieces ...[]byte) { t.outboxes[peer].share(pieces) }

// lingering is how long Close waits for a peer to take what is left.
const lingering = 2 * time.Second

// Close sends what has been posted, closes the group, and leaves no goroutine behind.
func (t *Trunk) Close() {
	for _, o := range t.outboxes {
		if o != nil {
			o.close()
		}
	}
	closeGroup := sync.OnceFunc(t.group.Close)
	defer time.AfterFunc(lingering, closeGroup).Stop()
	t.writers.Wait()
	closeGroup()
	t.readers.Wait()
}
