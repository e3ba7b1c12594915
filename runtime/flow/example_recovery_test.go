package flow_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/flow/internal/sample"
)

func ExampleStabilize() {
	busy := true
	reserve := func(ctx context.Context, name string) error {
		fmt.Println("reserving for", name)
		flow.OnRollback(ctx, func() { fmt.Println("cancelling for", name) })
		if busy {
			busy = false
			return flow.Stabilize(errors.New("the bank is busy"))
		}
		return nil
	}
	show := func(name string) { fmt.Println("booked for", name) }

	// each = input(names, every: 1)
	// stable { done = each | inspect(reserve) }
	// done | sink(show)
	if err := sample.Attempt([]string{"Ada"}, reserve, show).Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// reserving for Ada
	// cancelling for Ada
	// reserving for Ada
	// booked for Ada
}

func ExampleCheckpoints() {
	dir, err := os.MkdirTemp("", "checkpoints")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	// durable: input(names) | sink(show)
	greet := sample.Resumable([]string{"Ada", "Alan"}, func(name string) { fmt.Println("hello,", name) })
	for _, run := range []string{"first", "second"} {
		fmt.Println(run, "run")
		if err := greet.Run(context.Background(), flow.Checkpoints(dir, time.Minute)); err != nil {
			fmt.Println(err)
		}
	}
	// Output:
	// first run
	// hello, Ada
	// hello, Alan
	// second run
}
