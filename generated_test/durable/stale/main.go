// Command stale is run with the tag "edited", under which its generated code is out of date.
package main

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

//go:generate go tool dfgen

func main() {
	if err := Add([]int{1, 2}).Run(context.Background(), flow.Checkpoints(os.Args[1], time.Hour)); err != nil {
		log.Fatal(err)
	}
}
