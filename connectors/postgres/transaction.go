package postgres

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/dfgen/dfgen/connectors/internal/outbox"
	"github.com/dfgen/dfgen/connectors/postgres/internal/session"
)

type batch = outbox.Batch[target]

// prepareLockWait is how long Prepare waits for a lock before it leaves the load to Commit.
const prepareLockWait = 250 * time.Millisecond

// The name marks the transaction for evictStalled. A commit that the server
// could lose in a crash would be lost for good, as the checkpoint has moved on.
const beginSQL = `begin isolation level read committed;
	set local application_name = 'dfgen sink';
	select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off'`

// begin starts the transaction in s.loaded. A lockWait of zero has no limit.
func (s *Sink[T]) begin(ctx context.Context, lockWait time.Duration) (err error) {
	if s.loaded, err = session.Borrow(ctx, s.pool); err == nil {
		_, err = s.loaded.Exec(ctx, fmt.Sprintf("%s; set local lock_timeout = %d", beginSQL, lockWait.Milliseconds()))
	}
	return err
}

// load has the transaction publish a batch, unless the ledger has it already.
func (s *Sink[T]) load(ctx context.Context, b *batch) error {
	book := ledgerOf(b.Plan, s.loaded.Conn)
	mark, err := book.lock(ctx, b.Sink)
	if err != nil {
		return err
	}
	if published, err := b.Reached(mark); published || err != nil {
		return err
	}
	if err := book.fetch(ctx, b); err != nil {
		return err
	}
	if err := b.Plan.load(ctx, s.loaded.Conn, b.Reader()); err != nil {
		return err
	}
	return book.advance(ctx, b)
}

// commit may be tried again if its answer is lost, since the ledger then has the answer.
func (s *Sink[T]) commit(ctx context.Context, b *batch) error {
	defer s.release()
	if s.loaded == nil {
		if err := s.loadAgain(ctx, b); err != nil {
			return err
		}
	}
	if s.durable {
		// Only now, since the stash comes after the first load.
		if err := ledgerOf(b.Plan, s.loaded.Conn).clear(ctx, b); err != nil {
			return err
		}
	}
	_, err := s.loaded.Exec(ctx, "commit")
	return err
}

// loadAgain waits for any lock but a stalled sink's.
func (s *Sink[T]) loadAgain(ctx context.Context, b *batch) error {
	if err := s.begin(ctx, 0); err != nil {
		return err
	}
	var pid int32 // behind a pooler, the connection does not know it
	if err := s.loaded.QueryRow(ctx, "select pg_backend_pid()").Scan(&pid); err != nil {
		return err
	}
	var watcher sync.WaitGroup
	defer watcher.Wait()
	loading, stop := context.WithCancel(ctx)
	defer stop()
	watcher.Go(func() { evictStalled(loading, s.pool, pid) })
	return s.load(ctx, b)
}

func (s *Sink[T]) release() {
	if s.loaded != nil {
		s.loaded.Release()
		s.loaded = nil
	}
}

const stallPatience = time.Second

const evictSQL = `select state from (
		select pid, concat_ws(' ', pid, state_change, bytes_processed) as state
		from pg_stat_activity left join pg_stat_progress_copy using (pid)
		where pid = any(pg_blocking_pids($1)) and application_name = 'dfgen sink' and wait_event_type = 'Client'
	) blockers where case when state = any($2) then pg_terminate_backend(pid) else true end`

// evictStalled ends the transactions of sinks that block a backend and do not move between two looks.
// Their processes may be paused or cut off. One that is alive just loads its batch again.
func evictStalled(ctx context.Context, pool *pgxpool.Pool, blocked int32) {
	var states []string
	for {
		select {
		case <-time.After(stallPatience):
		case <-ctx.Done():
			return
		}
		found, err := pool.Query(ctx, evictSQL, blocked, states)
		if err == nil {
			states, err = pgx.CollectRows(found, pgx.RowTo[string])
		}
		if err != nil && ctx.Err() == nil && !session.Transient(err) {
			slog.WarnContext(ctx, "postgres: cannot end a stalled sink's transaction", "error", err)
			return
		}
	}
}

// forget removes the ledger's row for a run without checkpoints. One that is left does no harm.
func forget(ctx context.Context, pool *pgxpool.Pool, b *batch) {
	_, _ = pool.Exec(ctx, "delete from "+ledgerOf(b.Plan, nil).sinks+" where sink = $1", b.Sink)
}
