package cluster

import (
	"context"
	"errors"
	"time"
)

// refusal is why processes can never form a group.
type refusal string

func (r refusal) Error() string { return string(r) }

// keepCalling calls a peer whenever the round has no link to it.
//
// Of each pair, the higher index's call becomes the link. The lower's is only a knock,
// which finds a disagreement about who is who, and tells a survivor of a replacement.
func (r *round) keepCalling(ctx context.Context, index int) {
	const firstPause, longestPause = 20 * time.Millisecond, time.Second
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, longestPause) {
		r.mu.Lock()
		l := r.links[index]
		r.mu.Unlock()
		if l.up() {
			select {
			case <-l.life.Done():
				pause = firstPause
			case <-ctx.Done():
				return
			}
		}
		if err := r.call(ctx, index); err != nil && ctx.Err() == nil {
			r.failed(index, err)
		}
		select {
		case <-time.After(pause):
		case <-r.knocked[index]:
		case <-ctx.Done():
		}
	}
}

func (r *round) call(ctx context.Context, index int) (err error) {
	conn, err := r.dial(ctx, index)
	if err != nil {
		return err
	}
	w := r.newWire(conn)
	keep := context.AfterFunc(ctx, func() { w.cut(errClosed) })
	defer func() {
		if err == nil {
			return
		}
		keep()
		if w.cut(errBroken); !errors.Is(w.cause(), errBroken) {
			err = w.cause() // silence, of which gRPC saw only the end
		}
	}()
	notes, frames, err := r.openStreams(w)
	if err != nil {
		return err
	}
	_ = sendNote(notes, note{Hello: r.hello(index)}) // receiving says why it failed
	answer, err := receiveNote(notes)
	switch {
	case err != nil:
		return err
	case answer.Refusal != "":
		return refusal(answer.Refusal)
	case answer.Later != "":
		return errors.New(answer.Later)
	case answer.Hello == nil || answer.Hello.From != index || index > r.index:
		return malformed{"it does not answer the hello"}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !keep() || r.stage != gathering {
		return errClosed
	}
	r.attach(w, notes, frames, *answer.Hello, nil)
	return nil
}

func (r *round) hello(to int) *hello {
	return &hello{Peers: r.addresses, From: r.index, To: to, Program: r.program, Round: r.id, LostAfter: r.lostAfter}
}

func (r *round) failed(index int, err error) {
	if why, ok := errors.AsType[refusal](err); ok {
		r.refuse(why)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.excuses[index] = err
}

// refuse ends a round that is still gathering, and reports whether it was.
func (r *round) refuse(why refusal) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.refusal == nil {
		r.refusal = why
	}
	r.changed.raise()
	return r.stage == gathering
}
