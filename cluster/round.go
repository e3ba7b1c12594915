package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"
)

// round is one try at forming a group.
//
// It gathers a link to a round in each other process, and then sends them all its
// roster: the list of those rounds. The group stands once the same roster has come
// from each. A round sends only one roster, so no two groups can share a round.
type round struct {
	*member
	id      roundID
	program string
	changed signal
	knocked []signal // by each peer that waits to be dialled

	mu      sync.Mutex
	stage   stage
	links   []*link // by index; they change only while gathering
	excuses []error // why each peer was last not reached
	refusal error   // why the processes can never form a group
}

type stage int

const (
	gathering stage = iota
	agreeing
	running
	over
)

// grace is how long a refused round goes on, so that the other processes hear of the trouble too.
const grace = time.Second

// errDisagreed ends a round that another may follow.
var errDisagreed = errors.New("the processes did not agree on who they are")

// signal wakes one goroutine, now or when it next waits.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (m *member) newRound(program string) *round {
	r := &round{
		member: m, id: m.latest, program: program, changed: make(signal, 1),
		links: make([]*link, m.Size()), excuses: make([]error, m.Size()),
	}
	for range m.Size() {
		r.knocked = append(r.knocked, make(signal, 1))
	}
	m.current.Store(r)
	return r
}

// others gives each peer's index and link, which may be nil while gathering.
func (r *round) others() iter.Seq2[int, *link] {
	return func(yield func(int, *link) bool) {
		for index, l := range r.links {
			if index != r.index && !yield(index, l) {
				return
			}
		}
	}
}

func (l *link) up() bool { return l != nil && l.life.Err() == nil }

func (r *round) form(ctx context.Context, wait *vigil) error {
	if err := r.gather(ctx, wait); err != nil {
		return err
	}
	roster := r.roster()
	for _, l := range r.others() {
		l.outbox <- note{Roster: roster}
	}
	return r.await(ctx, wait, func() (bool, error) { return r.agreed(roster) })
}

func (r *round) gather(ctx context.Context, wait *vigil) error {
	calling, stop := context.WithCancel(ctx)
	defer stop()
	for index := range r.Size() {
		if index != r.index {
			r.tasks.Go(func() { r.keepCalling(calling, index) })
		}
	}
	err := r.await(ctx, wait, r.gathered)
	if _, ok := errors.AsType[refusal](err); ok {
		select {
		case <-time.After(grace):
		case <-ctx.Done():
		}
	}
	return err
}

// await tries a condition, under the lock, after each change.
func (r *round) await(ctx context.Context, wait *vigil, done func() (bool, error)) error {
	for {
		r.mu.Lock()
		ok, err := done()
		r.mu.Unlock()
		if ok || err != nil {
			return err
		}
		if err := wait.until(ctx, r.changed, r.missing); err != nil {
			return err
		}
	}
}

func (r *round) gathered() (bool, error) {
	if r.refusal != nil {
		return false, r.refusal
	}
	for _, l := range r.others() {
		if !l.up() {
			return false, nil
		}
	}
	r.stage = agreeing
	return true, nil
}

func (r *round) roster() string {
	ids := make([]roundID, r.Size())
	ids[r.index] = r.id
	for index, l := range r.others() {
		ids[index] = l.peer.Round
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, ids)))
}

func (r *round) agreed(roster string) (bool, error) {
	all := true
	for _, l := range r.others() {
		// A peer that leaves has had the roster from everyone, so the rest are on their way here.
		gone := !l.up() && !l.leaving.Load()
		theirs := l.roster.Load()
		if gone || theirs != nil && *theirs != roster {
			return false, errDisagreed
		}
		all = all && theirs != nil
	}
	if all {
		r.stage = running
	}
	return all, nil
}

func (r *round) samePrograms() error {
	for _, l := range r.others() {
		if l.peer.Program != r.program {
			return fmt.Errorf("%s runs a different program: %.200q, where this one runs %.200q", l.name, l.peer.Program, r.program)
		}
	}
	return nil
}

// missing says who holds the round up, and why.
func (r *round) missing() (who []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for index, l := range r.others() {
		switch {
		case !l.up() && r.excuses[index] != nil:
			who = append(who, fmt.Sprintf("%s: %v", r.name(index), r.excuses[index]))
		case !l.up():
			who = append(who, r.name(index)+": it has not answered")
		case l.peer.Program != r.program:
			who = append(who, l.name+": it runs a different program")
		case r.stage == agreeing && l.roster.Load() == nil:
			who = append(who, l.name+": it has not reached all the others")
		}
	}
	return who
}

func (r *round) enter(s stage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stage = s
}

func (r *round) abandon() {
	r.enter(over)
	for _, l := range r.others() {
		if l != nil {
			l.cut(errClosed)
		}
	}
}

// attach makes a link of a connection, under the lock. An answer to the peer's hello goes first.
func (r *round) attach(w *wire, notes, frames stream, peer hello, answer *note) {
	const mostNotes = 2 // a roster, and leaving
	l := &link{wire: w, name: r.name(peer.From), peer: peer, notes: notes, frames: frames, outbox: make(chan note, mostNotes), rivals: map[string]int64{}}
	r.links[peer.From], r.excuses[peer.From] = l, nil
	r.tasks.Go(func() { l.listen(r.changed.raise) })
	r.tasks.Go(func() {
		if answer == nil || sendNote(notes, *answer) == nil {
			l.speak()
		}
	})
	r.changed.raise()
}
