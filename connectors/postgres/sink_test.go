//go:build integration

package postgres_test

import (
	"context"
	"database/sql"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/dfgen/dfgen/connectors/internal/faults"
	"github.com/dfgen/dfgen/connectors/postgres"
	"github.com/dfgen/dfgen/connectors/postgres/internal/pgtest"
	"github.com/dfgen/dfgen/runtime/flow"
)

type level int

func (level) String() string { return "not its number" }

func TestValuesAndNamesOfEveryKindComeBack(t *testing.T) {
	db := shared(t, 0)
	type record struct {
		ID             int32
		Text           string `db:"a\"; drop table orders; --"`
		Maybe          *string
		Null           sql.Null[int64]
		Float          float64
		Small          float32
		Yes            bool
		Bytes          []byte
		Raw            string
		At, Wall       time.Time
		Span           time.Duration
		Level          level
		List           []string
		Doc            map[string]string
		Mood, UUID, Dp string
		Skipped        int `db:"-"`
	}
	db.do(`create type mood as enum ('fine', 'so so'); create table "We""ird $1" (id int primary key, "a""; drop table orders; --" text, maybe text,
		"null" bigint, float float8, small real, yes bool, bytes bytea, raw bytea, at timestamptz, wall timestamp, span interval, level int,
		list text[], doc jsonb, mood mood, uuid uuid, dp numeric, extra int not null default 1)`)
	const hard, id = "a\tb\nc\r\\N\\.\n\\.\n'\"é\\x41", "00000000-0000-0000-0000-000000000001"
	instant := time.Date(2027, 1, 4, 5, 6, 7, 8000, time.FixedZone("", 3600))
	want := []record{
		{ID: 1, Mood: "fine", UUID: id, Dp: "0"},
		{2, hard, new(""), sql.Null[int64]{Valid: true}, 0.1, 0.1, true, []byte(hard + "\x00\xff"), hard, instant, instant,
			time.Hour, 3, []string{hard, "NULL", ""}, map[string]string{hard: hard}, "so so", id, "1.50", 0},
		{ID: 3, Text: `\N`, Float: math.Inf(1), Bytes: []byte{}, At: instant.AddDate(-3000, 0, 0), Wall: instant.AddDate(10000, 0, 0), Mood: "fine", UUID: id, Dp: "0"},
	}
	for _, sink := range []*postgres.Sink[record]{postgres.Copy[record](db.Pool, `We"ird $1`), postgres.Upsert[record](db.Pool, `We"ird $1`, "id")} {
		must(t, publish(t, sink, want...))
		splits, err := postgres.Query[record](db.Pool, `select id, "a""; drop table orders; --", maybe, "null", float, small, yes, bytes,
			convert_from(raw, 'UTF8') as raw, at, wall, span, level, list, doc, mood, uuid, dp from "We""ird $1"`).By("id").Splits(t.Context())
		must(t, err)
		for _, want := range want {
			if diff := cmp.Diff(want, splits[0].Next(t.Context(), new(flow.Control))); diff != "" {
				t.Error(diff)
			}
		}
		must(t, splits[0].Close())
	}
}

func TestASinkThatCannotWorkSaysWhy(t *testing.T) {
	db := shared(t, 0)
	type extra struct{ ID, Colour int64 }
	type optional struct{ ID *int64 }
	type unfit struct{ ID time.Time }
	refused(t, publish(t, postgres.Copy[order](db.Pool, "nothing")), `"nothing" does not exist`)
	refused(t, publish(t, postgres.Copy[extra](db.Pool, "copies")), "the field Colour has no column")
	refused(t, publish(t, postgres.Copy[int](db.Pool, "copies")), "not a struct")
	refused(t, publish(t, postgres.Copy[unfit](db.Pool, "copies"), unfit{}), "id")
	refused(t, publish(t, postgres.Upsert[order](db.Pool, "orders")), "needs the columns of a key")
	refused(t, publish(t, postgres.Upsert[order](db.Pool, "copies", "id")), "no unique or exclusion constraint")
	refused(t, publish(t, postgres.Upsert[optional](db.Pool, "orders", "note")), `"note" is not among`)
	refused(t, publish(t, postgres.Upsert[optional](db.Pool, "orders", "id"), optional{}), "it is NULL, and the column is part of the key")
}

func TestTheLastRecordOfAKeyWins(t *testing.T) {
	db := shared(t, 2)
	must(t, publish(t, postgres.Upsert[order](db.Pool, "orders", "id"), order{ID: 2, Note: "z"}, order{ID: 3, Note: "y"}, order{ID: 2, Note: "a"}))
	must(t, publish(t, postgres.Upsert[struct{ ID int64 }](db.Pool, "orders", "id"), []struct{ ID int64 }{{1}, {4}}...))
	db.holds("select array_agg(note order by id) = '{note 1,a,y,null}' from orders")
}

func TestARefusedRowPublishesNothingAndBlocksNoLaterRun(t *testing.T) {
	db := shared(t, 3000)
	db.do("alter table copies add unique (id) deferrable initially deferred; insert into copies values (2999)")
	for _, options := range [][]flow.Option{nil, {flow.Checkpoints(t.TempDir(), time.Hour)}} {
		db.do("delete from copies where id <> 2999")
		refused(t, move(t, db.orders(), db.copies(), options...), "Key (id)=(2999) already exists")
		db.holds("select count(*) = 1 from copies")
		must(t, move(t, postgres.Query[order](db.Pool, "select * from orders where id <> 2999").By("id"), db.copies(), options...))
		db.hasCopied(3000)
	}
	db.holds("select count(*) = 1 from dfgen_sinks") // that of the run with checkpoints
}

func TestSinksOfOneRunMayDependOnEachOthersRows(t *testing.T) {
	db := shared(t, 0)
	db.do("alter table copies add foreign key (id) references orders")
	sinks := []*postgres.Sink[order]{postgres.Upsert[order](db.Pool, "orders", "id"), postgres.Upsert[order](db.Pool, "orders", "id"), db.copies()}
	var tokens [][]byte
	for i, sink := range sinks {
		defer func() { must(t, sink.Close()) }()
		must(t, sink.Open(t.Context()))
		must(t, sink.Write(t.Context(), flow.Time{}, []order{{ID: 1, Customer: int64(i)}}))
		token, err := sink.Prepare(t.Context(), 0)
		must(t, err)
		tokens = append(tokens, token)
	}
	for i, sink := range sinks {
		must(t, sink.Commit(t.Context(), tokens[i]))
	}
	db.hasCopied(1)
	db.holds("select customer = 1 from orders")
}

func TestASinkMayComeBeforeTheOneWhoseRowsItRefersTo(t *testing.T) {
	db := shared(t, 50)
	db.do(`create table grandparents (like orders including all); create table parents (like orders including all);
		alter table parents add foreign key (id) references grandparents; alter table copies add foreign key (id) references parents`)
	fork := func(last string, options ...flow.Option) error {
		return pgtest.Fork(db.orders(), db.copies(), postgres.Upsert[order](db.Pool, "parents", "id"), postgres.Upsert[order](db.Pool, last, "id")).Run(t.Context(), options...)
	}
	for _, options := range [][]flow.Option{nil, {flow.Checkpoints(t.TempDir(), time.Hour)}} {
		must(t, fork("grandparents", options...))
		db.hasCopied(50)
		db.do("truncate grandparents cascade")
	}

	// A row that no sink has stops the run after its checkpoint, and the next run commits in the same way.
	state := flow.Checkpoints(t.TempDir(), time.Hour)
	refused(t, fork("orders", state), `is not present in table "grandparents"`)
	db.do("insert into grandparents select * from orders")
	must(t, fork("orders", state))
	db.hasCopied(50)
}

func TestATimeWithoutAZoneIsUTCWhereverItIsHeld(t *testing.T) {
	db := shared(t, 0)
	type record struct {
		Maybe sql.Null[time.Time]
		List  []time.Time
		Own   pgtype.Timestamp
	}
	db.do("create table times (maybe timestamp, list timestamp[], own timestamp)")
	noon := time.Date(2027, 1, 4, 13, 0, 0, 0, time.FixedZone("", 3600))
	never := pgtype.Timestamp{InfinityModifier: pgtype.Infinity, Valid: true}
	must(t, publish(t, postgres.Copy[record](db.Pool, "times"), record{sql.Null[time.Time]{V: noon, Valid: true}, []time.Time{noon}, never}))
	db.holds("select maybe = '2027-01-04 12:00' and list = array[maybe] and own = 'infinity' from times")
	var got collector
	must(t, move(t, postgres.Query[order](db.Pool, "select 1 as id, 2 as customer, '' as note from times where maybe = $1", noon).By("id"), &got))
	faults.Counted(t, got.ids, 1)
}

func TestTypesThatTheProgramRegisteredAreWritten(t *testing.T) {
	db := shared(t, 0)
	type item struct {
		Name  string
		Count int32
	}
	type basket struct{ Items []item }
	db.do("create type item as (name text, count int); create table baskets (items item[])")
	config := db.Config()
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		for _, name := range []string{"item", "_item"} {
			loaded, err := conn.LoadType(ctx, name)
			if err != nil {
				return err
			}
			conn.TypeMap().RegisterType(loaded)
		}
		return nil
	}
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	must(t, err)
	defer pool.Close()
	must(t, publish(t, postgres.Copy[basket](pool, "baskets"), basket{[]item{{"a,b", 2}}}))
	db.holds("select items = array[('a,b', 2)::item] from baskets")
}
