//go:build integration

package blob_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob/s3blob"

	"github.com/dfgen/dfgen/connectors/blob"
)

// writeThrough writes an object with the real client, to a server that refuses the first upload with a code, if there is one.
func writeThrough(t *testing.T, status int, code string, change func(*s3.Options)) error {
	var refused atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPut && code != "" && !refused.Swap(true) {
			w.WriteHeader(status)
			_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
		}
	}))
	defer server.Close()
	options := s3.Options{
		Region: "us-east-1", BaseEndpoint: &server.URL, UsePathStyle: true, HTTPClient: server.Client(),
		Retryer: aws.NopRetryer{}, Credentials: failingOnce(nil),
	}
	change(&options)
	bucket, err := s3blob.OpenBucket(t.Context(), s3.New(options), "bucket", nil)
	must(t, err)
	return complete(t.Context(), blob.WriteLines(bucket, "out"), "a")
}

func failingOnce(failure error) aws.CredentialsProviderFunc {
	return func(context.Context) (_ aws.Credentials, err error) {
		err, failure = failure, nil
		return aws.Credentials{AccessKeyID: "me", SecretAccessKey: "secret"}, err
	}
}

func TestS3ClientThatIsSetUpWronglyIsNotWaitedFor(t *testing.T) {
	for want, change := range map[string]func(*s3.Options){
		"region must be set": func(o *s3.Options) { o.Region = "" },
		"not a valid URI":    func(o *s3.Options) { o.BaseEndpoint = new(strings.TrimPrefix(*o.BaseEndpoint, "http://")) },
		"to HTTPS client":    func(o *s3.Options) { o.BaseEndpoint = new(strings.Replace(*o.BaseEndpoint, "http", "https", 1)) },
		"no credentials":     func(o *s3.Options) { o.Credentials = failingOnce(errors.New("no credentials")) },
	} {
		wantError(t, writeThrough(t, 0, "", change), want)
	}
}

func TestS3FailuresThatPassAreWaitedOut(t *testing.T) {
	must(t, writeThrough(t, 0, "", func(o *s3.Options) {
		o.Credentials = failingOnce(&net.OpError{Op: "dial", Err: errors.New("connection refused")})
	}))
	for code, status := range map[string]int{
		"IncompleteBody": http.StatusBadRequest, "RequestTimeout": http.StatusBadRequest,
		"NoSuchUpload": http.StatusNotFound, "Busy": http.StatusTooManyRequests,
	} {
		must(t, writeThrough(t, status, code, func(*s3.Options) {}))
	}
	wantError(t, writeThrough(t, http.StatusBadRequest, "EntityTooLarge", func(*s3.Options) {}), "EntityTooLarge")
}
