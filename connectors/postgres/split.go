package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/dfgen/dfgen/connectors/internal/retry"
	"github.com/dfgen/dfgen/connectors/postgres/internal/rows"
	"github.com/dfgen/dfgen/connectors/postgres/internal/session"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Split is the body that reads one range of keys.
type Split[T any] struct {
	cursor  cursor
	reading reading[T] `df:"-"`
}

type reading[T any] struct {
	*query
	part    int
	session *session.Session // nil unless a query is running
	result  *pgconn.ResultReader
	decoder *rows.Decoder
	record  T
}

// Name identifies the split in a checkpoint, by its table, its key and its range.
func (s *Split[T]) Name() string {
	r := &s.reading
	return fmt.Sprintf("%d of %s(%s) split at %q", r.part+1, r.table, quoteAll("", r.key), r.bounds)
}

// Next gives the next row. One that it rejects has the fields that could be read.
func (s *Split[T]) Next(ctx context.Context, c *flow.Control) T {
	r := &s.reading
	var zero T
	r.record = zero
	row, err := s.nextRow(ctx)
	if row != nil {
		err = s.pass(row)
	}
	switch {
	case err != nil:
		c.Fail(session.Explain(r.work, err))
	case row == nil:
		c.Stop()
	default:
		if err := r.decoder.Decode(row); err != nil {
			c.Reject(fmt.Errorf("%s: at key (%s): %w", r.work, s.shownKey(), err))
		}
	}
	return r.record
}

// nextRow gives nil at the end. If the query is cut short, it starts another from the cursor.
func (s *Split[T]) nextRow(ctx context.Context) (row [][]byte, err error) {
	r := &s.reading
	if r.session != nil {
		// A statement_timeout counts the time that rows wait for the dataflow.
		if row, err = r.read(); err == nil || !session.Transient(err) && session.Code(err) != session.QueryCanceled {
			return row, err
		}
	}
	return s.resume(ctx)
}

func (s *Split[T]) resume(ctx context.Context) (row [][]byte, err error) {
	r := &s.reading
	err = retry.Do(ctx, r.work, session.Transient, func() (err error) {
		if r.session, err = session.Borrow(ctx, r.pool); err != nil {
			return err
		}
		if r.result, err = r.start(ctx, r.session.Conn, r.part, &s.cursor); err != nil {
			if errors.Is(err, errRepeatedKey) {
				err = s.repeatedKey()
			}
			r.release()
			return err
		}
		r.decoder = rows.NewDecoder(&r.record, r.fields, r.session.TypeMap())
		row, err = r.read()
		return err
	})
	return row, err
}

func (r *reading[T]) read() ([][]byte, error) {
	if r.result.NextRow() {
		return r.result.Values(), nil
	}
	_, err := r.result.Close()
	r.release()
	return nil, err
}

func (r *reading[T]) release() {
	if r.session != nil {
		r.session.Release()
		r.session = nil
	}
}

func (s *Split[T]) isAt(row [][]byte) bool {
	for i, value := range s.cursor.Key {
		if other := row[s.reading.keyPlaces[i]]; other == nil || !bytes.Equal(value, other) {
			return false
		}
	}
	return len(s.cursor.Key) > 0
}

// pass moves the cursor to a row.
func (s *Split[T]) pass(row [][]byte) error {
	r, at := &s.reading, &s.cursor
	if s.isAt(row) {
		return s.repeatedKey()
	}
	for i, place := range r.keyPlaces {
		if row[place] == nil {
			return r.nullKey()
		}
		if i == len(at.Key) {
			at.Key = append(at.Key, []byte{}) // nil would be NULL
		}
		at.Key[i] = append(at.Key[i][:0], row[place]...)
	}
	return nil
}

func (s *Split[T]) repeatedKey() error {
	return fmt.Errorf("%w (%s) = (%s); give By columns that tell them apart", errRepeatedKey, quoteAll("", s.reading.key), s.shownKey())
}

func (s *Split[T]) shownKey() string {
	var shown []string
	for i, raw := range s.cursor.Key {
		var value any
		if s.reading.session.TypeMap().Scan(s.cursor.Types[i], s.cursor.Formats[i], raw, &value) != nil {
			value = raw
		}
		if id, isUUID := value.([16]byte); isUUID {
			value = fmt.Sprintf("%x", id)
		} else if number, isNumeric := value.(pgtype.Numeric); isNumeric {
			value, _ = number.Value()
		}
		shown = append(shown, fmt.Sprint(value))
	}
	return strings.Join(shown, ", ")
}

// Close ends the query, if it is running.
func (s *Split[T]) Close() error {
	s.reading.release()
	return nil
}
