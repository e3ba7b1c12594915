package durable

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
	"github.com/dfgen/dfgen/runtime/flow"
)

var kills = flag.Int("kills", 40, "how many times a process is killed")

const victimVariable = "DURABLE_VICTIM"

// beVictim runs Traffic, if this process was started for that. It prints a line
// when it begins, and one for each checkpoint.
func beVictim() {
	dir := os.Getenv(victimVariable)
	if dir == "" {
		return
	}
	workers, err := strconv.Atoi(os.Args[1])
	if fmt.Println("begun"); err == nil {
		err = Traffic(dir, slowly, flaky()).Run(context.Background(), flow.Workers(workers),
			flow.Checkpoints(checkpointsOf(dir), time.Millisecond), flow.OnCheckpoint(func(c flow.Checkpoint) { fmt.Println(c.ID) }))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func victim(ctx context.Context, dir string, workers int) *exec.Cmd {
	command := exec.CommandContext(ctx, os.Args[0], strconv.Itoa(workers))
	command.Env = append(os.Environ(), victimVariable+"="+dir, "GORACE=atexit_sleep_ms=0")
	return command
}

func slowly(e event) {
	if e.ID%50 == 0 {
		time.Sleep(time.Millisecond)
	}
}

func checkpointsOf(dir string) string { return filepath.Join(dir, "checkpoints") }

// trafficFiles makes a directory with Traffic's input.
func trafficFiles(t *testing.T, size int) string {
	t.Helper()
	dir := t.TempDir()
	write := func(name, header string, events []event, line func(event) string) {
		text := []byte(header)
		for _, e := range events {
			text = fmt.Appendln(text, line(e))
		}
		harness.Must(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	for i, events := range disordered(someEvents(1, 3, size)) {
		write(fmt.Sprintf("visits-%d.csv", i), "key,id,at\n", events, func(e event) string { return fmt.Sprintf("%d,%d,%d", e.Key, e.ID, e.At) })
	}
	write("sales.jsonl", "", someEvents(2, 1, 2*size)[0], func(e event) string { return fmt.Sprintf(`{"key":%d,"id":%d,"at":%d}`, e.Key, e.ID, e.At) })
	write("starts.txt", "", someEvents(3, 1, size/4)[0], func(e event) string { return strconv.Itoa(e.ID) })
	return dir
}

// published gives the lines of Traffic's output.
func published(t *testing.T, dir string) (all []string) {
	t.Helper()
	parts, err := filepath.Glob(filepath.Join(dir, "out*.txt"))
	harness.Must(t, err)
	for _, part := range parts {
		text, err := os.ReadFile(part)
		harness.Must(t, err)
		all = append(all, strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")...)
	}
	return all
}

func unbrokenTraffic(t *testing.T, size int) []string {
	t.Helper()
	dir := trafficFiles(t, size)
	harness.With(t, 1).Run(Traffic(dir, func(event) {}, func(event) error { return nil }))
	want := published(t, dir)
	for _, kind := range []string{"sliding", "session", "near", "walked"} {
		if len(starting(want, kind)) == 0 {
			t.Fatalf("an unbroken run gives no line of %s", kind)
		}
	}
	return want
}

// kill starts a process, and kills it a moment after it has taken some
// checkpoints. It reports whether the process completed first.
func kill(t *testing.T, dir string, workers, checkpoints int, moment time.Duration) (completed bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var complaint strings.Builder
	victim := victim(ctx, dir, workers)
	victim.Stderr = &complaint
	output, err := victim.StdoutPipe()
	harness.Must(t, err)
	harness.Must(t, victim.Start())
	for reports, seen := bufio.NewScanner(output), 0; seen <= checkpoints && reports.Scan(); seen++ {
	}
	time.Sleep(moment)
	_ = victim.Process.Kill() // it may have ended
	if err = victim.Wait(); complaint.Len() > 0 || ctx.Err() != nil {
		t.Fatalf("the process hung or failed: %v\n%s", err, &complaint)
	}
	return err == nil
}

func TestKilledProcessLosesAndRepeatsNothing(t *testing.T) {
	const size = 4000
	want, random := unbrokenTraffic(t, size), rand.New(rand.NewPCG(*firstSeed, 2))
	killed, early, jobs := 0, 0, 0
	for ; killed < *kills; jobs++ {
		dir := trafficFiles(t, size)
		for {
			checkpoints, moment := random.IntN(4), time.Duration(random.Int64N(int64(12*time.Millisecond)))
			if killed >= *kills {
				checkpoints = 1 << 30
			}
			if kill(t, dir, 1+random.IntN(4), checkpoints, moment) {
				break
			}
			if killed++; checkpoints == 0 {
				early++
			}
		}
		sameLines(t, published(t, dir), want)
		if left, _ := filepath.Glob(filepath.Join(dir, ".out.txt.*")); len(left) != 1 {
			t.Errorf("the sink left %v, and should leave only its mark", left)
		}
	}
	t.Logf("%d kills, %d of them in the first moments of a run; %d jobs each gave the same %d lines", killed, early, jobs, len(want))
}
