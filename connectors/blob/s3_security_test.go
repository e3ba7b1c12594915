//go:build integration

package blob_test

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	gocloud "gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/internal/services"
	"github.com/dfgen/dfgen/internal/services/s3test"
)

// changedClient gives a part of the shared bucket, through a client with other options.
func changedClient(t *testing.T, prefix string, change func(*s3.Options)) *blob.Bucket {
	address := services.Address(t, "s3")
	plain, err := s3test.Open(t.Context(), address)
	must(t, err)
	var client *s3.Client
	plain.As(&client)
	whole, err := s3blob.OpenBucket(t.Context(), s3.New(client.Options(), change), path.Base(address), nil)
	must(t, err)
	return gocloud.PrefixedBucket(whole, prefix)
}

// Over TLS the client frames and signs its uploads in another way.
func TestS3OverTLS(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(services.Address(t, "s3"))
	must(t, err)
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: address.Scheme, Host: address.Host})
	forward.Transport = &http.Transport{DisableKeepAlives: true}
	proxy := httptest.NewTLSServer(forward)
	defer proxy.Close()

	wary := changedClient(t, rand.Text()+"/", func(o *s3.Options) { o.BaseEndpoint = &proxy.URL })
	wantError(t, complete(t.Context(), blob.WriteLines(wary, "out"), "a"), "unknown authority")

	trusting := func() *blob.Bucket {
		return changedClient(t, rand.Text()+"/", func(o *s3.Options) { o.BaseEndpoint, o.HTTPClient = &proxy.URL, proxy.Client() })
	}
	checkFormats(t, trusting())
	checkTakeover(t, trusting())
}
