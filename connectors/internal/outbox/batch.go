package outbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/dfgen/dfgen/runtime/checkpoint"
)

// Mark is what a ledger knows a batch by. The zero value comes before the first.
type Mark struct {
	Number uint64
	ID     string // random, since runs that crash or are replaced make batches of the same number
}

// Batch is the output between two checkpoints. Its exported fields are the start of a token.
type Batch[P any] struct {
	// Sink is drawn at random for the first batch and then passed on, so a sink needs no name.
	Sink string
	Mark
	Size int64 // zero once it is published
	Plan P

	content spool
}

// Reader gives the content from its start.
func (b *Batch[P]) Reader() io.Reader { return b.content.reader() }

// Large reports whether the batch must be stashed, because a token does not hold it.
func (b *Batch[P]) Large() bool { return b.Size > memoryLimit }

// Stash passes the content to put, in parts of up to size bytes that are numbered from 0.
func (b *Batch[P]) Stash(size int, put func(part int, data []byte) error) error {
	content, buffer := b.Reader(), make([]byte, size)
	for part, left := 0, b.Size; left > 0; part, left = part+1, left-int64(size) {
		data := buffer[:min(left, int64(size))]
		if _, err := io.ReadFull(content, data); err != nil {
			return err
		}
		if err := put(part, data); err != nil {
			return err
		}
	}
	return nil
}

// Fetch gets back what an earlier run stashed, if that is needed. A missing part is an empty one.
func (b *Batch[P]) Fetch(get func(part int) ([]byte, error)) error {
	if b.content.size == b.Size {
		return nil
	}
	if err := b.content.close(); err != nil {
		return err
	}
	for part := 0; b.content.size < b.Size; part++ {
		data, err := get(part)
		if err != nil {
			return err
		}
		if len(data) == 0 {
			return fmt.Errorf("part %d of batch %d, which the checkpoint left on the server, has been removed", part, b.Number)
		}
		if err := b.content.write(data); err != nil {
			return err
		}
	}
	return nil
}

// Reached reports whether a ledger is at this batch, rather than just before. Anywhere else is an error.
func (b *Batch[P]) Reached(ledger Mark) (bool, error) {
	switch {
	case ledger == b.Mark:
		return true, nil
	case ledger.Number >= b.Number:
		return false, fmt.Errorf("%w and published up to batch %d, so this one, at batch %d, would repeat output: "+
			"it has been replaced, or has resumed from an old copy of its checkpoints", checkpoint.ErrTakenOver, ledger.Number, b.Number)
	case ledger.Number < b.Number-1 || b.Size == 0:
		return false, fmt.Errorf("the server has only batch %d of this sink's output, and the checkpoint is at batch %d: "+
			"it is another server, or has lost what it had committed", ledger.Number, b.Number)
	}
	return false, nil
}

func (b *Batch[P]) token() ([]byte, error) {
	head, err := json.Marshal(b)
	if head = append(head, '\n'); b.Large() {
		return head, err
	}
	return append(head, b.content.memory...), err
}

func parse[P any](token []byte) (*Batch[P], error) {
	head, content, _ := bytes.Cut(token, []byte{'\n'})
	b := new(Batch[P])
	decoder := json.NewDecoder(bytes.NewReader(head))
	decoder.DisallowUnknownFields()
	if decoder.Decode(b) != nil || b.Sink == "" {
		return nil, errors.New("the checkpoint has output that another kind of sink prepared")
	}
	return b, b.content.write(content)
}
