package postgres

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// target says where a batch's rows go. It is saved with them, since the program that publishes them may have changed.
type target struct {
	Schema, Table string
	Columns       []string
	Key           []string // empty unless rows are upserted
}

func (t target) name() string { return pgx.Identifier{t.Schema, t.Table}.Sanitize() }

// check has the server plan a write, which finds a missing privilege or unique index.
func (t target) check(ctx context.Context, conn *pgx.Conn) error {
	nulls := strings.Repeat(", null", len(t.Columns))[2:]
	_, err := conn.Exec(ctx, "explain "+t.insert("values ("+nulls+")"))
	return err
}

// load adds rows in COPY's text format, within a transaction.
func (t target) load(ctx context.Context, conn *pgx.Conn, text io.Reader) error {
	columns := quoteAll("", t.Columns)
	copyInto := func(table string) error {
		_, err := conn.PgConn().CopyFrom(ctx, text, fmt.Sprintf("copy %s (%s) from stdin (encoding 'UTF8')", table, columns))
		return err
	}
	const checkNow = "set constraints all immediate"
	if len(t.Key) == 0 {
		if err := copyInto(t.name()); err != nil {
			return err
		}
		_, err := conn.Exec(ctx, checkNow)
		return err
	}
	// COPY cannot update, and one INSERT may not meet a key twice.
	const incoming = "pg_temp.dfgen_incoming"
	_, err := conn.Exec(ctx, fmt.Sprintf(`create temporary table %[1]s on commit drop as select %[2]s from %[3]s with no data;
		alter table %[1]s add dfgen_place bigint generated always as identity (cache 65536)`, incoming, columns, t.name()))
	if err == nil {
		err = copyInto(incoming)
	}
	if err == nil {
		latest := fmt.Sprintf("select distinct on (%[1]s) %[2]s from %[3]s order by %[1]s, dfgen_place desc", quoteAll("", t.Key), columns, incoming)
		_, err = conn.Exec(ctx, t.insert(latest)+"; "+checkNow)
	}
	return err
}

func (t target) insert(source string) string {
	sql := fmt.Sprintf("insert into %s (%s) overriding system value %s", t.name(), quoteAll("", t.Columns), source)
	if len(t.Key) == 0 {
		return sql
	}
	sql += " on conflict (" + quoteAll("", t.Key) + ") do "
	others := slices.DeleteFunc(slices.Clone(t.Columns), func(name string) bool { return slices.Contains(t.Key, name) })
	if len(others) == 0 {
		return sql + "nothing"
	}
	return sql + "update set (" + quoteAll("", others) + ") = row(" + quoteAll("excluded.", others) + ")"
}
