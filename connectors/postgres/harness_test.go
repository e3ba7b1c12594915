//go:build integration

package postgres_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/dfgen/dfgen/connectors/internal/faults"
	"github.com/dfgen/dfgen/connectors/postgres"
	"github.com/dfgen/dfgen/connectors/postgres/internal/pgtest"
	"github.com/dfgen/dfgen/internal/services"
	"github.com/dfgen/dfgen/runtime/flow"
)

type order = pgtest.Order

var must, refused = faults.Must, faults.Refused

// database is a schema of a test's own.
type database struct {
	*pgxpool.Pool
	t   *testing.T
	url string
}

func shared(t *testing.T, orders int) database {
	t.Parallel()
	return at(t, services.Address(t, "postgres"), orders)
}

func at(t *testing.T, url string, orders int) database {
	schema := "t" + strings.ToLower(rand.Text())
	db := database{t: t, url: url + "&pool_max_conns=2&search_path=" + schema}.through(nil)
	db.do("create schema " + schema)
	db.do(fmt.Sprintf(`create table orders (id bigint primary key, customer bigint, note text);
		insert into orders select i, i %% 7, 'note ' || i from generate_series(1, %d) i;
		create table copies (like orders)`, orders))
	return db
}

// through gives another pool, whose connections a dialer makes.
func (db database) through(dialer faults.Dialer) database {
	config, err := pgxpool.ParseConfig(db.url)
	must(db.t, err)
	if dialer != nil {
		config.ConnConfig.DialFunc = func(_ context.Context, network, address string) (net.Conn, error) {
			return dialer.Dial(network, address)
		}
	}
	db.Pool, err = pgxpool.NewWithConfig(context.Background(), config)
	must(db.t, err)
	db.t.Cleanup(db.Close) // which hangs if a connection was not given back
	return db
}

func (db database) do(sql string) {
	db.t.Helper()
	_, err := db.Exec(db.t.Context(), sql)
	must(db.t, err)
}

func (db database) numbers(sql string) []int64 {
	db.t.Helper()
	rows, _ := db.Query(db.t.Context(), sql)
	numbers, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	must(db.t, err)
	return numbers
}

func (db database) holds(condition string) {
	db.t.Helper()
	if db.numbers("select (" + condition + ")::int")[0] != 1 {
		db.t.Fatalf("it is false that %s", condition)
	}
}

func (db database) hasCopied(n int) {
	db.t.Helper()
	faults.Counted(db.t, db.numbers("select id from copies order by id"), n)
}

func (db database) orders() postgres.Input[order] { return postgres.Table[order](db.Pool, "orders") }

func (db database) copies() *postgres.Sink[order] { return postgres.Copy[order](db.Pool, "copies") }

func move(t *testing.T, from postgres.Input[order], to pgtest.Writer, options ...flow.Option) error {
	return pgtest.Move(from, func(order) {}, to, func(f flow.Failed[order]) { t.Error(f.Err) }).Run(t.Context(), options...)
}

// collector is a sink that keeps what it gets.
type collector struct {
	ids []int64
	ctx context.Context
}

func (c *collector) Open(ctx context.Context) error {
	c.ctx = context.WithoutCancel(ctx)
	return nil
}

func (c *collector) Write(_ context.Context, _ flow.Time, orders []order) error {
	for _, o := range orders {
		c.ids = append(c.ids, o.ID)
	}
	return nil
}

// checkpointed gives a context such as a run with checkpoints passes to its sinks.
func (db database) checkpointed() context.Context {
	var c collector
	must(db.t, move(db.t, db.orders(), &c, flow.Checkpoints(db.t.TempDir(), time.Hour)))
	return c.ctx
}

// once gives a function that acts when it sees the order with an id.
func once(id int64, act func()) func(order) {
	act = sync.OnceFunc(act)
	return func(o order) {
		if o.ID == id {
			act()
		}
	}
}

// publish makes the calls of a run without checkpoints.
func publish[T any](t *testing.T, sink *postgres.Sink[T], records ...T) error {
	defer func() { must(t, sink.Close()) }()
	if err := sink.Open(t.Context()); err != nil {
		return err
	}
	if err := sink.Write(t.Context(), flow.Time{}, records); err != nil {
		return err
	}
	token, err := sink.Prepare(t.Context(), 0)
	if err != nil {
		return err
	}
	return sink.Commit(t.Context(), token)
}
