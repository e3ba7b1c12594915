// Components prints each node of an undirected graph, and the least node of its
// connected component. Package edgelist describes the file.
//
//	go tool dfgen run ./examples/components examples/components/sample.txt
package main

//go:generate go tool dfgen

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/dfgen/dfgen/monitor/bar"
)

// Offer tells a node of another that it is connected to.
type Offer struct{ Node, Label uint64 }

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: components FILE")
	}
	show := func(node, least uint64) { fmt.Printf("%d\t%d\n", node, least) }
	if err := Components(os.Args[1], show).Run(context.Background(), bar.Show()); err != nil {
		log.Fatal(err)
	}
}
