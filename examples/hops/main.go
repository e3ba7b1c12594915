// Hops prints each node that a root leads to in a directed graph, and the fewest
// edges on the way. Package edgelist describes the file.
//
//	go tool dfgen run ./examples/hops examples/hops/sample.txt 1
package main

//go:generate go tool dfgen

import (
	"context"
	"fmt"
	"log"
	"os"
	"strconv"

	"github.com/dfgen/dfgen/monitor/bar"
)

// Visit is a node and the number of edges that led to it.
type Visit struct {
	Node uint64
	Hops int
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: hops FILE ROOT")
	}
	root, err := strconv.ParseUint(os.Args[2], 10, 64)
	if err != nil {
		log.Fatalf("the root must be a node number, not %q", os.Args[2])
	}
	show := func(v Visit) { fmt.Printf("%d\t%d\n", v.Node, v.Hops) }
	if err := Hops(os.Args[1], root, show).Run(context.Background(), bar.Show()); err != nil {
		log.Fatal(err)
	}
}
