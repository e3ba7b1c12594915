// Package postgres connects dataflows to PostgreSQL, through a pool of pgx's that the program
// configures and closes. While the server cannot be reached, inputs and sinks wait for it.
//
// Records are structs. Each exported field needs a column: the one with the field's name, or the
// name in its `db:"name"` tag, in any case and with or without underscores. `db:"-"` skips a field.
//
// A table is named as "orders" or "shop.orders". Names are quoted, so their case matters.
package postgres

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

func quoteTable(name string) string {
	return pgx.Identifier(strings.SplitN(name, ".", 2)).Sanitize()
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }

// quoteAll gives a list of columns, each after a prefix.
func quoteAll(prefix string, names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = prefix + quote(name)
	}
	return strings.Join(quoted, ", ")
}

// describe gives the columns and parameters of a statement, without running it.
func describe(ctx context.Context, conn *pgx.Conn, sql string) (*pgconn.StatementDescription, error) {
	return conn.PgConn().Prepare(ctx, "", sql, nil)
}
