//go:build integration

package blob_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/internal/services"
	"github.com/dfgen/dfgen/internal/services/s3test"
)

// killedAt gives a bucket on a server of its own, which is killed and started again as
// the reply to a request begins. A proxy shows the test each one.
func killedAt(t *testing.T, at func(*http.Request) bool) *blob.Bucket {
	server := services.Start(t, "s3")
	address, err := url.Parse(server.Address)
	must(t, err)
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: address.Scheme, Host: address.Host})
	forward.Transport = &http.Transport{DisableKeepAlives: true}
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	var struck atomic.Bool
	var restart sync.WaitGroup
	forward.ModifyResponse = func(reply *http.Response) error {
		if at(reply.Request) && !struck.Swap(true) {
			server.Kill()
			restart.Go(server.Start)
		}
		return nil
	}
	proxy := httptest.NewServer(forward)
	t.Cleanup(func() {
		proxy.Close()
		if restart.Wait(); !struck.Load() {
			t.Error("the server was never killed")
		}
	})
	address.Host = proxy.Listener.Addr().String()
	return s3test.Bucket(t, address.String())
}

// The server takes no writes for 15 seconds after each start. These wait together, and leave the other tests a core.
func TestS3Restarts(t *testing.T) {
	t.Parallel()
	var both sync.WaitGroup
	both.Go(func() { t.Run("in an upload", restartInAnUpload) })
	both.Go(func() { t.Run("in a download with checkpoints", restartInADownload) })
	both.Wait()
}

func restartInAnUpload(t *testing.T) {
	bucket := killedAt(t, func(r *http.Request) bool { return r.URL.Query().Has("partNumber") })
	text := numbered(200_000)
	must(t, complete(t.Context(), blob.WriteLines(bucket, "out.txt"), strings.TrimSuffix(text, "\n")))
	got, err := readLines(t, blob.Lines(bucket, "out.*")) // which has no MD5
	must(t, err)
	wantLines(t, got, text)
}

func restartInADownload(t *testing.T) {
	bucket := killedAt(t, func(r *http.Request) bool {
		return r.Header.Get("Range") == fmt.Sprint("bytes=0-", 8<<20-1)
	})
	put(t, bucket, "in", large())
	must(t, copyJob(t.Context(), bucket, 2))
	wantCopy(t, bucket, large())
}
