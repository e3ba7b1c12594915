// Nexmark runs a query of the NEXMark benchmark on generated events, and prints its results as JSON Lines.
//
//	go tool dfgen run ./examples/nexmark 5
//	go tool dfgen run ./examples/nexmark 7 10000000
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"strconv"

	"github.com/dfgen/dfgen/examples/nexmark/market"
	"github.com/dfgen/dfgen/examples/nexmark/queries"
	"github.com/dfgen/dfgen/runtime/flow"
)

var byNumber = map[string]func(events uint64, out io.Writer) error{
	"0": printing(queries.Q0),
	"1": printing(queries.Q1),
	"2": printing(queries.Q2),
	"3": printing(queries.Q3),
	"4": printing(queries.Q4),
	"5": printing(queries.Q5),
	"6": printing(queries.Q6),
	"7": printing(queries.Q7),
	"8": printing(queries.Q8),
}

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(args []string, out io.Writer) error {
	if len(args) == 1 {
		args = append(args, "1000000")
	}
	if len(args) != 2 || byNumber[args[0]] == nil {
		return errors.New("usage: nexmark QUERY [EVENTS]\nQUERY is a number from 0 to 8")
	}
	events, err := strconv.ParseUint(args[1], 10, 63)
	if err != nil {
		return fmt.Errorf("EVENTS must be a whole number, not %q", args[1])
	}
	return byNumber[args[0]](events, out)
}

func printing[T any](query func([]*market.Split, func(T)) *flow.Dataflow) func(uint64, io.Writer) error {
	return func(events uint64, out io.Writer) error {
		ctx, stop := context.WithCancelCause(context.Background())
		defer stop(nil)
		buffer := bufio.NewWriter(out)
		encoder := json.NewEncoder(buffer)
		emit := func(result T) {
			if err := encoder.Encode(result); err != nil {
				stop(err)
			}
		}
		if err := query(market.Events(events, runtime.GOMAXPROCS(0)), emit).Run(ctx); err != nil {
			return err
		}
		return buffer.Flush()
	}
}
