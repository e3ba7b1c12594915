// Package machines runs one dataflow as several real processes: under Spark, under
// Kubernetes and across network namespaces. Its tests need .ci/services, and root.
package machines

//go:generate go tool dfgen

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// The input comes in stages, so that a run cannot finish before a test has done with it.
const (
	splits      = 5
	stages      = 8
	stageLength = 1000 // in each split
)

// permit is the file that lets a stage begin.
func permit(dir string, stage int) string { return filepath.Join(dir, "stage-"+strconv.Itoa(stage)) }

// counter is a split that gives its share of the numbers, slowly enough to be caught in mid-stage.
type counter struct {
	split, given int
	rested       bool   `df:"-"`
	dir          string `df:"-"`
}

func counters(dir string) (all []*counter) {
	for split := range splits {
		all = append(all, &counter{split: split, dir: dir})
	}
	return all
}

func (c *counter) Next(control *flow.Control) int {
	const burst, rest = 25, 10 * time.Millisecond
	if c.given == stages*stageLength {
		control.Stop()
		return 0
	}
	if c.given%burst == 0 {
		_, err := os.Stat(permit(c.dir, c.given/stageLength))
		if _, hurry := os.Stat(permit(c.dir, stages)); hurry != nil && (err != nil || !c.rested) {
			c.rested = true
			control.Idle(rest)
			return 0
		}
	}
	c.given, c.rested = c.given+1, false
	return (c.given-1)*splits + c.split
}

// Edge leads from one node to another.
type Edge struct{ From, To uint32 }

// Visit is a node's distance from node 0.
type Visit struct{ Node, Hops uint32 }

// Reached is a visit in one epoch's graph.
type Reached struct {
	Epoch uint64
	Visit Visit
}

// Click is a view of a page.
type Click struct {
	At   time.Time
	Page string
}

// Views counts a page's clicks in one window.
type Views struct {
	Start  int64
	Page   string
	Clicks int64
}

func scatter(n int, below uint64) uint32 {
	x := uint64(n+1) * 0x9E3779B97F4A7C15
	return uint32((x ^ x>>29) * 0xBF58476D1CE4E5B9 >> 32 % below)
}

func edge(n int) Edge {
	const nodes = 200
	return Edge{uint32(n % nodes), scatter(n, nodes)}
}

func click(n int) Click {
	return Click{time.Unix(1_700_000_000+int64(n/10), 0), fmt.Sprint("/page/", scatter(n, 30))}
}
