// Weblog finds visits and bursts of errors in nginx's access log. With -follow it
// goes on as the log grows and is rotated, until it is interrupted.
//
//	go tool dfgen run ./examples/weblog examples/weblog/sample.log
//	go tool dfgen run ./examples/weblog -follow /var/log/nginx/access.log
package main

//go:generate go tool dfgen

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/monitor/bar"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Limits say when a visit is over, and what is worth an alert.
type Limits struct {
	Gap, Lateness time.Duration
	Requests      int64
	ErrorRate     float64
}

// Exceeded reports whether a minute's requests call for an alert.
func (l Limits) Exceeded(t Tally) bool {
	return t.Requests >= l.Requests && float64(t.Errors) > l.ErrorRate*float64(t.Requests)
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	watch, err := fromArguments(os.Args[1:], os.Stdout, os.Stderr)
	if err == nil {
		err = watch.Run(ctx, bar.Show())
	}
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func fromArguments(args []string, results, warnings io.Writer) (*flow.Dataflow, error) {
	var limits Limits
	flags := flag.NewFlagSet("weblog", flag.ExitOnError)
	follow := flags.Bool("follow", false, "wait for more lines, through rotations")
	flags.DurationVar(&limits.Gap, "gap", 30*time.Minute, "the silence that ends a visit")
	flags.DurationVar(&limits.Lateness, "lateness", 5*time.Second, "how far out of order lines may be")
	flags.Int64Var(&limits.Requests, "requests", 10, "the fewest requests in a minute that can raise an alert")
	flags.Float64Var(&limits.ErrorRate, "errors", 0.05, "the greatest share of 5xx responses that raises none")
	if err := flags.Parse(args); err != nil || flags.NArg() != 1 {
		return nil, errors.New("usage: weblog [FLAGS] 'PATTERN'\n-h lists the flags, and the pattern - is standard input")
	}
	var options []file.ReadOption
	if *follow {
		options = append(options, file.Follow())
	}
	report := &Report{log.New(results, "", 0), log.New(warnings, "", 0)}
	return Watch(file.Lines(flags.Arg(0), options...), limits, report), nil
}
