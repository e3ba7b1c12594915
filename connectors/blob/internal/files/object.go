package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/zeebo/xxh3"
	"gocloud.dev/blob"
)

// object is one version of an object.
type object struct {
	*downloads
	key      string
	size     int64
	modified time.Time
	version  uint64
	byMD5    bool
	// settled says that another version would have a later time of modification. That counts
	// whole seconds, by a clock that may be as far from this one as S3 allows a request's to be.
	settled bool
}

const clockSkew = 15 * time.Minute

// object goes by the listing if that has a checksum, and otherwise asks for the ETag.
func (d *downloads) object(ctx context.Context, listed *blob.ListObject) (*object, error) {
	o := &object{downloads: d, key: listed.Key, byMD5: len(listed.MD5) > 0}
	a := &blob.Attributes{Size: listed.Size, ModTime: listed.ModTime, MD5: listed.MD5}
	if !o.byMD5 {
		var err error
		if a, err = d.remote.Head(ctx, o.key); err != nil {
			return nil, o.failed(err)
		}
	}
	o.size, o.modified, o.version, o.settled = a.Size, a.ModTime, o.versionOf(a), time.Since(a.ModTime) > clockSkew
	return o, nil
}

// versionOf is never zero.
func (o *object) versionOf(a *blob.Attributes) uint64 {
	if o.byMD5 {
		return xxh3.Hash(a.MD5) | 1
	}
	return xxh3.HashString(a.ETag) | 1
}

var errChanged = errors.New("it was changed or replaced during the run")

// readAt fills into with bytes of this version. The drivers have no common way to put a
// condition on a read, so where the reply leaves a doubt it asks afterwards.
func (o *object) readAt(ctx context.Context, into []byte, offset int64) error {
	size, modified, err := o.remote.ReadRange(ctx, o.key, into, offset, o.size)
	switch {
	case err == nil && size != o.size:
		err = errChanged
	case err != nil || o.settled && modified.Unix() == o.modified.Unix():
	default:
		var now *blob.Attributes
		if now, err = o.remote.Head(ctx, o.key); err == nil && o.versionOf(now) != o.version {
			err = errChanged
		}
	}
	if err != nil && ctx.Err() == nil {
		// A range past the end of a shorter version is refused.
		if now, failed := o.remote.Head(ctx, o.key); failed == nil && o.versionOf(now) != o.version {
			err = errChanged
		}
	}
	return o.failed(err)
}

func (o *object) failed(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s was deleted during the run: %w", o.key, err)
	}
	return fmt.Errorf("%s: %w", o.key, err)
}
