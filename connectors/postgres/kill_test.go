//go:build integration

package postgres_test

import (
	"context"
	"flag"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/dfgen/dfgen/connectors/internal/faults"
	"github.com/dfgen/dfgen/connectors/postgres/internal/pgtest"
	"github.com/dfgen/dfgen/internal/services"
	"github.com/dfgen/dfgen/runtime/flow"
)

var (
	kills = flag.Int("kills", 10, "how many times a process is killed")
	seed  = flag.Uint64("seed", 0, "chooses the moments")
)

const tallied = 9000

func TestMain(m *testing.M) {
	faults.BeVictim(func(arguments []string, report flow.Option) error {
		pool, err := pgxpool.New(context.Background(), arguments[0])
		if err != nil {
			return err
		}
		slowly := func(o order) {
			if o.ID%20 == 0 {
				time.Sleep(time.Millisecond)
			}
		}
		workers, _ := strconv.Atoi(arguments[2])
		return pgtest.Tally(pool, tallied, slowly).Run(context.Background(), flow.Checkpoints(arguments[1], 5*time.Millisecond), flow.Workers(workers), report)
	})
	m.Run()
}

func (db database) readyToTally() database {
	db.do(`create table customers as select i as id, 'name ' || i as name from generate_series(0, 6) i;
		alter table customers add primary key (id); create table totals (key text primary key, value bigint)`)
	return db
}

func (db database) hasTallied(orders int) {
	db.t.Helper()
	db.hasCopied(orders)
	db.holds("not exists (select 'name ' || customer, count(*) from orders group by 1 except table totals)")
}

func TestAKilledProcessLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(*seed, 1))
	for killed := 0; killed < *kills; {
		db, state := at(t, services.Address(t, "postgres"), tallied).readyToTally(), t.TempDir()
		for ; ; killed++ {
			checkpoints, moment := random.IntN(4), time.Duration(random.Int64N(int64(30*time.Millisecond)))
			if killed >= *kills {
				checkpoints = 1 << 30
			}
			if faults.Kill(t, checkpoints, func() { time.Sleep(moment) }, db.url, state, strconv.Itoa(1+random.IntN(3))) {
				break
			}
		}
		db.hasTallied(tallied)
		db.Close()
	}
}

func TestAServerThatRestartsCostsNoData(t *testing.T) {
	t.Parallel()
	const orders = 12_000
	server := services.Start(t, "postgres")
	db := at(t, server.Address, orders).readyToTally()
	db.do("update orders set note = repeat('n', 1800)") // more than the sockets hold, so that the query is cut short
	restarted := make(chan struct{}, 1)
	inTheBackground := func(stop func()) func() {
		return func() {
			stop()
			go func() { server.Start(); restarted <- struct{}{} }()
		}
	}
	must(t, pgtest.Move(db.orders(), once(500, inTheBackground(server.Kill)), db.copies(), func(flow.Failed[order]) {}).Run(t.Context()))
	<-restarted
	db.hasCopied(orders)

	db.do("truncate copies; update orders set note = ''")
	state := flow.Checkpoints(t.TempDir(), 5*time.Millisecond)
	must(t, pgtest.Tally(db.Pool, orders, once(3000, inTheBackground(server.Stop))).Run(t.Context(), state))
	<-restarted
	db.hasTallied(orders)

	// Between Prepare and Commit, the transaction goes with the server.
	db.do("truncate copies")
	r := db.resume(db.checkpointed(), nil)
	token := r.write(1, 10, 250_000).prepare()
	inTheBackground(server.Kill)()
	must(t, r.Commit(r.ctx, token))
	<-restarted
	db.Reset()
	db.hasCopied(10)

	server.Kill()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	refused(t, pgtest.Tally(db.Pool, orders, nil).Run(ctx), "deadline exceeded")
}
