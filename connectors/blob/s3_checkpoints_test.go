//go:build integration

package blob_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/connectors/blob/internal/buckettest"
	"github.com/dfgen/dfgen/internal/services"
	"github.com/dfgen/dfgen/internal/services/s3test"
	"github.com/dfgen/dfgen/runtime/checkpoint"
)

func sharedS3(t *testing.T) *blob.Bucket { return s3test.Bucket(t, services.Address(t, "s3")) }

func TestS3FencesOffAHolderPausedBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	for pause, more := 1, true; more; pause += 2 {
		c := newContest(t, uint64(pause), 0)
		c.Objects = sharedS3(t)
		old := c.start(1)
		for range pause {
			more = old.Step()
		}
		c.start(2).Finish()
		c.judge(fmt.Sprint("pause ", pause))
	}
}

// Each holder adds to a count. One that was lost, or made twice, would show in the total.
func TestS3ContendingHoldersLoseNoWrite(t *testing.T) {
	t.Parallel()
	bucket, ctx := sharedS3(t), t.Context()
	var mu sync.Mutex
	told := map[int]bool{} // the counts whose Write succeeded
	add := func(store checkpoint.Store) error {
		unlock, err := store.Lock(ctx)
		if err != nil {
			return err
		}
		defer func() { _ = unlock() }()
		files, err := contents(ctx, store)
		count, _ := strconv.Atoi(files["count"])
		for i := 1; i <= 3 && err == nil; i++ {
			if err = store.Write(ctx, "count", strings.NewReader(strconv.Itoa(count+i))); err == nil {
				mu.Lock()
				if told[count+i] {
					t.Errorf("two holders wrote %d", count+i)
				}
				told[count+i] = true
				mu.Unlock()
			}
		}
		return err
	}
	var holders sync.WaitGroup
	for range 4 {
		holders.Go(func() {
			for range 4 {
				if err := add(blob.Checkpoints(bucket, "job")); err != nil && !errors.Is(err, checkpoint.ErrTakenOver) {
					t.Error(err)
				}
			}
		})
	}
	holders.Wait()
	must(t, add(blob.Checkpoints(bucket, "job")))
	if keys := buckettest.Keys(t, bucket); len(keys) != 3 {
		t.Errorf("one file takes %q", keys)
	}
}

func TestS3RefusesAWrongSecretAtOnceWithoutShowingIt(t *testing.T) {
	t.Parallel()
	const wrong = "a-wrong-secret"
	bucket := s3test.Bucket(t, strings.Replace(services.Address(t, "s3"), "not-for-logs", wrong, 1))
	_, err := blob.Checkpoints(bucket, "job").Lock(t.Context())
	if wantError(t, err, "SignatureDoesNotMatch"); strings.Contains(err.Error(), wrong) {
		t.Error(err)
	}
}
