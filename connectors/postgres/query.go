package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/dfgen/dfgen/connectors/postgres/internal/rows"
)

// query is what an input's splits share.
type query struct {
	pool      *pgxpool.Pool
	table     string // empty for a query
	work      string
	from      string
	args      []any
	fields    []rows.Column
	columns   []string // those of fields, and then the rest of the key
	key       []string
	keyPlaces []int // in columns
	primary   bool  // the server keeps NULL out of the key
	bounds    []string
}

// cursor is a row's key as the server sent it, which it can take back without loss. Its fields are saved.
type cursor struct {
	Key     [][]byte // empty before the first row
	Types   []uint32
	Formats []int16
}

// start runs the query for one range. It starts after the cursor.
func (q *query) start(ctx context.Context, conn *pgx.Conn, part int, at *cursor) (*pgconn.ResultReader, error) {
	selection := "select " + quoteAll("q.", q.columns) + " from " + q.from
	described, err := describe(ctx, conn, selection)
	if err != nil {
		return nil, err
	}
	var request pgx.ExtendedQueryBuilder
	if err := request.Build(conn.TypeMap(), described, q.args); err != nil {
		return nil, err
	}
	if err := q.checkTypes(described.Fields, request.ResultFormats, at); err != nil {
		return nil, err
	}
	types := described.ParamOIDs
	run := func(sql string) *pgconn.ResultReader {
		return conn.PgConn().ExecParams(ctx, sql, request.ParamValues, types, request.ParamFormats, request.ResultFormats)
	}
	parameter := func(value []byte, oid uint32, format int16) string {
		request.ParamValues, request.ParamFormats = append(request.ParamValues, value), append(request.ParamFormats, format)
		types = append(types, oid)
		return fmt.Sprintf("$%d", len(types))
	}
	key, resumed := quoteAll("q.", q.key), len(at.Key) > 0
	// No comparison is true of NULL, so such a row would be in no range, and after no cursor.
	if !q.primary && (resumed || part == 0 && len(q.bounds) > 0) {
		if found := run(selection + " where not (row(" + key + ") is not null) limit 1").Read(); found.Err != nil {
			return nil, found.Err
		} else if len(found.Rows) > 0 {
			return nil, q.nullKey()
		}
	}
	// A row belongs to the first bound that it is below, so no order of bounds makes ranges overlap.
	var conditions []string
	for i, bound := range q.bounds[:min(part+1, len(q.bounds))] {
		comparison := " >= "
		if i == part {
			comparison = " < "
		}
		conditions = append(conditions, "q."+quote(q.key[0])+comparison+parameter([]byte(bound), 0, pgx.TextFormatCode))
	}
	where := func(last string) string {
		return selection + " where " + strings.Join(append(conditions, last), " and ")
	}
	after := "true"
	if resumed {
		var values []string
		for i, value := range at.Key {
			values = append(values, parameter(value, at.Types[i], at.Formats[i]))
		}
		// Only the server knows which keys are equal: 1.0 and 1.00 are, though their bytes differ.
		compared := func(how string) string { return "(" + key + ") " + how + " (" + strings.Join(values, ", ") + ")" }
		if !q.primary {
			if found := run(where(compared("=")) + " limit 2").Read(); found.Err != nil {
				return nil, found.Err
			} else if len(found.Rows) > 1 {
				return nil, errRepeatedKey
			}
		}
		after = compared(">")
	}
	return run(where(after) + " order by " + key), nil
}

var errRepeatedKey = errors.New("two rows have the key")

// checkTypes keeps bytes from being taken for another type's, and tells a new cursor its types.
func (q *query) checkTypes(now []pgconn.FieldDescription, formats []int16, at *cursor) error {
	for i, field := range q.fields {
		if now[i].DataTypeOID != field.OID {
			return fmt.Errorf("the type of column %q changed while it was being read", field.Name)
		}
	}
	var fresh cursor
	for _, place := range q.keyPlaces {
		fresh.Types, fresh.Formats = append(fresh.Types, now[place].DataTypeOID), append(fresh.Formats, formats[place])
	}
	if len(at.Key) == 0 {
		*at = fresh
	} else if !slices.Equal(at.Types, fresh.Types) || !slices.Equal(at.Formats, fresh.Formats) {
		return errors.New("the type of its key has changed under the cursor; start with an empty directory")
	}
	return nil
}

func (q *query) nullKey() error {
	return fmt.Errorf("a row has NULL in its key (%s); leave such rows out, or choose another key", quoteAll("", q.key))
}
