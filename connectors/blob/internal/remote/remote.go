// Package remote makes requests of a bucket, again and again while they fail for
// a passing reason. Its errors hold no secret, and that for a missing object is
// fs.ErrNotExist.
package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/s3/transfermanager"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"
)

// Bucket makes the requests.
type Bucket struct{ bucket *blob.Bucket }

// New wraps a bucket, which stays the caller's to close.
func New(bucket *blob.Bucket) Bucket { return Bucket{bucket} }

// IsPlain reports whether a key is neither a URL nor has a part that is empty or dots. A server
// may tidy such a key, and then list the object under another.
func IsPlain(key string) bool { return fs.ValidPath(key) && key != "." }

// pageSize is the most that S3 lists in one reply.
const pageSize = 1000

// Walk visits the objects whose keys start with prefix, in order. With a delimiter,
// those that have one after the prefix are given as a folder.
func (b Bucket) Walk(ctx context.Context, prefix, delimiter string, visit func(*blob.ListObject)) (err error) {
	for token := blob.FirstPageToken; len(token) > 0 && err == nil; {
		err = b.persist(ctx, "listing", prefix, 0, func(ctx context.Context) error {
			page, next, err := b.bucket.ListPage(ctx, token, pageSize, &blob.ListOptions{Prefix: prefix, Delimiter: delimiter})
			if err == nil {
				token = next
			}
			for _, o := range page {
				visit(o)
			}
			return err
		})
	}
	return err
}

// Head gives an object's attributes.
func (b Bucket) Head(ctx context.Context, key string) (attributes *blob.Attributes, err error) {
	err = b.persist(ctx, "looking at", key, 0, func(ctx context.Context) error {
		attributes, err = b.bucket.Attributes(ctx, key)
		return err
	})
	return attributes, err
}

// ReadRange gives an object's size and time. If the size is the expected one, it fills into.
func (b Bucket) ReadRange(ctx context.Context, key string, into []byte, offset, expected int64) (size int64, modified time.Time, err error) {
	err = b.persist(ctx, "reading", key, int64(len(into)), func(ctx context.Context) error {
		r, err := b.bucket.NewRangeReader(ctx, key, offset, int64(len(into)), nil)
		if err != nil {
			return err
		}
		defer func() { _ = r.Close() }()
		if size, modified = r.Size(), r.ModTime(); size != expected {
			return nil
		}
		if _, err := io.ReadFull(r, into); err != nil {
			return err
		}
		// Reading to the end also lets the connection be used again.
		if extra, err := io.CopyN(io.Discard, r, 1); extra == 0 && errors.Is(err, io.EOF) {
			return nil
		} else if extra == 0 {
			return err
		}
		return final{errors.New("the server sent more than the range that it was asked for")}
	})
	return size, modified, err
}

// Get gives all of an object, which has about size bytes.
func (b Bucket) Get(ctx context.Context, key string, size int64) (data []byte, err error) {
	err = b.persist(ctx, "reading", key, size, func(ctx context.Context) error {
		r, err := b.bucket.NewReader(ctx, key, nil)
		if err != nil {
			return err
		}
		defer func() { _ = r.Close() }()
		whole := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
		_, err = whole.ReadFrom(r)
		data = whole.Bytes()
		return err
	})
	return data, err
}

// Content is what is uploaded. It is read again for each attempt.
type Content interface {
	io.ReaderAt
	Size() int64
}

// S3 takes an object in at most mostParts parts. Its driver's are of defaultPart bytes.
const mostParts, defaultPart = 10_000, 8 << 20

const contentType = "application/octet-stream"

func (b Bucket) upload(ctx context.Context, key string, content Content, options blob.WriterOptions) error {
	options.ContentType = contentType
	if part := content.Size()/(mostParts-1) + 1; part > defaultPart {
		options.BufferSize = int(part)
	}
	body := io.NewSectionReader(content, 0, content.Size())
	if content.Size() > defaultPart && !options.IfNotExist && b.bucket.As(new(*s3.Client)) {
		return b.uploadInParts(ctx, key, body, options)
	}
	return b.bucket.Upload(ctx, key, body, &options)
}

// uploadInParts makes the S3 driver's own upload, and looks at the reply, which the driver drops. See errIncomplete.
func (b Bucket) uploadInParts(ctx context.Context, key string, body io.Reader, options blob.WriterOptions) error {
	var manager *transfermanager.Client
	var request *transfermanager.UploadObjectInput
	options.BeforeWrite = func(as func(any) bool) error {
		if as(&manager) && as(&request) {
			return errOnlyAsking
		}
		return nil
	}
	if err := b.bucket.Upload(ctx, key, body, &options); !errors.Is(err, errOnlyAsking) {
		return err
	}
	request.Body = body
	done, err := manager.UploadObject(ctx, request)
	if err == nil && done.ETag == nil {
		return errIncomplete
	}
	return err
}

// Put makes or replaces an object. After an error it may yet appear.
func (b Bucket) Put(ctx context.Context, key string, content Content, metadata map[string]string) error {
	return b.persist(ctx, "writing", key, content.Size(), func(ctx context.Context) error {
		return b.upload(ctx, key, content, blob.WriterOptions{Metadata: metadata})
	})
}

// Copy makes or replaces an object from another of some size, within the server.
func (b Bucket) Copy(ctx context.Context, to, from string, size int64) error {
	return b.persist(ctx, "writing", to, size, func(ctx context.Context) error { return b.bucket.Copy(ctx, to, from, nil) })
}

// Create makes an object unless the key has one, and gives what the key then
// holds. That is data also if an attempt took effect and its reply was lost.
func (b Bucket) Create(ctx context.Context, key string, data []byte) (holds []byte, err error) {
	err = b.persist(ctx, "creating", key, 0, func(ctx context.Context) error {
		holds = data
		err := b.upload(ctx, key, bytes.NewReader(data), blob.WriterOptions{IfNotExist: true})
		if !refused(err) {
			return err
		}
		if holds, err = b.bucket.ReadAll(ctx, key); gcerrors.Code(err) == gcerrors.NotFound {
			return errContended
		}
		return err
	})
	return holds, err
}

// errContended is for a write that was refused because of another under way, or of an object that has gone since.
var errContended = errors.New("a conditional write was refused, though there is no such object")

func refused(err error) bool {
	code := gcerrors.Code(err)
	return code == gcerrors.FailedPrecondition || code == gcerrors.AlreadyExists
}

// Delete removes objects, if they are there.
func (b Bucket) Delete(ctx context.Context, keys ...string) error {
	for _, key := range keys {
		err := b.persist(ctx, "deleting", key, 0, func(ctx context.Context) error { return b.bucket.Delete(ctx, key) })
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// CheckConditions fails unless the server refuses to create an object twice. It leaves one at key.
func (b Bucket) CheckConditions(ctx context.Context, key string) error {
	// Only fileblob has this type. It would pass, with a mutex that other processes do not see.
	if b.bucket != nil && b.bucket.As(new(fs.FileInfo)) {
		return errors.New("fileblob cannot keep two processes apart, and does not sync; keep checkpoints in a directory with flow.Checkpoints")
	}
	for range 2 {
		data := []byte("dfgen checks here that an object cannot be created twice: " + rand.Text() + "\n")
		if holds, err := b.Create(ctx, key, data); err != nil || !bytes.Equal(holds, data) {
			return err
		}
	}
	return errors.New("the server ignores conditional writes (If-None-Match), so two runs could overwrite each other; use one that honours them")
}
