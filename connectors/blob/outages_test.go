package blob_test

import (
	"context"
	"errors"
	"io"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/connectors/blob/internal/buckettest"
	"github.com/dfgen/dfgen/connectors/blob/internal/copytest"
)

func TestReadsThatBreakAreMadeAgain(t *testing.T) {
	var requests, bodies, bytes atomic.Int64
	bucket := buckettest.Server{
		Network: func(_ context.Context, r buckettest.Request) error {
			if requests.Add(1)%4 == 0 {
				return buckettest.ErrReset
			}
			return r.Send()
		},
		Body: func(_ string, body io.Reader) io.Reader {
			switch bodies.Add(1) {
			case 2:
				return io.LimitReader(body, 1000)
			case 4:
				return io.MultiReader(io.LimitReader(body, 1000), iotest.ErrReader(buckettest.ErrReset))
			}
			data, _ := io.ReadAll(body)
			bytes.Add(int64(len(data)))
			return strings.NewReader(string(data))
		},
	}.Over(holding(t, "in", huge()))
	got, err := readLines(t, blob.Lines(bucket, "in"))
	must(t, err)
	if wantLines(t, got, huge()); bytes.Load() > int64(len(huge()))*11/10 {
		t.Errorf("downloaded %d bytes of an object of %d", bytes.Load(), len(huge()))
	}
}

func TestARequestThatIsNeverAnsweredIsMadeAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		back := time.Now().Add(time.Hour)
		bucket := buckettest.Server{Network: func(ctx context.Context, r buckettest.Request) error {
			if time.Now().Before(back) {
				<-ctx.Done()
				return ctx.Err()
			}
			return r.Send()
		}}.Over(holding(t, "in", "a\n"))
		_, err := blob.Lines(bucket, "in").Splits(t.Context())
		if late := time.Since(back); err != nil || late > 10*time.Minute {
			t.Errorf("got %v, %v after the server was back", err, late)
		}
	})
}

func TestARunThatEndsInAnOutageSaysWhyAndShowsNoSecret(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var failures atomic.Int64
	bucket := buckettest.Server{Network: func(_ context.Context, r buckettest.Request) error {
		if r.Kind != buckettest.Get {
			return r.Send()
		} else if failures.Add(1) == 3 {
			cancel()
		}
		return &url.Error{Op: "Get", URL: "https://me:secret@example.invalid/in?sig=secret", Err: io.EOF}
	}}.Over(holding(t, "in", "a\n"))
	splits, err := blob.CSV[copytest.Sale](bucket, "in").Splits(ctx)
	wantError(t, err, `Get "https://example.invalid/in": EOF`)
	if len(splits) > 0 || !errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) || strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}
