// Package graphtest makes the input of the graph examples' tests.
package graphtest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/dfgen/dfgen/examples/edgelist"
)

// Each runs a subtest for each of several random graphs and worker counts. It
// passes the graph's edges and the path of a file that lists them.
func Each(t *testing.T, test func(t *testing.T, edges []edgelist.Edge, path string, workers int)) {
	t.Helper()
	const nodes = 1000
	random := rand.New(rand.NewPCG(1, 2))
	// From nothing, through scattered trees and long paths, to a dense graph.
	for _, size := range []int{0, nodes / 2, 3 * nodes / 2, 8 * nodes} {
		edges, text := make([]edgelist.Edge, size), []byte("# A random graph.\n\n")
		for i := range edges {
			edges[i] = edgelist.Edge{From: random.Uint64N(nodes), To: random.Uint64N(nodes)}
			text = fmt.Appendf(text, "%d%c%d\n", edges[i].From, " \t,"[i%3], edges[i].To)
		}
		path := File(t, string(text))
		for _, workers := range []int{1, 2, 5} {
			t.Run(fmt.Sprintf("edges=%d/workers=%d", size, workers), func(t *testing.T) { test(t, edges, path, workers) })
		}
	}
}

// File gives the path of a temporary file that holds text.
func File(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "edges.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
