package postgres

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/dfgen/dfgen/connectors/internal/outbox"
	"github.com/dfgen/dfgen/connectors/internal/retry"
	"github.com/dfgen/dfgen/connectors/postgres/internal/rows"
	"github.com/dfgen/dfgen/connectors/postgres/internal/session"
	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Sink writes a row for each record, exactly once. Rows appear in one transaction for each
// checkpoint or, in a run without checkpoints, when it completes. The runtime calls its methods.
type Sink[T any] struct {
	pool    *pgxpool.Pool
	table   string
	key     []string
	invalid error

	target  target
	encoder *rows.Encoder[T] // nil outside a run
	durable bool             // the run takes checkpoints
	text    []byte
	outbox  outbox.Outbox[target]
	loaded  *session.Session // if not nil, its transaction has the prepared batch, and only needs committing
}

// Copy is a sink that adds rows to a table. Columns that have no field get their defaults.
func Copy[T any](pool *pgxpool.Pool, table string) *Sink[T] {
	return &Sink[T]{pool: pool, table: table}
}

// Upsert is a sink that adds rows to a table, or updates those that have the same key: columns
// with a unique index. Of several records with one key, the last that the sink gets wins.
func Upsert[T any](pool *pgxpool.Pool, table string, key ...string) *Sink[T] {
	s := &Sink[T]{pool: pool, table: table, key: key}
	if len(key) == 0 {
		s.invalid = errors.New("Upsert needs the columns of a key")
	}
	return s
}

func (s *Sink[T]) work() string { return "postgres: writing " + quoteTable(s.table) }

// Open checks T and the key against the table, and makes the sink's ledger if it is missing.
func (s *Sink[T]) Open(ctx context.Context) error {
	err := s.invalid
	if err == nil {
		s.durable, s.text = flow.Checkpointed(ctx), []byte{}
		err = session.Do(ctx, s.pool, s.work(), func(conn *pgx.Conn) error { return s.open(ctx, conn) })
	}
	return session.Explain(s.work(), err)
}

func (s *Sink[T]) open(ctx context.Context, conn *pgx.Conn) error {
	const nameSQL = `select nspname, relname from pg_class c join pg_namespace n on n.oid = relnamespace where c.oid = $1::text::regclass`
	to := target{Key: s.key}
	if err := conn.QueryRow(ctx, nameSQL, quoteTable(s.table)).Scan(&to.Schema, &to.Table); err != nil {
		return err
	}
	described, err := describe(ctx, conn, "select * from "+to.name())
	if err != nil {
		return err
	}
	matched, err := rows.Match(reflect.TypeFor[T](), described.Fields)
	if err != nil {
		return err
	}
	to.Columns = rows.Names(matched)
	for _, name := range s.key {
		if !slices.Contains(to.Columns, name) {
			return fmt.Errorf("the key's column %q is not among those of the record's fields, %q", name, to.Columns)
		}
	}
	if err := to.check(ctx, conn); err != nil {
		return err
	}
	if err := ledgerOf(to, conn).create(ctx); err != nil {
		return err
	}
	s.target = to
	s.encoder, err = rows.NewEncoder[T](matched, s.key, conn.TypeMap())
	return err
}

// Write keeps records for the next Prepare.
func (s *Sink[T]) Write(_ context.Context, _ flow.Time, records []T) error {
	if s.encoder == nil {
		return session.Explain(s.work(), errors.New("the sink is not open"))
	}
	text, err := s.encoder.Append(s.text[:0], records)
	if err == nil {
		s.text, err = text, s.outbox.Write(text)
	}
	return session.Explain(s.work(), err)
}

// Prepare loads what was written in a transaction that it leaves open, so that a row which the
// table refuses stops the run before a checkpoint has promised to publish it.
func (s *Sink[T]) Prepare(ctx context.Context, _ uint64) (token []byte, err error) {
	if b := s.outbox.Seal(s.target); b != nil {
		err = s.prepare(ctx, b)
	}
	if err == nil {
		token, err = s.outbox.Token()
	}
	return token, session.Explain(s.work(), err)
}

func (s *Sink[T]) prepare(ctx context.Context, b *batch) error {
	err := retry.Do(ctx, s.work(), session.Transient, func() error {
		err := s.begin(ctx, prepareLockWait)
		if err == nil {
			err = s.load(ctx, b)
		}
		if err != nil {
			s.release()
		}
		// The lock, or the row that is referred to, may be another sink's, which commits only after this returns.
		if code := session.Code(err); code == session.LockNotAvailable || code == session.ForeignKeyViolation {
			return nil
		}
		return err
	})
	if err != nil || !s.durable || !b.Large() {
		return err
	}
	return session.Do(ctx, s.pool, s.work(), func(conn *pgx.Conn) error { return ledgerOf(b.Plan, conn).stash(ctx, b) })
}

// Commit publishes what was prepared, loading it again if that transaction is gone. It may be repeated.
func (s *Sink[T]) Commit(ctx context.Context, token []byte) error {
	return session.Explain(s.work(), s.outbox.Commit(token, func(b *batch) error {
		err := retry.Do(ctx, s.work(), session.Transient, func() error { return s.commit(ctx, b) })
		if session.Code(err) == session.ForeignKeyViolation {
			return fmt.Errorf("%w: %w", checkpoint.ErrCommitLater, err) // another sink may have the row
		}
		if err == nil && !s.durable {
			forget(ctx, s.pool, b)
		}
		return err
	}))
}

// Abort has nothing to clear: what no checkpoint names is never published, and the next Commit removes it.
func (s *Sink[T]) Abort(context.Context, uint64) error { return nil }

// Close drops whatever is neither published nor prepared for a checkpoint.
func (s *Sink[T]) Close() error {
	s.release()
	s.encoder = nil
	return session.Explain(s.work(), s.outbox.Close())
}
