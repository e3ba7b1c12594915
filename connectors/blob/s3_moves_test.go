//go:build integration

package blob_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/connectors/blob/internal/buckettest"
	"github.com/dfgen/dfgen/runtime/flow"
)

// These use the S3 driver itself, since a bucket that wraps it moves parts in another way.

const (
	oddKey  = "my out/a b+é%.txt"
	oddPart = "my out/a b+é%-000000001.txt"
)

// staged is a checkpoint's one part, which is yet to be published.
type staged struct {
	t       *testing.T
	prefix  string
	objects *blob.Bucket
	token   []byte
	taken   []string // what a consumer has moved away
}

type network func(*http.Request, s3.HTTPClient) (*http.Response, error)

type intercepted struct {
	network
	next s3.HTTPClient
}

func (i intercepted) Do(r *http.Request) (*http.Response, error) { return i.network(r, i.next) }

func direct(r *http.Request, next s3.HTTPClient) (*http.Response, error) { return next.Do(r) }

func (s *staged) bucket(through network) *blob.Bucket {
	return changedClient(s.t, s.prefix, func(o *s3.Options) {
		o.HTTPClient, o.Retryer = intercepted{through, o.HTTPClient}, aws.NopRetryer{}
	})
}

func stage(t *testing.T) *staged {
	s, ctx := &staged{t: t, prefix: rand.Text() + "/"}, t.Context()
	s.objects = s.bucket(direct)
	sink := blob.WriteLines(s.objects, oddKey)
	must(t, errors.Join(sink.Abort(ctx, 0), sink.Write(ctx, flow.At(0), []string{"mine"})))
	var err error
	s.token, err = sink.Prepare(ctx, 1)
	must(t, errors.Join(err, sink.Close()))
	return s
}

func (s *staged) commit(ctx context.Context, bucket *blob.Bucket) error {
	sink := blob.WriteLines(bucket, oddKey)
	return errors.Join(sink.Commit(ctx, s.token), sink.Close())
}

func (s *staged) consume() {
	if slices.Contains(buckettest.Keys(s.t, s.objects), oddPart) {
		data, err := s.objects.ReadAll(s.t.Context(), oddPart)
		must(s.t, errors.Join(err, s.objects.Delete(s.t.Context(), oddPart)))
		s.taken = append(s.taken, string(data))
	}
}

func (s *staged) judge(what string) {
	s.t.Helper()
	s.consume()
	left := slices.DeleteFunc(buckettest.Keys(s.t, s.objects), func(key string) bool { return path.Ext(key) == ".committed" })
	if !slices.Equal(s.taken, []string{"mine\n"}) || len(left) > 0 {
		s.t.Fatalf("%s: the consumer got %q, and %q is left", what, s.taken, left)
	}
}

// Until it wakes, a run that is paused is one that has crashed.
func TestS3PartThatIsTakenAtOnceIsNotPublishedAgain(t *testing.T) {
	t.Parallel()
	for pause, more := 1, true; more; pause++ {
		s, requests := stage(t), 0
		more = false
		must(t, s.commit(t.Context(), s.bucket(func(r *http.Request, next s3.HTTPClient) (*http.Response, error) {
			if requests++; requests == pause {
				more = true
				s.consume()
				must(t, s.commit(t.Context(), s.objects))
				s.judge(fmt.Sprint("a crash before request ", pause))
			}
			return next.Do(r)
		})))
		s.judge(fmt.Sprint("waking at request ", pause))
	}
}

func completes(r *http.Request) bool {
	return r.Method == http.MethodPost && r.URL.Query().Has("uploadId")
}

func refusal(status int, code string) (*http.Response, error) {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("<Error><Code>" + code + "</Code></Error>"))}, nil
}

func TestS3PartIsPublishedOnceWhateverTheReplyToItsCompletion(t *testing.T) {
	t.Parallel()
	for _, arrives := range []bool{false, true} {
		s, struck := stage(t), false
		must(t, s.commit(t.Context(), s.bucket(func(r *http.Request, next s3.HTTPClient) (*http.Response, error) {
			if struck || !completes(r) {
				return next.Do(r)
			} else if struck = true; !arrives {
				return refusal(http.StatusNotFound, "NoSuchUpload")
			}
			reply, err := next.Do(r)
			must(t, err)
			must(t, reply.Body.Close())
			s.consume()
			return nil, &url.Error{Op: "Post", Err: buckettest.ErrReset}
		})))
		if s.judge(fmt.Sprint("it arrives: ", arrives)); !struck {
			t.Error("no upload was completed")
		}
	}
}

// bareStatus is a reply of 200 with no result. Amazon sends the status before it has done the work.
func bareStatus(body string) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func TestS3CompletionThatFailsAfterItsStatusIsMadeAgain(t *testing.T) {
	t.Parallel()
	failingOnce := func(body string, struck *bool) network {
		return func(r *http.Request, next s3.HTTPClient) (*http.Response, error) {
			if !completes(r) || *struck {
				return next.Do(r)
			}
			*struck = true
			return bareStatus(body)
		}
	}
	for _, body := range []string{" \n<Error><Code>InternalError</Code></Error>", `<?xml version="1.0" encoding="UTF-8"?>  `, ""} {
		s, struck := stage(t), false
		must(t, s.commit(t.Context(), s.bucket(failingOnce(body, &struck))))
		if s.judge(fmt.Sprintf("the reply %q", body)); !struck {
			t.Error("no copy was completed")
		}
	}

	s, struck, line := stage(t), false, strings.Repeat("x", 17<<20)
	must(t, complete(t.Context(), blob.WriteLines(s.bucket(failingOnce(" ", &struck)), "large.txt"), line))
	if got, err := s.objects.ReadAll(t.Context(), "large.txt"); err != nil || string(got) != line+"\n" || !struck {
		t.Errorf("a large upload gave %d bytes and %v; it was completed in parts: %v", len(got), err, struck)
	}
}

func TestS3UploadThatMayHaveExpiredIsNotTakenForPublished(t *testing.T) {
	t.Parallel()
	s := stage(t)
	ctx, crash := context.WithCancel(t.Context())
	defer crash()
	wantError(t, s.commit(ctx, s.bucket(func(r *http.Request, next s3.HTTPClient) (*http.Response, error) {
		if completes(r) {
			crash()
			return nil, ctx.Err()
		}
		return next.Do(r)
	})), "canceled")
	keys := buckettest.Keys(t, s.objects)
	ticket := keys[slices.IndexFunc(keys, func(key string) bool { return path.Ext(key) == ".upload" })]
	text, err := s.objects.ReadAll(t.Context(), ticket)
	must(t, err)
	put(t, s.objects, ticket, regexp.MustCompile(`"Begun":"\d+`).ReplaceAllString(string(text), `"Begun":"2000`))
	expired := s.bucket(func(r *http.Request, next s3.HTTPClient) (*http.Response, error) {
		if completes(r) {
			return refusal(http.StatusNotFound, "NoSuchUpload")
		}
		return next.Do(r)
	})
	wantError(t, s.commit(t.Context(), expired), "otherwise remove "+ticket)
	must(t, errors.Join(s.objects.Delete(t.Context(), ticket), s.commit(t.Context(), s.objects)))
	s.judge("without the ticket")
}

func TestS3PartIsCopiedPlainlyByAServerThatLacksAFeature(t *testing.T) {
	t.Parallel()
	for feature, needs := range map[string]func(*http.Request) bool{
		"UploadPartCopy": func(r *http.Request) bool { return r.URL.Query().Has("partNumber") },
		"If-None-Match":  func(r *http.Request) bool { return r.Header.Get("If-None-Match") != "" },
	} {
		s, copies := stage(t), 0
		must(t, s.commit(t.Context(), s.bucket(func(r *http.Request, next s3.HTTPClient) (*http.Response, error) {
			if needs(r) {
				return refusal(http.StatusNotImplemented, "NotImplemented")
			}
			if r.Header.Get("X-Amz-Copy-Source") != "" && !r.URL.Query().Has("partNumber") {
				if copies++; copies == 1 {
					return bareStatus(" ")
				}
			}
			return next.Do(r)
		})))
		if s.judge(feature); copies != 2 {
			t.Errorf("without %s, a copy that failed after its status was made %d times", feature, copies)
		}
	}
}
