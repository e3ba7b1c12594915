//go:build integration

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/internal/kafkatest"
	"github.com/dfgen/dfgen/internal/services"
)

var (
	kills = flag.Int("kills", 10, "how many times the program is killed")
	seed  = flag.Uint64("seed", 0, "chooses the moments")
)

const asProgram = "TAKINGS_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	m.Run()
}

// world is the servers, and the payments that they have been given.
type world struct {
	t               *testing.T
	kafka, postgres *services.Server
	payments        *kafkatest.Topic
	paid            int
	random          *rand.Rand
}

// pay adds a few minutes of payments, and a message that is not one.
func (w *world) pay() {
	records := []*kgo.Record{{Value: []byte("not JSON")}}
	for range 200 {
		value, err := json.Marshal(samplePayment(w.paid))
		w.payments.Must(err)
		records = append(records, &kgo.Record{Value: value, Partition: w.random.Int32N(int32(w.payments.Partitions))})
		w.paid++
	}
	w.payments.Produce(records...)
}

func (w *world) connect() *pgxpool.Pool {
	pool, err := pgxpool.New(w.t.Context(), w.postgres.Address)
	w.payments.Must(err)
	return pool
}

// job is where one series of runs keeps its state, and the topic and table that it writes.
type job struct {
	*world
	state string
	out   *kafkatest.Topic
}

func (w *world) newJob() job {
	j, pool := job{w, w.t.TempDir(), kafkatest.New(w.t, w.kafka.Address, 2)}, w.connect()
	defer pool.Close()
	j.out.Must(makeTable(w.t.Context(), pool, j.out.Name))
	return j
}

type process struct {
	t       *testing.T
	command *exec.Cmd
	reports *bufio.Scanner
	log     bytes.Buffer
}

func (j job) start(flags ...string) *process {
	ctx, cancel := context.WithTimeout(j.t.Context(), 5*time.Minute)
	j.t.Cleanup(cancel)
	flags = append(flags, "-v", "-from", j.payments.Name, "-to", j.out.Name, "-state", j.state, "-workers", strconv.Itoa(1+j.random.IntN(3)))
	p := &process{t: j.t, command: exec.CommandContext(ctx, os.Args[0], flags...)}
	p.command.Env = append(os.Environ(), asProgram+"=1", "KAFKA_BROKERS="+j.kafka.Address, "DATABASE_URL="+j.postgres.Address)
	p.command.Stderr = &p.log
	output, err := p.command.StdoutPipe()
	j.out.Must(err)
	j.out.Must(p.command.Start())
	p.reports = bufio.NewScanner(output)
	return p
}

// await reads the report of one more checkpoint.
func (p *process) await() {
	if !p.reports.Scan() {
		p.t.Fatalf("the program ended with %v:\n%s", p.command.Wait(), &p.log)
	}
}

func (p *process) kill() {
	_ = p.command.Process.Kill() // if it has ended, that shows below
	if err := p.command.Wait(); p.command.ProcessState.Exited() {
		p.t.Fatalf("the program ended with %v:\n%s", err, &p.log)
	}
}

func (p *process) finish() {
	for p.reports.Scan() {
	}
	if err := p.command.Wait(); err != nil {
		p.t.Fatalf("the program ended with %v:\n%s", err, &p.log)
	}
}

// crash kills a run while it resumes, or soon after new payments, or just after a checkpoint
// with their sums has been stored, when those are about to be published.
func (j job) crash() {
	p, longest := j.start("-every", "5ms"), 150*time.Millisecond
	switch j.random.IntN(4) {
	case 0:
	case 1:
		p.await()
		j.pay()
		longest = 50 * time.Millisecond
	default:
		p.await()
		before := j.lastCommit()
		j.pay()
		for deadline := time.Now().Add(time.Second); j.lastCommit() <= before && time.Now().Before(deadline); {
			time.Sleep(200 * time.Microsecond)
		}
		longest = time.Millisecond << j.random.IntN(6)
	}
	time.Sleep(time.Duration(j.random.Int64N(int64(longest))))
	p.kill()
}

// lastCommit gives the newest of the files that a run stores just before its sinks commit.
func (j job) lastCommit() string {
	marks, err := filepath.Glob(filepath.Join(j.state, "*.committed"))
	j.out.Must(err)
	return slices.Max(append(marks, ""))
}

// outlive restarts each server under one run, which must then go on to write to both.
func (j job) outlive(end func(*services.Server)) {
	p := j.start("-every", "50ms")
	p.await()
	for _, server := range []*services.Server{j.postgres, j.kafka} {
		j.pay()
		time.Sleep(time.Duration(j.random.Int64N(int64(80 * time.Millisecond))))
		if end(server); server == j.postgres {
			j.pay()
		}
		server.Start()
		j.pay()
		// Every partition has payments up to the last, so all but the last minutes' sums are due.
		due := samplePayment(j.paid - 200).At
		for !slices.ContainsFunc(j.rows(), func(t Takings) bool { return t.Minute.After(due) }) {
			p.await()
		}
		j.out.Await("the topic", func() bool {
			return slices.ContainsFunc(j.messages(), func(t Takings) bool { return t.Minute.After(due) })
		})
	}
	p.kill()
}

func (j job) rows() []Takings {
	pool := j.connect()
	defer pool.Close()
	rows, err := pool.Query(j.t.Context(), "select shop, minute, cents from "+pgx.Identifier{j.out.Name}.Sanitize())
	j.out.Must(err)
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Takings])
	j.out.Must(err)
	return all
}

func (j job) messages() (all []Takings) {
	for _, record := range j.out.Records() {
		var t Takings
		j.out.Must(json.Unmarshal(record.Value, &t))
		all = append(all, t)
	}
	return all
}

func lines(all []Takings) (list []string) {
	for _, t := range all {
		list = append(list, fmt.Sprint(t.Minute.Unix(), " ", t.Shop, " ", t.Cents))
	}
	slices.Sort(list)
	return list
}

// added gives the sums by plain Go.
func (w *world) added() (all []Takings) {
	sums := map[Takings]int64{}
	for n := range w.paid {
		p := samplePayment(n)
		sums[Takings{Shop: p.Shop, Minute: p.At.Truncate(time.Minute)}] += p.Cents
	}
	for t, cents := range sums {
		all = append(all, Takings{t.Shop, t.Minute, cents})
	}
	return all
}

func TestKillsAndRestartsChangeNothing(t *testing.T) {
	w := &world{t: t, kafka: services.Start(t, "kafka"), postgres: services.Start(t, "postgres"), random: rand.New(rand.NewPCG(*seed, 1))}
	w.payments = kafkatest.New(t, w.kafka.Address, 3)
	broken, restarts := w.newJob(), 0
	for killed := range *kills {
		if killed%25 == 3 {
			w.payments.Grow()
		}
		if killed%25 == 5 {
			broken.outlive([]func(*services.Server){(*services.Server).Stop, (*services.Server).Kill}[restarts%2])
			restarts++
		}
		broken.crash()
	}
	w.pay()
	broken.start("-bounded").finish()

	unbroken := w.newJob()
	unbroken.start("-bounded").finish()
	want := lines(unbroken.rows())
	for name, got := range map[string][]Takings{
		"plain Go": w.added(), "the unbroken run's topic": unbroken.messages(), "the table": broken.rows(), "the topic": broken.messages(),
	} {
		if diff := cmp.Diff(want, lines(got)); diff != "" {
			t.Errorf("%s differs from the unbroken run's table (-want +got):\n%.2000s", name, diff)
		}
	}
	t.Logf("%d sums of %d payments, after %d kills and %d restarts of each server", len(want), w.paid, *kills, restarts)
}
