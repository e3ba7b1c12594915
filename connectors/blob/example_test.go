package blob_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"gocloud.dev/blob/memblob"

	"github.com/dfgen/dfgen/connectors/blob"
	"github.com/dfgen/dfgen/connectors/blob/internal/copytest"
	"github.com/dfgen/dfgen/runtime/checkpoint/inspect"
	"github.com/dfgen/dfgen/runtime/flow"
)

// The dataflow is input(from) | sink(to).
func Example() {
	ctx, bucket := context.Background(), memblob.OpenBucket(nil)
	if err := bucket.WriteAll(ctx, "menus/monday.txt", []byte("tea\ncake\n"), nil); err != nil {
		log.Fatal(err)
	}

	from, to := blob.Lines(bucket, "menus/*.txt"), blob.WriteLines(bucket, "out/menu.txt")
	if err := copytest.Lines(from, to).Run(ctx); err != nil {
		log.Fatal(err)
	}
	text, err := bucket.ReadAll(ctx, "out/menu.txt")
	fmt.Printf("%q %v\n", text, err)
	// Output: "tea\ncake\n" <nil>
}

// inspect.List does for a bucket what "dfgen checkpoints" does for a directory.
func ExampleCheckpoints() {
	ctx, bucket := context.Background(), memblob.OpenBucket(nil)
	if err := bucket.WriteAll(ctx, "menu.txt", []byte("tea\n"), nil); err != nil {
		log.Fatal(err)
	}

	job := copytest.Lines(blob.Lines(bucket, "menu.txt"), blob.WriteLines(bucket, "out/menu.txt"))
	if err := job.Run(ctx, flow.CheckpointsIn(blob.Checkpoints(bucket, "state"), time.Hour)); err != nil {
		log.Fatal(err)
	}
	saved, err := inspect.List(ctx, blob.Checkpoints(bucket, "state"))
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range saved {
		fmt.Println(c.ID, c.Dataflow, c.Committed, c.Damage)
	}
	// Output: 1 Lines true <nil>
}
