// Shop runs a made-up shop until it is interrupted, and shows it on the live page.
// With -break, a part of it stops working, for the page to find.
//
//	go tool dfgen run ./examples/shop -break payments
package main

//go:generate go tool dfgen

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/dfgen/dfgen/monitor/live"
)

func main() {
	address := flag.String("live", ":8080", "the address of the live page")
	broken := flag.String("break", "", "the part that stops working: payments, prices or ledger")
	after := flag.Duration("after", 10*time.Second, "when that part stops")
	flag.Parse()
	if flag.NArg() > 0 || !slices.Contains([]string{"", "payments", "prices", "ledger"}, *broken) {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := Sales(open(ctx, *broken, *after)).Run(ctx, live.Serve(*address))
	if stop(); !errors.Is(err, context.Canceled) {
		log.Fatal(err)
	}
}

func open(ctx context.Context, broken string, after time.Duration) *Shop {
	now := time.Now()
	return &Shop{Opened: now, Broken: broken, Breaks: now.Add(after), Closed: ctx.Done()}
}
