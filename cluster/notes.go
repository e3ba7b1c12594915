package cluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"google.golang.org/grpc/mem"
)

// note is what processes tell each other beside frames. An empty one is a heartbeat.
type note struct {
	Hello   *hello `json:",omitempty"` // opens a connection, and accepts one
	Later   string `json:",omitempty"` // why a hello is not accepted for now
	Refusal string `json:",omitempty"` // why it never will be
	Roster  string `json:",omitempty"` // the only group that the sender's round will ever be in
	Leaving bool   `json:",omitempty"` // the sender is closing that group
}

// hello introduces a round.
type hello struct {
	Peers     []string
	From, To  int
	Program   string
	Round     roundID
	LostAfter time.Duration
}

// roundID is the nonce of one try at forming a group.
type roundID struct {
	Started int64  // when the process took its place, by its own clock
	Process string // random
	Number  int
}

// supersedes tells which of two rounds with one index is the later. A wrong clock
// can favour the wrong process, but cannot let both into a group.
func (r roundID) supersedes(other roundID) bool {
	return cmp.Or(cmp.Compare(r.Started, other.Started), cmp.Compare(r.Process, other.Process), cmp.Compare(r.Number, other.Number)) > 0
}

func sendNote(s stream, n note) error {
	text, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return s.SendMsg(mem.BufferSlice{mem.SliceBuffer(text)})
}

func receiveNote(s stream) (n note, err error) {
	var text []byte
	if err := s.RecvMsg(&text); err != nil {
		return n, receiveError(err)
	}
	if err := json.Unmarshal(text, &n); err != nil {
		return n, malformed{err.Error()}
	}
	if h := n.Hello; h != nil && (h.From < 0 || h.From >= len(h.Peers) || h.LostAfter < leastSilence) {
		return n, malformed{fmt.Sprintf("a hello from process %d of %d, which allows %v of silence", h.From, len(h.Peers), h.LostAfter)}
	}
	return n, nil
}
