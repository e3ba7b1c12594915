// Package files is a bucket as a place for the file formats: a storage.Bucket.
package files

import (
	"context"
	"errors"
	"io/fs"
	"strings"

	"gocloud.dev/blob"

	"github.com/dfgen/dfgen/connectors/blob/internal/remote"
	"github.com/dfgen/dfgen/connectors/internal/storage"
)

// Bucket has the methods of a storage.Bucket, which says what they do.
type Bucket struct{ remote remote.Bucket }

// In makes no request.
func In(bucket *blob.Bucket) Bucket { return Bucket{remote.New(bucket)} }

// Resolve lists the key, which shows a wrong bucket or wrong credentials before the run has done its work.
func (b Bucket) Resolve(ctx context.Context, key string) (string, error) {
	switch {
	case key == "" || strings.HasSuffix(key, "/"):
		return "", errors.New("that is a folder; name an object in it")
	case !remote.IsPlain(key):
		return "", errors.New(`give the object's key within the bucket, such as "out/totals.csv"`)
	}
	_, err := b.List(ctx, key)
	return key, err
}

// LargestMove is the most that S3 copies in one request.
func (Bucket) LargestMove() int64 { return 5 << 30 }

// List gives keys.
func (b Bucket) List(ctx context.Context, prefix string) (keys []string, err error) {
	err = b.remote.Walk(ctx, prefix, "/", func(o *blob.ListObject) {
		if !o.IsDir {
			keys = append(keys, o.Key)
		}
	})
	return keys, err
}

// Exists asks for an object's attributes.
func (b Bucket) Exists(ctx context.Context, key string) (bool, error) {
	_, err := b.remote.Head(ctx, key)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Read gives a small object.
func (b Bucket) Read(ctx context.Context, key string) ([]byte, error) {
	return b.remote.Get(ctx, key, 0)
}

// Write makes a small object.
func (b Bucket) Write(ctx context.Context, key string, data []byte) error {
	return b.remote.Put(ctx, key, strings.NewReader(string(data)), nil)
}

// Remove deletes an object, if it is there.
func (b Bucket) Remove(ctx context.Context, key string) error { return b.remote.Delete(ctx, key) }

// Sync has nothing to do.
func (Bucket) Sync(string) error { return nil }

var _ storage.Bucket = Bucket{}
