package cluster

import (
	"errors"
	"fmt"
	"slices"
)

const notJoining = "it is not ready to join"

// answer takes a call. Whatever does not open with a hello is a stranger, and is cut off.
func (m *member) answer(w *wire, notes stream) {
	first, err := receiveNote(notes)
	if err != nil || first.Hello == nil {
		w.cut(errBroken)
		return
	}
	var frames stream
	select {
	case frames = <-w.frames:
	case <-w.life.Done():
		return
	}
	// The caller hangs up on an answer that makes no link, and so no error here matters.
	r, h := m.current.Load(), *first.Hello
	if r == nil {
		_ = sendNote(notes, note{Later: notJoining})
	} else if why := r.conflict(h); why != "" {
		_ = sendNote(notes, note{Refusal: string(why)})
		<-w.life.Done() // the caller has heard it, so this process may end
		if !m.current.Load().refuse(why) {
			m.log.Warn("refused a process", "from", w.Conn.RemoteAddr().String(), "reason", string(why))
		}
	} else if answer, linked := r.admit(w, notes, frames, h); !linked {
		_ = sendNote(notes, answer)
	}
}

// conflict says how a caller's idea of the membership differs, in words that suit both sides.
func (r *round) conflict(h hello) refusal {
	const differ = "the processes disagree about their peers: "
	if len(h.Peers) != r.Size() {
		return refusal(fmt.Sprintf(differ+"%s lists %d, and %s lists %d", h.Peers[h.From], len(h.Peers), r.addresses[r.index], r.Size()))
	}
	if !slices.Equal(h.Peers, r.addresses) {
		i := 0
		for h.Peers[i] == r.addresses[i] {
			i++
		}
		return refusal(fmt.Sprintf(differ+"%s takes process %d to be %s, and %s takes it to be %s", h.Peers[h.From], i, h.Peers[i], r.addresses[r.index], r.addresses[i]))
	}
	if h.From == r.index && h.Round.Process != r.id.Process {
		return refusal(fmt.Sprintf(differ+"two of them have the index %d", r.index))
	}
	return ""
}

// admit links a caller to the round, or else gives the answer that says why not.
func (r *round) admit(w *wire, notes, frames stream, h hello) (answer note, linked bool) {
	if h.To != r.index || h.From == r.index {
		// A name may still give an address that has passed to another process.
		return note{Later: fmt.Sprintf("process %d answers at that address", r.index)}, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stage == running && h.Program != r.program {
		return note{Later: "it is running a different program"}, false
	}
	if holder := r.links[h.From]; holder.up() && r.stage != over {
		if !h.Round.supersedes(holder.peer.Round) {
			return holder.keepPlace(h.Round), false
		}
		holder.cut(errors.New("it has been replaced, or has begun to join again"))
	}
	switch {
	case r.stage != gathering:
		return note{Later: notJoining}, false
	case h.From < r.index:
		r.knocked[h.From].raise()
		return note{Later: "it answers, but has not called back"}, false
	}
	r.attach(w, notes, frames, h, &note{Hello: r.hello(h.From)})
	return note{}, true
}

// keepPlace answers a round that claims the peer's index but is no later than the peer's.
// Another process is refused for good only once the peer has been heard from since: the
// peer may be dead, and its successor's clock behind.
func (l *link) keepPlace(rival roundID) note {
	if rival.Process == l.peer.Round.Process {
		return note{Later: "it has a connection to this process already"}
	}
	read, known := l.rivals[rival.Process]
	if !known {
		l.rivals[rival.Process] = l.read.Load()
	} else if l.read.Load() > read {
		return note{Refusal: l.name + " has been replaced by one that started later"}
	}
	return note{Later: "another process has this one's index"}
}
