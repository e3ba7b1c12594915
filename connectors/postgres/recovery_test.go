//go:build integration

package postgres_test

import (
	"bytes"
	"context"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/dfgen/dfgen/connectors/postgres"
	"github.com/dfgen/dfgen/runtime/flow"
)

// run makes the calls of a run with checkpoints, so that a test can stop between any two.
type run struct {
	*postgres.Sink[order]
	t   *testing.T
	ctx context.Context
}

func (db database) resume(ctx context.Context, token []byte) run {
	r := run{db.copies(), db.t, ctx}
	db.t.Cleanup(r.crash)
	must(r.t, r.Open(ctx))
	must(r.t, r.Commit(ctx, token))
	must(r.t, r.Abort(ctx, 0))
	return r
}

func (r run) crash() { must(r.t, r.Close()) }

func (r run) write(first, last int64, noteSize int) run {
	for id := first; id <= last; id++ {
		must(r.t, r.Write(r.ctx, flow.Time{}, []order{{ID: id, Note: strings.Repeat("n", noteSize)}}))
	}
	return r
}

func (r run) prepare() []byte {
	token, err := r.Prepare(r.ctx, 1)
	must(r.t, err)
	return token
}

// Ten notes of the second size are too much for a token.
func eachSize(t *testing.T, test func(t *testing.T, db database, ctx context.Context, size int)) {
	t.Parallel()
	for name, size := range map[string]int{"small": 1, "stashed": 250_000} {
		t.Run(name, func(t *testing.T) {
			db := shared(t, 0)
			test(t, db, db.checkpointed(), size)
			db.holds("select count(*) = 0 from dfgen_batches")
		})
	}
}

func TestACrashOnEitherSideOfTheCheckpoint(t *testing.T) {
	eachSize(t, func(t *testing.T, db database, ctx context.Context, size int) {
		r := db.resume(ctx, nil)
		first := r.write(1, 10, size).prepare()
		r.write(11, 12, size).crash()
		db.hasCopied(0)

		r = db.resume(ctx, first)
		db.hasCopied(10)
		r.write(11, 25, size).prepare()
		r.crash()

		r = db.resume(ctx, first)
		db.hasCopied(10)
		must(t, r.Commit(ctx, r.write(11, 20, size).prepare()))
		idle := r.prepare()
		if len(idle) > 500 || !bytes.Equal(idle, r.prepare()) {
			t.Errorf("with nothing new, the token is %.600s", idle)
		}
		db.resume(ctx, idle)
		db.hasCopied(20)

		old := db.copies()
		must(t, old.Open(ctx))
		refused(t, old.Commit(ctx, first), "would repeat output")
		must(t, old.Close())
		db.do("truncate dfgen_sinks")
		must(t, old.Open(ctx))
		refused(t, old.Commit(ctx, idle), "has lost what it had committed")
	})
}

func TestAPredecessorThatWakesChangesNothing(t *testing.T) {
	eachSize(t, func(t *testing.T, db database, ctx context.Context, size int) {
		// One is paused with its transaction open, and another before its Abort.
		paused := db.resume(ctx, nil)
		first := paused.write(1, 10, size).prepare()
		early := db.resume(ctx, first)
		db.hasCopied(10)
		must(t, paused.Commit(ctx, first))

		successor := db.resume(ctx, first)
		second := successor.write(11, 20, size).prepare()
		successor.crash()
		must(t, early.Abort(ctx, 1))
		early.write(11, 30, size).prepare() // the store refuses its checkpoint
		early.crash()
		db.resume(ctx, second)

		_, err := paused.write(11, 15, size).Prepare(ctx, 2)
		refused(t, err, "it has been replaced")
		db.hasCopied(20)
	})
}

func TestAPredecessorThatIsPausedInACopyHoldsNothingUp(t *testing.T) {
	db := shared(t, 0)
	db.do("alter table copies add primary key (id)")
	ctx, paused, wake := db.checkpointed(), make(chan struct{}), make(chan struct{})
	pause := sync.OnceFunc(func() { close(paused); <-wake })
	var sent atomic.Int64
	old := db.through(func(_ net.Conn, data []byte, after bool) {
		if after && sent.Add(int64(len(data))) > 500_000 {
			pause()
		}
	}).resume(ctx, nil).write(1, 3000, 300)
	var waking sync.WaitGroup
	waking.Go(func() {
		_, err := old.Prepare(ctx, 1)
		if err == nil || !strings.Contains(err.Error(), "duplicate key") {
			t.Errorf("got %v", err)
		}
	})
	<-paused
	// The successor shares no checkpoint with it, only the table's keys.
	for db.numbers("select pg_relation_size('copies_pkey')")[0] <= 8192 {
	}
	successor := db.resume(ctx, nil)
	must(t, successor.Commit(ctx, successor.write(1, 3000, 1).prepare()))
	close(wake)
	waking.Wait()
	db.hasCopied(3000)
}

func TestACommitWhoseAnswerIsLostIsNotRepeated(t *testing.T) {
	db := shared(t, 100)
	for _, arrives := range []bool{false, true} {
		var cut atomic.Bool
		db.do("truncate copies")
		lossy := db.through(func(conn net.Conn, data []byte, sent bool) {
			if sent == arrives && bytes.HasSuffix(data, []byte("commit\x00")) && !cut.Swap(true) {
				_ = conn.Close()
			}
		})
		must(t, move(t, db.orders(), lossy.copies()))
		if db.hasCopied(100); !cut.Load() {
			t.Error("no connection was cut")
		}
	}
}
