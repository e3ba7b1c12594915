package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/dfgen/dfgen/connectors/postgres/internal/rows"
	"github.com/dfgen/dfgen/connectors/postgres/internal/session"
)

// maxRanges bounds the connections that one input opens.
const maxRanges = 256

// Input gives a T for each row of a table or a query, in the order of a key, and then ends.
// A row that does not fit a T goes to the input's .failed. NULL fits a pointer, a slice, a map,
// or a type that is made for it, such as [database/sql.Null].
type Input[T any] struct {
	pool    *pgxpool.Pool
	table   string // empty for a query
	sql     string
	args    []any
	key     []string
	bounds  []string
	invalid error
}

// Table is an input that reads a table. Its key is the primary key, unless [Input.By] gives another.
func Table[T any](pool *pgxpool.Pool, name string) Input[T] {
	return Input[T]{pool: pool, table: name, sql: "select * from " + quoteTable(name)}
}

// Query is an input that reads the result of a query, whose $1, $2 and so on are args. It needs [Input.By].
func Query[T any](pool *pgxpool.Pool, sql string, args ...any) Input[T] {
	return Input[T]{pool: pool, sql: strings.TrimRight(sql, "; \t\r\n"), args: args}
}

// By names the columns of the key. The last key read is the cursor, so a key
// that is repeated or has a NULL stops the run. T needs no fields for them.
func (in Input[T]) By(columns ...string) Input[T] {
	in.key = columns
	return in
}

// SplitAt divides the rows at values of the key's first column, written as in "2027-01-01".
// Each range is a split with a connection of its own. The first and last are open-ended.
func (in Input[T]) SplitAt(bounds ...string) Input[T] {
	if in.bounds = bounds; len(bounds) >= maxRanges {
		in.invalid = fmt.Errorf("SplitAt has %d bounds, and the limit is %d", len(bounds), maxRanges-1)
	}
	return in
}

// Ranges is [Input.SplitAt] for n equal ranges of integers from low to high. Keys beyond those are read too.
func (in Input[T]) Ranges(n int, low, high int64) Input[T] {
	if n < 1 || n > maxRanges || low > high {
		in.invalid = fmt.Errorf("Ranges(%d, %d, %d) needs from 1 to %d ranges, and the lower key first", n, low, high, maxRanges)
		return in
	}
	var bounds []string
	span := new(big.Int).Sub(big.NewInt(high), big.NewInt(low))
	for i := int64(1); i < int64(n); i++ {
		bound := new(big.Int).Mul(span, big.NewInt(i))
		bounds = append(bounds, bound.Div(bound, big.NewInt(int64(n))).Add(bound, big.NewInt(low)).String())
	}
	return in.SplitAt(slices.Compact(bounds)...)
}

func (in Input[T]) work() string {
	if in.table != "" {
		return "postgres: reading " + quoteTable(in.table)
	}
	return "postgres: reading a query" // whose text may hold a secret
}

// Splits checks the query against T, and gives a body for each range. The ranges do not depend
// on the rows, so every process of a cluster, and every later run, has the same ones.
func (in Input[T]) Splits(ctx context.Context) ([]*Split[T], error) {
	var q *query
	err := in.invalid
	if err == nil {
		err = session.Do(ctx, in.pool, in.work(), func(conn *pgx.Conn) (err error) {
			q, err = in.plan(ctx, conn)
			return err
		})
	}
	if err != nil {
		return nil, session.Explain(in.work(), err)
	}
	splits := make([]*Split[T], len(in.bounds)+1)
	for i := range splits {
		splits[i] = &Split[T]{reading: reading[T]{query: q, part: i}}
	}
	return splits, nil
}

const connectionLimitSQL = `select least(current_setting('max_connections')::int, nullif(rolconnlimit, -1), nullif(datconnlimit, -1))
	from pg_roles, pg_database where rolname = session_user and datname = current_database()`

// checkRoom keeps ranges from taking every connection, and then waiting for a sink or a lookup that needs one.
func checkRoom(ctx context.Context, conn *pgx.Conn, ranges int) error {
	if ranges == 1 {
		return nil
	}
	var limit int
	if err := conn.QueryRow(ctx, connectionLimitSQL).Scan(&limit); err != nil {
		return err
	}
	if ranges > limit/2 {
		return fmt.Errorf("each of its %d ranges needs a connection, and it may have only half of the %d that the server allows; use fewer ranges", ranges, limit)
	}
	return nil
}

const primaryKeySQL = `select attname from pg_index, unnest(indkey) with ordinality k(number, place), pg_attribute
	where indrelid = $1::text::regclass and indisprimary and place <= indnkeyatts and attrelid = indrelid and attnum = number
	order by place`

func (in Input[T]) plan(ctx context.Context, conn *pgx.Conn) (*query, error) {
	// The line break ends a comment.
	q := &query{pool: in.pool, table: in.table, work: in.work(), from: "(" + in.sql + "\n) q", args: slices.Clone(in.args), key: in.key, bounds: in.bounds}
	described, err := describe(ctx, conn, "select * from "+q.from)
	if err != nil {
		return nil, err
	}
	if len(described.ParamOIDs) != len(in.args) {
		return nil, fmt.Errorf("it has %d parameters, and was given %d values", len(described.ParamOIDs), len(in.args))
	}
	for i, arg := range q.args {
		if instant, ok := arg.(time.Time); ok && described.ParamOIDs[i] == pgtype.TimestampOID {
			q.args[i] = instant.UTC() // as such a column is read and written
		}
	}
	if err := checkRoom(ctx, conn, len(in.bounds)+1); err != nil {
		return nil, err
	}
	if q.fields, err = rows.Match(reflect.TypeFor[T](), described.Fields); err != nil {
		return nil, err
	}
	if q.primary = len(q.key) == 0 && in.table != ""; q.primary {
		found, _ := conn.Query(ctx, primaryKeySQL, quoteTable(in.table)) // CollectRows gives the error
		if q.key, err = pgx.CollectRows(found, pgx.RowTo[string]); err != nil {
			return nil, err
		}
	}
	if len(q.key) == 0 {
		return nil, errors.New(`it has no key; name columns that tell its rows apart, as in .By("id")`)
	}
	q.columns = rows.Names(q.fields)
	for _, name := range q.key {
		if !slices.ContainsFunc(described.Fields, func(f pgconn.FieldDescription) bool { return f.Name == name }) {
			return nil, fmt.Errorf("it has no column %q for its key", name)
		}
		if !slices.Contains(q.columns, name) {
			q.columns = append(q.columns, name)
		}
		q.keyPlaces = append(q.keyPlaces, slices.Index(q.columns, name))
	}
	return q, nil
}
