package live_test

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/dfgen/dfgen/monitor/live"
	"github.com/dfgen/dfgen/monitor/live/internal/sample"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestServeKeepsToLoopback(t *testing.T) {
	run := serve(t, ":0", ignore)
	if !strings.HasPrefix(run.url, "http://127.0.0.1:") {
		t.Errorf("it listens at %s", run.url)
	}
	for host, want := range map[string]int{
		"": 200, "localhost": 200, "LocalHost:9000": 200, "[::1]:80": 200,
		"example.com": 403, "localhost.example.com:80": 403, "127.0.0.1.example.com": 403,
	} {
		if got := ask(t, "GET", run.url+"status.json", host).StatusCode; got != want {
			t.Errorf("Host %q gets %d, not %d", host, got, want)
		}
	}
}

func TestServeTellsTheOutcomeAndLeavesNothing(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	full := errors.New("the ledger is full")
	run := serve(t, ":0", func(int) error { return full })
	silent, err := net.Dial("tcp", strings.Trim(strings.TrimPrefix(run.url, "http:"), "/"))
	must(t, err)
	defer func() { _ = silent.Close() }()
	reports := bufio.NewReader(ask(t, http.MethodGet, run.url+"status.json?follow", "").Body)
	first, err := reports.ReadString('\n')
	if must(t, err); !strings.Contains(first, `"finished":false`) {
		t.Errorf("the first report is %s", first)
	}

	must(t, run.Send(t.Context(), 1))
	run.Close()
	if <-run.ended; !errors.Is(run.err, full) {
		t.Errorf("the run gave %v", run.err)
	}
	rest, err := io.ReadAll(reports)
	if must(t, err); !strings.Contains(string(rest), `"finished":true`) || !strings.Contains(string(rest), full.Error()) {
		t.Errorf("the other reports are %s", rest)
	}
	if _, err := silent.Read(make([]byte, 1)); err == nil {
		t.Error("a connection outlived the run")
	}
}

func TestServeLeavesABrowserSomeConnections(t *testing.T) {
	run := serve(t, ":0", ignore)
	var last *http.Response
	for range 5 {
		last = ask(t, http.MethodGet, run.url+"status.json?follow", "")
	}
	if reports, err := io.ReadAll(last.Body); err != nil || strings.Count(string(reports), "\n") != 1 {
		t.Errorf("the fifth page got %s, and %v", reports, err)
	}
}

func TestServeRefusesBeforeTheRunDoesAnything(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = taken.Close() }()
	for address, want := range map[string]string{
		taken.Addr().String(): "cannot serve the live page: listen tcp " + taken.Addr().String(),
		"8080":                `cannot serve the live page at "8080": give an address such as ":8080"`,
		":99999":              "invalid port",
	} {
		feed := new(flow.Feed[int])
		must(t, feed.Send(t.Context(), 1))
		feed.Close()
		err := sample.Sums(feed, func(int) error {
			t.Errorf("%s: the sink was called", address)
			return nil
		}).Run(t.Context(), live.Serve(address))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", address, err, want)
		}
	}
}
