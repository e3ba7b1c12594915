package manual

import (
	"testing"

	"gocloud.dev/blob/memblob"
)

func TestArchive(t *testing.T) {
	bucket := memblob.OpenBucket(nil)
	if err := bucket.WriteAll(t.Context(), "logs/2026-03/a.log.gz", []byte("fine\nERROR one\n"), nil); err != nil {
		t.Fatal(err)
	}
	if err := RunArchive(t.Context(), bucket); err != nil {
		t.Fatal(err)
	}
	if got, err := bucket.ReadAll(t.Context(), "errors/found-000000001.txt"); string(got) != "ERROR one\n" {
		t.Errorf("got %q, %v", got, err)
	}
}
