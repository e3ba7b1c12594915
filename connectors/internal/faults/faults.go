//go:build integration

// Package faults lets connectors' tests kill a process, and meddle with a connection.
package faults

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

const victimVariable = "DFGEN_TEST_VICTIM"

// BeVictim is for TestMain. If [Kill] started this process, it calls run with Kill's arguments, and exits.
func BeVictim(run func(arguments []string, report flow.Option) error) {
	if os.Getenv(victimVariable) == "" {
		return
	}
	fmt.Println("begun")
	if err := run(os.Args[1:], flow.OnCheckpoint(func(c flow.Checkpoint) { fmt.Println(c.ID) })); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// Kill starts the test's program as a victim. Once that has taken some checkpoints it calls meanwhile,
// and then kills it. It reports whether the victim completed first.
func Kill(t *testing.T, checkpoints int, meanwhile func(), arguments ...string) (completed bool) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var complaint strings.Builder
	victim := exec.CommandContext(ctx, os.Args[0], arguments...)
	victim.Env, victim.Stderr = append(os.Environ(), victimVariable+"=1", "GORACE=atexit_sleep_ms=0"), &complaint
	output, err := victim.StdoutPipe()
	Must(t, err)
	Must(t, victim.Start())
	for reports, seen := bufio.NewScanner(output), 0; seen <= checkpoints && reports.Scan(); seen++ {
	}
	meanwhile()
	_ = victim.Process.Kill() // it may have ended
	if err = victim.Wait(); victim.ProcessState.ExitCode() > 0 || ctx.Err() != nil {
		t.Fatalf("the process hung or failed: %v\n%s", err, &complaint)
	}
	return err == nil
}

// Dialer makes connections that tell a function of each write, before and after it.
type Dialer func(conn net.Conn, data []byte, sent bool)

// Dial is [net.Dial].
func (d Dialer) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	if err != nil {
		return nil, err
	}
	return &tapped{conn, d}, nil
}

type tapped struct {
	net.Conn
	tell Dialer
}

func (c *tapped) Write(data []byte) (int, error) {
	c.tell(c.Conn, data, false)
	defer c.tell(c.Conn, data, true)
	return c.Conn.Write(data)
}

// Must ends a test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Refused ends a test unless there is an error with some words.
func Refused(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got the error %v, and want one with %q", err, words)
	}
}

// Counted ends a test unless it is given the numbers from 1 to n, in order.
func Counted(t testing.TB, got []int64, n int) {
	t.Helper()
	for i, number := range got {
		if number != int64(i+1) {
			t.Fatalf("got %d in place %d of %d", number, i+1, len(got))
		}
	}
	if len(got) != n {
		t.Fatalf("got the numbers up to %d, and want those up to %d", len(got), n)
	}
}
