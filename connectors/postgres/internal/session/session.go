// Package session borrows connections to Postgres, and tells which of their errors will pass.
package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/dfgen/dfgen/connectors/internal/retry"
)

// Session is a connection that may be kept while the dataflow does other work.
type Session struct {
	*pgx.Conn
	pooled *pgxpool.Conn // nil if it has left the pool
}

// Borrow takes a connection from a pool. It never keeps the pool's last, since the work that
// it then waited for might need one: that connection leaves the pool, which can make another.
func Borrow(ctx context.Context, pool *pgxpool.Pool) (*Session, error) {
	if pool == nil {
		return nil, errors.New("the pool is nil; make one with pgxpool.New")
	}
	pooled, err := pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	// pgx leaves text in the database's encoding. The program's own queries may count on that, so this connection goes too.
	if encoding := pooled.Conn().PgConn().ParameterStatus("client_encoding"); encoding != "UTF8" && encoding != "SQL_ASCII" {
		s := &Session{Conn: pooled.Hijack()}
		if _, err := s.Exec(ctx, "set client_encoding = 'UTF8'"); err != nil {
			s.Release()
			return nil, err
		}
		return s, nil
	}
	if stat := pool.Stat(); stat.AcquiredConns() >= stat.MaxConns() {
		return &Session{Conn: pooled.Hijack()}, nil
	}
	return &Session{pooled.Conn(), pooled}, nil
}

// Release gives the connection up, and so ends any query or transaction that it is in.
func (s *Session) Release() {
	if s.pooled != nil {
		s.pooled.Release()
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.Close(ctx) // the socket is closed even if the server cannot be told
}

// Do calls attempt with a connection until the server lets it finish.
func Do(ctx context.Context, pool *pgxpool.Pool, work string, attempt func(*pgx.Conn) error) error {
	return retry.Do(ctx, work, Transient, func() error {
		s, err := Borrow(ctx, pool)
		if err != nil {
			return err
		}
		defer s.Release()
		return attempt(s.Conn)
	})
}

// The SQLSTATE codes that callers tell apart.
const (
	ForeignKeyViolation = "23503"
	LockNotAvailable    = "55P03"
	QueryCanceled       = "57014"
)

var transientCodes = []string{
	"08000", "08001", "08003", "08004", "08006", "08007", // the connection failed
	"57P01", "57P02", "57P03", // the server is stopping, has crashed or is starting
	"25P03", "57P05", // the session was idle for too long
	"40001", "40P01", LockNotAvailable, // another transaction was in the way
	"53300", // too many connections
}

// Code gives the SQLSTATE of an error, or "" if it is not the server's.
func Code(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

// Transient reports whether the same request may succeed later.
func Transient(err error) bool {
	if code := Code(err); code != "" {
		return slices.Contains(transientCodes, code)
	}
	return retry.Unreachable(err) || pgconn.Timeout(err) || errors.Is(err, pgconn.ErrConnClosed)
}

// Explain says what work an error is from, and adds what the server said of the row or value at fault.
func Explain(work string, err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		for _, more := range []string{refusal.Detail, refusal.Where} {
			if more != "" {
				err = fmt.Errorf("%w; %s", err, more)
			}
		}
	}
	return fmt.Errorf("%s: %w", work, err)
}
