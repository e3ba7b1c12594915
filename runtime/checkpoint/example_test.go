package checkpoint_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/dfgen/dfgen/runtime/checkpoint"
)

// Pass a store to flow.CheckpointsIn, which locks it for the run.
func ExampleDir() {
	dir, err := os.MkdirTemp("", "checkpoints")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	unlock, first := checkpoint.Dir(dir).Lock(context.Background())
	_, second := checkpoint.Dir(dir).Lock(context.Background())
	fmt.Println("first run:", first == nil, "second run:", second == nil)
	if first == nil {
		fmt.Println("unlocked:", unlock() == nil)
	}
	// Output:
	// first run: true second run: false
	// unlocked: true
}
