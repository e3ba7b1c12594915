package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/dfgen/dfgen/connectors/internal/outbox"
)

// partSize is that of the pieces in which a large batch is stashed.
const partSize = 1 << 20

// ledger is the two tables in which the sinks of one schema keep their books.
type ledger struct {
	conn           *pgx.Conn
	sinks, batches string
}

func ledgerOf(to target, conn *pgx.Conn) ledger {
	return ledger{conn, quote(to.Schema) + ".dfgen_sinks", quote(to.Schema) + ".dfgen_batches"}
}

// Without the lock, two that find a table missing would both make it, and one would fail.
const createLedgerSQL = `select pg_advisory_xact_lock(hashtext('dfgen_sinks'));
	create table if not exists %[1]s (sink text primary key, batch bigint not null, id text not null);
	create table if not exists %[2]s (sink text, batch bigint, id text, part integer, data bytea not null, primary key (sink, batch, id, part));
	alter table %[2]s alter data set storage external`

// create looks first, so that a user who may not make tables can use those that are there.
func (l ledger) create(ctx context.Context) error {
	var exists bool
	err := l.conn.QueryRow(ctx, "select to_regclass($1) is not null and to_regclass($2) is not null", l.sinks, l.batches).Scan(&exists)
	if err != nil || exists {
		return err
	}
	if _, err := l.conn.Exec(ctx, fmt.Sprintf(createLedgerSQL, l.sinks, l.batches)); err != nil {
		return fmt.Errorf("making %s and %s, which record what has been published: %w", l.sinks, l.batches, err)
	}
	return nil
}

// lock gives a sink's last batch, which no other transaction can then change.
func (l ledger) lock(ctx context.Context, sink string) (last outbox.Mark, err error) {
	sql := "insert into " + l.sinks + " values ($1, 0, '') on conflict (sink) do update set sink = excluded.sink returning batch, id"
	err = l.conn.QueryRow(ctx, sql, sink).Scan(&last.Number, &last.ID)
	return last, err
}

func (l ledger) advance(ctx context.Context, b *batch) error {
	_, err := l.conn.Exec(ctx, "update "+l.sinks+" set batch = $2, id = $3 where sink = $1", b.Sink, b.Number, b.ID)
	return err
}

// clear removes a batch's stash, with those that other runs made for the same number or before.
func (l ledger) clear(ctx context.Context, b *batch) error {
	_, err := l.conn.Exec(ctx, "delete from "+l.batches+" where sink = $1 and batch <= $2", b.Sink, b.Number)
	return err
}

func (l ledger) stash(ctx context.Context, b *batch) error {
	if _, err := l.conn.Exec(ctx, beginSQL); err != nil {
		return err
	}
	err := b.Stash(partSize, func(part int, data []byte) error {
		_, err := l.conn.Exec(ctx, "insert into "+l.batches+" values ($1, $2, $3, $4, $5) on conflict do nothing", b.Sink, b.Number, b.ID, part, data)
		return err
	})
	if err == nil {
		_, err = l.conn.Exec(ctx, "commit")
	}
	return err
}

func (l ledger) fetch(ctx context.Context, b *batch) error {
	return b.Fetch(func(part int) (data []byte, err error) {
		sql := "select data from " + l.batches + " where (sink, batch, id, part) = ($1, $2, $3, $4)"
		if err = l.conn.QueryRow(ctx, sql, b.Sink, b.Number, b.ID, part).Scan(&data); errors.Is(err, pgx.ErrNoRows) {
			return nil, nil
		}
		return data, err
	})
}
