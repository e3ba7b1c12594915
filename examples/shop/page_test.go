//go:build integration

package main

import (
	"context"
	"errors"
	"flag"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/dfgen/dfgen/internal/browser"
	"github.com/dfgen/dfgen/monitor/live"
	"github.com/dfgen/dfgen/runtime/flow"
)

var screenshot = flag.Bool("screenshot", false, "make docs/images/live-page.png again")

// watch runs the shop until the test ends, and gives the URL of its page.
func watch(t *testing.T, broken string, after time.Duration) string {
	monitor, ended := new(flow.Monitor), make(chan error)
	server := httptest.NewServer(live.Handler(monitor))
	go func() {
		ended <- Sales(open(t.Context(), broken, after)).Run(t.Context(), flow.Workers(2), flow.Watch(monitor))
	}()
	t.Cleanup(func() {
		if server.Close(); !errors.Is(<-ended, context.Canceled) {
			t.Errorf("with broken %s, the run gave %v", broken, monitor.Status().Err)
		}
	})
	return server.URL
}

func TestThePageFindsWhatIsBrokenUnasked(t *testing.T) {
	cases := []struct{ url, title, culprit, detail string }{
		{watch(t, "payments", 0), "payments = input at shop.df:8 is silent", "shop.Pay", "worker"},
		{watch(t, "prices", 0), "map at shop.df:14 has not returned", "shop.Price", "(*Shop).Price"},
		{watch(t, "ledger", 0), "booked = inspect at shop.df:19 is blocked", "shop.Book", "(*Shop).Book"},
	}
	chromium := browser.Start(t)
	for _, c := range cases {
		page := chromium.Open(t, c.url)
		page.AwaitText("#verdict", c.title, c.detail)
		page.AwaitText("#graph .culprit", c.culprit)
	}
	if *screenshot {
		page := chromium.Open(t, watch(t, "payments", 12*time.Second))
		page.Await(`/silent for ([5-9]|\d\d) s/.test(document.querySelector(".badges").textContent)`, "true")
		if err := os.WriteFile("../../docs/images/live-page.png", page.Screenshot(), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
