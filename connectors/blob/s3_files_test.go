//go:build integration

package blob_test

import (
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/internal/services"
	"github.com/dfgen/dfgen/internal/services/s3test"
)

func TestS3Formats(t *testing.T) {
	t.Parallel()
	checkFormats(t, sharedS3(t))
}

func TestS3Changes(t *testing.T) {
	t.Parallel()
	checkChanges(t, sharedS3(t))
}

func TestS3Takeover(t *testing.T) {
	t.Parallel()
	checkTakeover(t, sharedS3(t))
}

func TestS3PartsAreExactlyOnce(t *testing.T) {
	t.Parallel()
	checkPauses(t, func() *blob.Bucket { return sharedS3(t) }, 5, []int{9})
}

func TestS3ListsPastOnePage(t *testing.T) {
	t.Parallel()
	bucket, text := sharedS3(t), numbered(1010)
	var writers errgroup.Group
	writers.SetLimit(4)
	for line := range strings.Lines(text) {
		writers.Go(func() error { return bucket.WriteAll(t.Context(), "in/"+line[:7]+" é+%", []byte(line), nil) })
	}
	must(t, writers.Wait())
	got, err := readLines(t, blob.Lines(bucket, "in/*"))
	must(t, err)
	wantLines(t, got, text)
}

func TestS3NamesAMissingBucket(t *testing.T) {
	t.Parallel()
	bucket := s3test.Bucket(t, services.Address(t, "s3")+"-missing")
	_, err := readLines(t, blob.Lines(bucket, "in"))
	wantError(t, err, "NoSuchBucket")
	wantError(t, blob.WriteLines(bucket, "out").Open(t.Context()), "NoSuchBucket")
}
