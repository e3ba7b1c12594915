//go:build integration

package postgres_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/dfgen/dfgen/connectors/internal/faults"
	"github.com/dfgen/dfgen/connectors/postgres"
	"github.com/dfgen/dfgen/connectors/postgres/internal/pgtest"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestEveryRowIsInOneRange(t *testing.T) {
	db := shared(t, 500)
	query := postgres.Query[order](db.Pool, "select * from orders where note <> $1 -- all\n;", "'; drop table orders; --")
	for name, input := range map[string]postgres.Input[order]{
		"one":                    db.orders(),
		"more than the pool has": db.orders().Ranges(6, 100, 200),
		"more than the keys":     db.orders().Ranges(9, 3, 5),
		"the widest":             db.orders().Ranges(3, math.MinInt64, math.MaxInt64),
		"bounds out of order":    query.By("note").SplitAt("note 4", "note 2", "note 7'"),
		"two columns":            query.By("customer", "id").SplitAt("3"),
	} {
		var got collector
		if err := move(t, input, &got); err != nil {
			t.Fatal(name, err)
		}
		slices.Sort(got.ids)
		faults.Counted(t, got.ids, 500)
	}
}

func TestAnInputThatCannotWorkSaysWhy(t *testing.T) {
	db := shared(t, 20)
	query := func(sql string) postgres.Input[order] { return postgres.Query[order](db.Pool, sql) }
	const oneNull = "select *, nullif(id, 5) as k from orders"
	for _, c := range []struct {
		input postgres.Input[order]
		want  string
	}{
		{postgres.Table[order](db.Pool, "Orders"), `"Orders" does not exist`},
		{postgres.Table[order](db.Pool, "copies"), "it has no key"},
		{postgres.Table[order](nil, "orders"), "the pool is nil"},
		{query("select id, note from orders").By("id"), "the field Customer has no column"},
		{query("select * from orders where id > $1").By("id"), "1 parameters, and was given 0"},
		{query(oneNull).By("k"), "NULL in its key"},
		{query(oneNull).By("k").SplitAt("10"), "NULL in its key"},
		{db.orders().By("nothing"), `no column "nothing"`},
		{db.orders().By("customer"), `two rows have the key ("customer") = (0)`},
		{db.orders().Ranges(0, 1, 2), "needs from 1 to 256 ranges"},
		{db.orders().Ranges(200, 1, 1000), "half of the 100 that the server allows"},
		{db.orders().SplitAt("ten"), "invalid input syntax"},
	} {
		refused(t, move(t, c.input, new(collector)), c.want)
	}
}

func TestARowThatDoesNotFitGoesToFailed(t *testing.T) {
	db := shared(t, 4)
	db.do("alter table orders alter customer type numeric; update orders set note = null where id = 2; update orders set customer = 1.5 where id = 3")
	var got collector
	var failed []flow.Failed[order]
	must(t, pgtest.Move(db.orders(), func(order) {}, &got, func(f flow.Failed[order]) { failed = append(failed, f) }).Run(t.Context()))
	if !slices.Equal(got.ids, []int64{1, 4}) || len(failed) != 2 || failed[1].Record.Note != "note 3" {
		t.Fatalf("got %v, and rejected %v", got.ids, failed)
	}
	refused(t, failed[0].Err, `at key (2): column "note" does not fit the field Note: it is NULL`)
	refused(t, failed[1].Err, `at key (3): column "customer" does not fit`)
}

func TestACursorOfAnyTypeResumesWhileTheTableChanges(t *testing.T) {
	const rows = 6000
	db := shared(t, rows)
	db.do(`create type mood as enum ('z', 'a'); create view keyed as select *, md5(id::text)::uuid as u, id / 7.0::float8 as f,
		timestamptz '2027-01-01' + id * interval '1 microsecond' as ts, (enum_range(null::mood))[1 + id % 2] as m, '' as blank from orders`)
	for _, key := range [][]string{{"u"}, {"f"}, {"ts"}, {"m", "blank", "note"}} {
		db.do("truncate copies")
		input, sink, state := postgres.Table[order](db.Pool, "keyed").By(key...), db.copies(), flow.Checkpoints(t.TempDir(), time.Hour)
		ctx, cancel := context.WithCancel(t.Context())
		seen := 0
		slowToStop := func(order) {
			if seen++; seen >= 100 {
				cancel()
				time.Sleep(10 * time.Microsecond)
			}
		}
		if err := pgtest.Move(input, slowToStop, sink, func(flow.Failed[order]) {}).Run(ctx, state); err != nil && !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
		t.Log(key, "stopped after", db.numbers("select count(*) from copies"))
		db.do("update orders set customer = customer + 1 where id % 3 = 0") // which moves them in the heap
		must(t, move(t, input, sink, state))
		db.hasCopied(rows)
	}
}

func TestASplitResumesAfterAKeyHoweverThatIsSpelled(t *testing.T) {
	db := shared(t, 3)
	db.do("alter table orders add k numeric")
	// resumed reads the first row, and gives the next after a change. Close keeps the cursor.
	resumed := func(change string) (order, error) {
		db.do("update orders set k = id + 0.0")
		splits, err := db.orders().By("k").Splits(t.Context())
		must(t, err)
		splits[0].Next(t.Context(), new(flow.Control))
		must(t, splits[0].Close())
		db.do(change)
		var got []order
		err = pgtest.Resume(splits[0], func(o order) { got = append(got, o) }).Run(t.Context())
		return append(got, order{})[0], err
	}
	if next, err := resumed("update orders set k = 1.00 where id = 1"); err != nil || next.ID != 2 {
		t.Errorf("resumed with %v, %v", next, err)
	}
	_, err := resumed("update orders set k = 1.00 where id = 2")
	refused(t, err, `two rows have the key ("k") = (1.0)`)
}

func TestACheckpointRefusesAnotherTable(t *testing.T) {
	db := shared(t, 3)
	db.do("create table others as select * from orders")
	state := flow.Checkpoints(t.TempDir(), time.Hour)
	must(t, move(t, db.orders(), db.copies(), state))
	refused(t, move(t, postgres.Table[order](db.Pool, "others").By("id"), db.copies(), state), "start with an empty directory")
}

func TestTextIsUTF8WhateverTheConnectionHas(t *testing.T) {
	db := shared(t, 1)
	db.do("update orders set note = 'é'")
	db.url += "&client_encoding=LATIN1" // as it is by default in a database with that encoding
	latin := db.through(nil)
	must(t, move(t, latin.orders(), latin.copies()))
	db.holds("select note = 'é' from copies")
}
