package blob_test

import (
	"context"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"gocloud.dev/blob/memblob"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/connectors/blob/internal/buckettest"
	"github.com/dfgen/dfgen/connectors/blob/internal/copytest"
	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // each planted fault would be logged
	goleak.VerifyTestMain(m)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got the error %v, want one with %q", err, words)
	}
}

func put(t testing.TB, bucket *blob.Bucket, key, text string) {
	t.Helper()
	must(t, bucket.WriteAll(t.Context(), key, []byte(text), nil))
}

// holding gives a bucket with keys and their texts.
func holding(t testing.TB, objects ...string) *blob.Bucket {
	bucket := memblob.OpenBucket(nil)
	for pair := range slices.Chunk(objects, 2) {
		put(t, bucket, pair[0], pair[1])
	}
	return bucket
}

// numbered gives so many lines, of about a hundred bytes, in lexical order.
func numbered(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "%07d %s\n", i, strings.Repeat("x", 60+i%61))
	}
	return text.String()
}

func wantLines(t testing.TB, got, want string) {
	t.Helper()
	if lines := slices.Sorted(strings.Lines(got)); strings.Join(lines, "") != want {
		t.Fatalf("got %d lines, want %d: %.100q", len(lines), strings.Count(want, "\n"), got)
	}
}

// published gives the text of a folder's visible objects, in order, and the keys of the hidden ones.
func published(t testing.TB, bucket *blob.Bucket, folder string) (text string, hidden []string) {
	t.Helper()
	var all strings.Builder
	for _, key := range buckettest.Keys(t, bucket) {
		switch dir, name := path.Split(key); {
		case dir != folder:
		case name[0] == '.':
			hidden = append(hidden, key)
		default:
			data, err := bucket.ReadAll(t.Context(), key)
			must(t, err)
			all.Write(data)
		}
	}
	return all.String(), hidden
}

func readLines(t testing.TB, input file.LineInput) (string, error) {
	out := memblob.OpenBucket(nil)
	err := copytest.Lines(input, blob.WriteLines(out, "out")).Run(t.Context(), flow.Workers(3))
	text, _ := published(t, out, "")
	return text, err
}

// complete calls a sink as a run without checkpoints does.
func complete[T any](ctx context.Context, sink *file.Sink[T], records ...T) error {
	defer func() { _ = sink.Close() }()
	if err := sink.Write(ctx, flow.At(0), records); err != nil {
		return err
	}
	token, err := sink.Prepare(ctx, 0)
	if err != nil {
		return err
	}
	return sink.Commit(ctx, token)
}
