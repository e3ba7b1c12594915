package blob_test

import (
	"context"
	"errors"
	"testing"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/connectors/blob/internal/buckettest"
	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestBadKeysAreRefusedAtTheStart(t *testing.T) {
	bucket := holding(t, "out-000000001.txt", "a\n")
	for key, want := range map[string]string{
		"out/": "is a folder", "s3://b/out": "key within the bucket", "/out": "key within the bucket", "../out": "key within the bucket",
		"out.txt": "left from an earlier run",
	} {
		wantError(t, blob.WriteLines(bucket, key, file.RollSize(5)).Open(t.Context()), want)
	}
	_, err := blob.Lines(bucket, "s3://b/out*").Splits(t.Context())
	wantError(t, err, "not a URL")
}

func TestAPartThatTheServerDoesNotFindToCopyIsNotTakenForPublished(t *testing.T) {
	objects, ctx := holding(t), t.Context()
	sink := blob.WriteLines(objects, "out/a.txt")
	must(t, errors.Join(sink.Abort(ctx, 0), sink.Write(ctx, flow.At(0), []string{"mine"})))
	token, err := sink.Prepare(ctx, 1)
	must(t, errors.Join(err, sink.Close()))

	confused := blob.WriteLines(buckettest.Server{Network: func(ctx context.Context, r buckettest.Request) error {
		if r.Kind == buckettest.Copy {
			return objects.Copy(ctx, r.Key, "another key", nil)
		}
		return r.Send()
	}}.Over(objects), "out/a.txt")
	wantError(t, confused.Commit(ctx, token), "to copy it")
	must(t, errors.Join(confused.Close(), sink.Commit(ctx, token), sink.Close()))
	if text, _ := published(t, objects, "out/"); text != "mine\n" {
		t.Errorf("published %q", text)
	}
}
