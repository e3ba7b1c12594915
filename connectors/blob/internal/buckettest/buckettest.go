// Package buckettest gives tests a bucket whose every request they can delay, fail or lose.
package buckettest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"

	"gocloud.dev/blob"
	"gocloud.dev/blob/driver"
	"gocloud.dev/gcerrors"
)

// Kind is a kind of request.
type Kind string

// The kinds. A Create is a Put on condition that the key has no object.
const (
	List   Kind = "list"
	Head   Kind = "head"
	Get    Kind = "get"
	Put    Kind = "put"
	Create Kind = "create"
	Copy   Kind = "copy"
	Delete Kind = "delete"
)

// Request is one request to a server.
type Request struct {
	Kind Kind
	Key  string
	// Send carries it out. It may be called late, or never.
	Send func() error
}

// Errors for a Network to give.
var (
	ErrReset    = errors.New("connection reset")
	ErrConflict = errors.New("another conditional write is under way")
)

// Server says how a bucket behaves.
type Server struct {
	Network          func(context.Context, Request) error // stands between client and server; may be nil
	PageSize         int                                  // the most in one reply to a listing, if not 0
	IgnoreConditions bool
	Body             func(key string, body io.Reader) io.Reader // wraps what a Get gives; may be nil
}

// Over gives a bucket that keeps its objects in another.
func (s Server) Over(objects *blob.Bucket) *blob.Bucket {
	return blob.NewBucket(&bucket{Server: s, objects: objects})
}

// Keys lists a bucket.
func Keys(t testing.TB, b *blob.Bucket) (keys []string) {
	t.Helper()
	objects, failure := b.List(nil).All(context.Background())
	for o := range objects {
		keys = append(keys, o.Key)
	}
	if err := failure(); err != nil {
		t.Fatal(err)
	}
	return keys
}

type bucket struct {
	driver.Bucket // nil, for the methods that nothing calls
	Server
	objects *blob.Bucket
}

func (b *bucket) do(ctx context.Context, kind Kind, key string, send func(context.Context) error) error {
	request := Request{kind, key, func() error { return send(context.WithoutCancel(ctx)) }}
	if err := ctx.Err(); err != nil {
		return err
	} else if b.Network == nil {
		return request.Send()
	}
	return b.Network(ctx, request)
}

func (b *bucket) Close() error { return nil }
func (b *bucket) As(any) bool  { return false }

func (b *bucket) ErrorCode(err error) gcerrors.ErrorCode {
	if errors.Is(err, ErrConflict) {
		return gcerrors.FailedPrecondition
	}
	return gcerrors.Code(err)
}

func (b *bucket) ListPaged(ctx context.Context, o *driver.ListOptions) (*driver.ListPage, error) {
	page, token, size := new(driver.ListPage), o.PageToken, 1000
	if len(token) == 0 {
		token = blob.FirstPageToken
	}
	if b.PageSize > 0 {
		size = b.PageSize
	}
	if o.PageSize > 0 {
		size = min(size, o.PageSize)
	}
	return page, b.do(ctx, List, o.Prefix, func(ctx context.Context) error {
		objects, next, err := b.objects.ListPage(ctx, token, size, &blob.ListOptions{Prefix: o.Prefix, Delimiter: o.Delimiter})
		for _, o := range objects {
			page.Objects = append(page.Objects, &driver.ListObject{Key: o.Key, ModTime: o.ModTime, Size: o.Size, MD5: o.MD5, IsDir: o.IsDir})
		}
		page.NextPageToken = next
		return err
	})
}

func (b *bucket) Attributes(ctx context.Context, key string) (*driver.Attributes, error) {
	attributes := new(driver.Attributes)
	return attributes, b.do(ctx, Head, key, func(ctx context.Context) error {
		a, err := b.objects.Attributes(ctx, key)
		if err == nil {
			*attributes = driver.Attributes{ContentType: a.ContentType, Metadata: a.Metadata, ModTime: a.ModTime, Size: a.Size, MD5: a.MD5, ETag: a.ETag}
		}
		return err
	})
}

func (b *bucket) Copy(ctx context.Context, to, from string, o *driver.CopyOptions) error {
	options := &blob.CopyOptions{BeforeCopy: o.BeforeCopy}
	return b.do(ctx, Copy, to, func(ctx context.Context) error { return b.objects.Copy(ctx, to, from, options) })
}

func (b *bucket) Delete(ctx context.Context, key string, _ *driver.DeleteOptions) error {
	return b.do(ctx, Delete, key, func(ctx context.Context) error { return b.objects.Delete(ctx, key) })
}

type reader struct {
	io.Reader
	attributes driver.ReaderAttributes
}

func (r *reader) Close() error                         { return nil }
func (r *reader) As(any) bool                          { return false }
func (r *reader) Attributes() *driver.ReaderAttributes { return &r.attributes }

func (b *bucket) NewRangeReader(ctx context.Context, key string, offset, length int64, _ *driver.ReaderOptions) (driver.Reader, error) {
	reply := new(reader)
	return reply, b.do(ctx, Get, key, func(ctx context.Context) error {
		r, err := b.objects.NewRangeReader(ctx, key, offset, length, nil)
		if err != nil {
			return err
		}
		data, err := io.ReadAll(r)
		*reply = reader{bytes.NewReader(data), driver.ReaderAttributes{ContentType: r.ContentType(), ModTime: r.ModTime(), Size: r.Size()}}
		if b.Body != nil {
			reply.Reader = b.Body(key, reply.Reader)
		}
		return errors.Join(err, r.Close())
	})
}

type writer struct {
	bytes.Buffer
	finish func(data []byte) error
}

// Upload spares the megabyte that gocloud would copy through.
func (w *writer) Upload(r io.Reader) error {
	_, err := w.ReadFrom(r)
	return err
}

func (w *writer) Close() error { return w.finish(w.Bytes()) }

func (b *bucket) NewTypedWriter(ctx context.Context, key, contentType string, o *driver.WriterOptions) (driver.Writer, error) {
	kind := Put
	if o.IfNotExist {
		kind = Create
	}
	options := &blob.WriterOptions{ContentType: contentType, Metadata: o.Metadata, IfNotExist: o.IfNotExist && !b.IgnoreConditions}
	return &writer{finish: func(data []byte) error {
		return b.do(ctx, kind, key, func(ctx context.Context) error { return b.objects.WriteAll(ctx, key, data, options) })
	}}, nil
}
