// Takings reads payments from Kafka, and writes what each shop took in each minute to Postgres
// and to Kafka. However often it is killed and started again, each result is in both once.
// README.md has the instructions.
package main

//go:generate go tool dfgen

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/dfgen/dfgen/connectors/kafka"
	"github.com/dfgen/dfgen/connectors/postgres"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Payment is a message of the topic that is read.
type Payment struct {
	Shop  string    `json:"shop"`
	At    time.Time `json:"at"`
	Cents int64     `json:"cents"`
}

// Takings is a row of the table, and a message of the topic that is written.
type Takings struct {
	Shop   string    `json:"shop"`
	Minute time.Time `json:"minute"`
	Cents  int64     `json:"cents"`
}

var (
	from     = flag.String("from", "payments", "the topic to read")
	to       = flag.String("to", "takings", "the topic and the table to write")
	state    = flag.String("state", "takings.state", "the directory for checkpoints")
	interval = flag.Duration("every", time.Second, "the time between checkpoints")
	workers  = flag.Int("workers", 2, "how many workers to run")
	bounded  = flag.Bool("bounded", false, "stop at the topic's present end")
	verbose  = flag.Bool("v", false, "print the number of each checkpoint")
	samples  = flag.Int("sample", 0, "only make the topics and the table, and add this many made-up payments")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// These are not flags, since other users could see a password there.
	err := run(ctx, os.Getenv("KAFKA_BROKERS"), os.Getenv("DATABASE_URL"))
	if stop(); err != nil && !errors.Is(err, context.Canceled) {
		log.Fatal(err)
	}
}

func run(ctx context.Context, brokers, url string) error {
	if brokers == "" || url == "" {
		return errors.New("set KAFKA_BROKERS to HOST:PORT, and DATABASE_URL to postgres://USER:PASSWORD@HOST/DATABASE")
	}
	pool, err := pgxpool.New(ctx, url)
	if err != nil {
		return err
	}
	defer pool.Close()
	if *samples > 0 {
		return makeSample(ctx, brokers, pool)
	}

	var reading []kafka.ReadOption
	if *bounded {
		reading = append(reading, kafka.Bounded())
	}
	options := []flow.Option{flow.Workers(*workers), flow.Checkpoints(*state, *interval)}
	if *verbose {
		options = append(options, flow.OnCheckpoint(func(c flow.Checkpoint) { fmt.Println("checkpoint", c.ID) }))
	}
	cluster := kafka.Brokers(brokers)
	return Tally(kafka.Read(cluster, *from, reading...), postgres.Copy[Takings](pool, *to), kafka.Write(cluster, *to, *to), log.Printf).Run(ctx, options...)
}
