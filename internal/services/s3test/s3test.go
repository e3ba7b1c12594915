//go:build integration

// Package s3test opens the bucket of the server that .ci/services calls s3.
package s3test

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"
)

// Open opens the bucket at a server's address. The client has the address's credentials
// and endpoint, and looks nothing up in the environment, in files or in a metadata service.
func Open(ctx context.Context, address string) (*blob.Bucket, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	secret, _ := u.User.Password()
	client := s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: aws.String(u.Scheme + "://" + u.Host), UsePathStyle: true,
		// With no proxy, and no idle connection for a test to take for a leak.
		HTTPClient: &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DisableCompression: true}},
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: u.User.Username(), SecretAccessKey: secret}, nil
		}),
	})
	return s3blob.OpenBucket(ctx, client, strings.TrimPrefix(u.Path, "/"), nil)
}

// Bucket gives a test a part of the bucket that is its own, and empty.
func Bucket(t testing.TB, address string) *blob.Bucket {
	t.Helper()
	whole, err := Open(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	own := blob.PrefixedBucket(whole, rand.Text()+"/")
	t.Cleanup(func() { _ = own.Close() })
	return own
}
