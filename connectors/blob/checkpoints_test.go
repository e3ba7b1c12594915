package blob_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"gocloud.dev/blob/fileblob"
	"gocloud.dev/blob/memblob"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/connectors/blob/internal/buckettest"
	"github.com/dfgen/dfgen/runtime/checkpoint"
)

func locked(t *testing.T, bucket *blob.Bucket) (store checkpoint.Store, unlock func() error) {
	t.Helper()
	store = blob.Checkpoints(bucket, "job")
	unlock, err := store.Lock(t.Context())
	must(t, err)
	return store, unlock
}

func wantFiles(t *testing.T, store checkpoint.Store, want map[string]string) {
	t.Helper()
	if got, err := contents(t.Context(), store); err != nil || !maps.Equal(got, want) {
		t.Fatalf("the store has %v (%v), want %v", got, err, want)
	}
}

func TestAStoreServesOneRunAfterAnother(t *testing.T) {
	ctx, bucket := t.Context(), memblob.OpenBucket(nil)
	foreign := []string{"job/file-notes", "job/index-0000000000000009/x", "job/index-7"}
	for _, key := range foreign {
		must(t, bucket.WriteAll(ctx, key, []byte("not the store's"), nil))
	}
	store, unlock := locked(t, bucket)
	_, err := store.Lock(ctx)
	wantError(t, err, "another run is using this store")
	var writers sync.WaitGroup
	for _, name := range []string{"a", "b", "c"} {
		writers.Go(func() {
			for i := range 50 {
				if err := errors.Join(store.Remove(ctx, name), store.Write(ctx, name, strings.NewReader(fmt.Sprint(name, i)))); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if keys := buckettest.Keys(t, bucket); len(keys) != 3+2+len(foreign) {
		t.Errorf("three files take %q", keys)
	}
	must(t, unlock())
	wantError(t, store.Remove(ctx, "a"), "not locked")
	_, err = store.Lock(ctx)
	must(t, err)
	must(t, store.Remove(ctx, "c"))
	wantFiles(t, store, map[string]string{"a": "a49", "b": "b49"})
	if _, err := store.Read(ctx, "c"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("reading a removed file: %v", err)
	}
	for _, key := range foreign {
		if !slices.Contains(buckettest.Keys(t, bucket), key) {
			t.Errorf("%s was deleted", key)
		}
	}
}

func TestAServerThatIgnoresConditionsIsRefused(t *testing.T) {
	objects := memblob.OpenBucket(nil)
	store, _ := locked(t, objects)
	_, err := blob.Checkpoints(buckettest.Server{IgnoreConditions: true}.Over(objects), "job").Lock(t.Context())
	wantError(t, err, "ignores conditional writes")
	must(t, store.Write(t.Context(), "a", strings.NewReader("still the holder")))
}

func TestADirectoryAsABucketIsRefused(t *testing.T) {
	bucket, err := fileblob.OpenBucket(t.TempDir(), nil)
	must(t, err)
	_, err = blob.Checkpoints(bucket, "job").Lock(t.Context())
	wantError(t, err, "flow.Checkpoints")
}

func TestADamagedIndexIsRefused(t *testing.T) {
	bucket := memblob.OpenBucket(nil)
	must(t, bucket.WriteAll(t.Context(), "job/index-0000000000000003", []byte("{}"), nil))
	_, err := blob.Checkpoints(bucket, "job").Lock(t.Context())
	wantError(t, err, "job/index-0000000000000003 is damaged")
}

// The journal cancels a merge when it closes, and goes on to remove files.
func TestAHolderGoesOnAfterACancelledWrite(t *testing.T) {
	for _, arrives := range []string{"at once", "late", "never"} {
		synctest.Test(t, func(t *testing.T) {
			objects := memblob.OpenBucket(nil)
			cancelled, cancel := context.WithCancel(t.Context())
			defer cancel()
			var armed bool
			late := func() error { return nil }
			store, unlock := locked(t, buckettest.Server{Network: func(_ context.Context, r buckettest.Request) error {
				if !armed || r.Kind != buckettest.Create {
					return r.Send()
				}
				switch armed = false; arrives {
				case "at once":
					must(t, r.Send())
				case "late":
					late = r.Send
				}
				cancel()
				return context.Canceled
			}}.Over(objects))
			must(t, store.Write(t.Context(), "old", strings.NewReader("1")))
			armed = true
			if err := store.Write(cancelled, "merged", strings.NewReader("2")); !errors.Is(err, context.Canceled) {
				t.Fatal(err)
			}
			must(t, store.Remove(t.Context(), "old"))
			must(t, unlock())
			want := map[string]string{}
			if arrives == "at once" {
				want["merged"] = "2"
			}
			if keys := buckettest.Keys(t, objects); len(keys) != len(want)+2 {
				t.Errorf("%s: left %q", arrives, keys)
			}
			_ = late()
			wantFiles(t, store, want)
		})
	}
}

func TestAFolderThatAServerWouldRenameIsRefused(t *testing.T) {
	for _, folder := range []string{"s3://me:secret@bucket/job", "./job", "a//b", "a/../b", "."} {
		store := blob.Checkpoints(holding(t), folder)
		_, err := store.Lock(t.Context())
		if wantError(t, err, "folder within the bucket"); strings.Contains(fmt.Sprint(store), "secret") {
			t.Errorf("the store is called %v", store)
		}
	}
}

func TestAServerThatDoesNotListWhatWasWrittenIsRefused(t *testing.T) {
	bucket := buckettest.Server{Network: func(_ context.Context, r buckettest.Request) error {
		if r.Kind == buckettest.List {
			return nil
		}
		return r.Send()
	}}.Over(holding(t))
	_, err := blob.Checkpoints(bucket, "job").Lock(t.Context())
	wantError(t, err, "does not list it")
}
