// Package p is the Go that the test programs refer to.
package p

import (
	"context"
	"io"
	"iter"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

type Order struct {
	ID       int
	Customer string
	Items    []string
	Price    float64
}

func (o Order) Total() float64 { return o.Price }

type Edge struct{ From, To int }

type Pair[T any] struct{ A, B T }

func Twice[T any](x T) Pair[T] { return Pair[T]{x, x} }

var (
	words  []string
	ints   []int
	orders []Order
	edges  []Edge
	stock  map[string]int
	out    io.Writer
	seq    iter.Seq[int]
	feed   *flow.Feed[int]
	probe  *flow.Probe
	queue  chan int
)

func show[T any](T)                                {}
func double(n int) int                             { return 2 * n }
func add(a, b int) int                             { return a + b }
func parse(string) (int, error)                    { return 0, nil }
func split(string) (string, string)                { return "", "" }
func fetch(context.Context, int) ([]string, error) { return nil, nil }
func collect(all *[]int, n int)                    { *all = append(*all, n) }
func zero[T any](*flow.Control) (record T)         { return record }
func numbers(*flow.Control) int                    { return 0 }

type Counter struct{ n int }

func (c *Counter) Next(*flow.Control) int { return c.n }

type Store struct{}

func (*Store) Write(context.Context, flow.Time, []int) error { return nil }

type Gate struct{ Limit int }

func (*Gate) Data(*flow.Op, int, *flow.Out[int], *flow.Out[string]) {}
func (*Gate) Diag(*flow.Op, string, *flow.Out[string])              {}
func (*Gate) Notify(*flow.Op, *flow.Out[int])                       {}

type Step struct{}

func (Step) In(*flow.Op, int, *flow.Out[int]) {}

type (
	Name   string
	Flag   bool
	Ints   []int
	Digest [4]byte
	Walk   func(yield func(int) bool)
	Both   = Pair[Name]
	Mixed  struct {
		Name
		_     int
		on    Flag
		sum   Digest
		grid  [2][2]float32
		wave  complex64
		when  [2]time.Time
		owner *Order
		extra any
		long  [100]Name
	}
)

type Batcher struct{ Step }

func (Batcher) Many(*flow.Op, Ints) error { return nil }
func (Batcher) Any(*flow.Op, any)         {}

type SlowStore struct{ Store }

func (*SlowStore) Close(context.Context) error { return nil }

type Refusal struct{}

func (*Refusal) Error() string { return "refused" }

func refuse(int) *Refusal { return nil }

type Click struct {
	User string
	At   time.Time
}

var clicks []Click

func running(total *int, n int) int { return *total + n }
