package postgres_test

import (
	"context"
	"log"
	"os"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/dfgen/dfgen/connectors/postgres"
	"github.com/dfgen/dfgen/connectors/postgres/internal/pgtest"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Move is a dataflow that gives what input(from) reads to sink(to).
func Example() {
	ctx := context.Background()
	pool, err := pgxpool.New(ctx, os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	from := postgres.Query[pgtest.Order](pool, "select * from orders where customer = $1", 7).By("id").Ranges(4, 0, 1_000_000)
	to := postgres.Upsert[pgtest.Order](pool, "archive.orders", "id")
	report := func(f flow.Failed[pgtest.Order]) { log.Print(f.Err) }
	if err := pgtest.Move(from, func(pgtest.Order) {}, to, report).Run(ctx); err != nil {
		log.Print(err)
	}
}
