package file_test

import (
	"context"
	"encoding"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/dfgen/dfgen/connectors/file/internal/readtest"
	"github.com/dfgen/dfgen/runtime/flow"
)

type textSplit[T any] interface {
	Next(*flow.Control) T
	Name() string
	Close() error
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

type textInput[S any] interface {
	Splits(context.Context) ([]S, error)
}

// erased lets any split into readtest.Records.
type erased struct {
	next  func(*flow.Control) any
	close func() error
}

func (e *erased) Next(c *flow.Control) any { return e.next(c) }
func (e *erased) Close() error             { return e.close() }

// outcome is all that a run gave.
type outcome[T any] struct {
	records  []T
	rejected []string
	err      error
}

func runSplits[T any](t testing.TB, workers int, splits []readtest.Split) (got outcome[T]) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	got.err = readtest.Records(splits,
		func(record any) { got.records = append(got.records, record.(T)) },
		func(err error) { got.rejected = append(got.rejected, err.Error()) },
	).Run(ctx, flow.Workers(workers))
	return got
}

func readAll[T any, S textSplit[T]](t testing.TB, input textInput[S], workers int) outcome[T] {
	splits, err := input.Splits(t.Context())
	if err != nil {
		return outcome[T]{err: err}
	}
	var bodies []readtest.Split
	for _, split := range splits {
		bodies = append(bodies, &erased{func(c *flow.Control) any { return split.Next(c) }, split.Close})
	}
	return runSplits[T](t, workers, bodies)
}

// is checks the records, and that each rejection has the text that is given for it.
func (got outcome[T]) is(t testing.TB, records []T, rejected ...string) {
	t.Helper()
	must(t, got.err)
	if !cmp.Equal(records, got.records) {
		t.Errorf("records (-want +got):\n%s", cmp.Diff(records, got.records))
	}
	if len(got.rejected) != len(rejected) {
		t.Fatalf("rejected %q, want %q", got.rejected, rejected)
	}
	for i, want := range rejected {
		if !strings.Contains(got.rejected[i], want) {
			t.Errorf("rejected with %s\nwant %s", got.rejected[i], want)
		}
	}
}

func gzipped(t testing.TB, text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	must(t, errors.Join(err, w.Close()))
	return packed.String()
}

func zstded(t testing.TB, text string) string {
	w, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	must(t, err)
	return string(w.EncodeAll([]byte(text), nil))
}

func day(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}
