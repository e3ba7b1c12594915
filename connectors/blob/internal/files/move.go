package files

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"gocloud.dev/blob"

	"github.com/dfgen/dfgen/connectors/blob/internal/remote"
)

// A bucket cannot rename, so a move is a copy and then a deletion. If a crash comes between the
// two and a consumer takes the copy, the objects are as they were before the move began.
//
// With S3 the copy is therefore an upload, which a ticket beside the original names before it is
// completed. Whoever moves the object completes that upload and no other, and the server does that once.
// The ticket outlasts the original, so one that is made while the original is there is the only one.
type ticket struct {
	remote.Upload
	Begun time.Time
}

const (
	ticketSuffix = ".upload"
	// uploadLife is how long a server is trusted to keep an upload. A lifecycle rule waits a day at least.
	uploadLife = 20 * time.Hour
)

// Move knows a copy that is there already by its draft's id, since its ETag need not be its original's.
func (b Bucket) Move(ctx context.Context, from, to string) error {
	err := b.copyUnlessThere(ctx, from, to)
	switch {
	case err == nil:
		return b.remote.Delete(ctx, from, from+ticketSuffix)
	case errors.Is(err, fs.ErrNotExist):
		if failed := b.remote.Delete(ctx, from+ticketSuffix); failed != nil {
			return failed
		}
	}
	return err
}

// copyUnlessThere gives fs.ErrNotExist only if the original is gone.
func (b Bucket) copyUnlessThere(ctx context.Context, from, to string) error {
	original, err := b.remote.Head(ctx, from)
	if err != nil {
		return err
	}
	switch present, err := b.remote.Head(ctx, to); {
	case errors.Is(err, fs.ErrNotExist):
	case err == nil && (present.Size != original.Size || present.Metadata[draftID] != original.Metadata[draftID]):
		return fmt.Errorf("%s: %w", to, fs.ErrExist)
	default:
		return err
	}
	if err = b.copy(ctx, from, to, original); err == nil {
		return nil
	}
	// Some servers call a source that has just gone an invalid argument.
	if _, gone := b.remote.Head(ctx, from); errors.Is(gone, fs.ErrNotExist) {
		return gone
	} else if errors.Is(err, fs.ErrNotExist) { // which would pass for a move that is done
		return fmt.Errorf("the server does not find %s to copy it: %s", from, err.Error())
	}
	return err
}

func (b Bucket) copy(ctx context.Context, from, to string, original *blob.Attributes) error {
	steps := b.remote.S3Copy(ctx, to, from, original.Size)
	if steps == nil {
		return b.remote.Copy(ctx, to, from, original.Size)
	}
	t, err := b.ticketFor(ctx, from, steps, original)
	if remote.Unsupported(err) {
		return steps.InOneStep(ctx)
	} else if err != nil {
		return err
	}
	return b.redeem(ctx, from, to, steps, t)
}

// ticketFor gives an object's ticket, which it makes if there is none.
func (b Bucket) ticketFor(ctx context.Context, from string, steps *remote.S3Copy, original *blob.Attributes) (t ticket, err error) {
	var own ticket
	text, err := b.remote.Get(ctx, from+ticketSuffix, 0)
	if errors.Is(err, fs.ErrNotExist) {
		own.Begun = time.Now()
		if own.Upload, err = steps.Begin(ctx, original.Metadata); err != nil {
			return t, err
		}
		if text, err = json.Marshal(own); err == nil {
			text, err = b.remote.Create(ctx, from+ticketSuffix, text)
		}
	}
	if err != nil && !remote.Unsupported(err) {
		return t, err // and the ticket may yet appear
	}
	if err == nil && (json.Unmarshal(text, &t) != nil || t.ID == "") {
		err = fmt.Errorf("%s is damaged", from+ticketSuffix)
	}
	if own.ID != "" && own.ID != t.ID {
		steps.Abort(ctx, own.Upload)
	}
	return t, err
}

// redeem sees to it that a ticket's upload has been completed.
func (b Bucket) redeem(ctx context.Context, from, to string, steps *remote.S3Copy, t ticket) error {
	// A server that is stopping may deny an upload that it has. So a denial counts
	// only if it is repeated, after the server has shown that it is working.
	for range 2 {
		if _, err := b.remote.Head(ctx, from); errors.Is(err, fs.ErrNotExist) {
			steps.Abort(ctx, t.Upload) // the move is done, and this may be a second ticket
			return err
		} else if err != nil {
			return err
		}
		if found, err := steps.Complete(ctx, t.Upload); found || err != nil {
			return err
		}
	}
	if time.Since(t.Begun) < uploadLife {
		return nil
	}
	return fmt.Errorf("a run ended as it published %s, so long ago that the server may have dropped the upload; "+
		"if the part arrived and was moved away, remove %s, and otherwise remove %s", to, from, from+ticketSuffix)
}
