package codec_test

import (
	"container/list"
	"container/ring"
	"fmt"
	"reflect"
	"runtime/debug"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/internal/property"
)

// graph has every way in which one part of a value can lead into another.
type graph struct {
	Own    vertex
	Roots  []*vertex
	Window []vertex
}

type vertex struct {
	N     int
	Cells [3]int
	Next  *vertex
	Cell  *int
	View  []int
	Row   *[3]int
	Peers []vertex
	Table map[int]*vertex
}

func drawGraph(t *rapid.T) *graph {
	g, pool := new(graph), make([]vertex, 4)
	all := []*vertex{&g.Own, new(vertex), new(vertex), &pool[0], &pool[1], &pool[2], &pool[3]}
	tables := []map[int]*vertex{nil, {}, {}}
	some := func() *vertex { return rapid.SampledFrom(all).Draw(t, "vertex") }
	upTo := func(least, most int) int { return rapid.IntRange(least, most).Draw(t, "n") }
	window := func() []vertex { from := upTo(0, 4); return pool[from:upTo(from, 4)] }
	for range upTo(0, 20) {
		switch v := some(); upTo(0, 9) {
		case 0:
			v.Next = some()
		case 1:
			v.Cell = &some().N
		case 2:
			v.Cell = &some().Cells[upTo(0, 2)]
		case 3:
			from := upTo(0, 3)
			v.View = some().Cells[from:upTo(from, 3)]
		case 4:
			v.Row = &some().Cells
		case 5:
			v.Peers = window()
		case 6:
			v.Table = tables[upTo(0, 2)]
		case 7:
			tables[upTo(1, 2)][upTo(0, 1)] = v
		case 8:
			g.Roots = append(g.Roots, v)
		case 9:
			g.Window = window()
		}
	}
	for i, v := range all {
		v.N, v.Cells = 4*i, [3]int{4*i + 1, 4*i + 2, 4*i + 3}
	}
	return g
}

// outline lists all that can be reached, with each address as the order in which it was met.
type outline struct {
	met  map[any]int
	text []byte
}

func outlineOf(g *graph) *outline {
	o := &outline{met: map[any]int{}}
	o.add(reflect.ValueOf(g).Elem())
	return o
}

func (o *outline) first(address any) bool {
	n, ok := o.met[address]
	if !ok {
		n = len(o.met)
		o.met[address] = n
	}
	o.text = fmt.Appendf(o.text, "@%d ", n)
	return !ok
}

func (o *outline) add(v reflect.Value) {
	if v.CanAddr() && !o.first(v.Addr().Interface()) {
		return
	}
	switch v.Kind() {
	case reflect.Int:
		o.text = fmt.Appendf(o.text, "%d ", v.Int())
	case reflect.Struct:
		for _, f := range v.Fields() {
			o.add(f)
		}
	case reflect.Array, reflect.Slice:
		o.text = fmt.Appendf(o.text, "len %d %t ", v.Len(), v.IsZero())
		for _, element := range v.Seq2() {
			o.add(element)
		}
	case reflect.Pointer:
		o.add(v.Elem())
	case reflect.Map:
		if !v.IsNil() && o.first(v.UnsafePointer()) {
			o.add(v.MapIndex(reflect.ValueOf(0)))
			o.add(v.MapIndex(reflect.ValueOf(1)))
		}
	default:
		o.text = append(o.text, "nil "...)
	}
}

func TestSharingSurvives(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		for range 10 {
			src, other := drawGraph(t), drawGraph(t)
			want, otherWas := outlineOf(src), outlineOf(&graph{Window: other.Window})
			decoded, copied := &graph{Window: other.Window}, &graph{Window: other.Window}
			if err := convert(src, decoded); err != nil {
				t.Fatal(err)
			}
			if err := must(codec.For[graph]()).Copy(copied, src); err != nil {
				t.Fatal(err)
			}
			for _, got := range []*outline{outlineOf(decoded), outlineOf(copied)} {
				if string(got.text) != string(want.text) {
					t.Fatalf("got  %s\nwant %s", got.text, want.text)
				}
				for address := range got.met {
					_, inSource := want.met[address]
					if _, inOld := otherWas.met[address]; inSource || inOld {
						t.Fatalf("a %T is shared with the source, or with what the destination held", address)
					}
				}
			}
		}
	})
}

type queue struct {
	pending list.List
	newest  *list.Element
	done    *list.List
}

func TestListsComeBack(t *testing.T) {
	src, when := &queue{done: list.New()}, time.Unix(5, 0)
	src.pending.PushBack("a")
	src.newest = src.pending.PushBack(2)
	src.pending.PushBack(when)
	src.pending.PushBack(nil)
	bothWays(t, src, zero, func(t *testing.T, got *queue) {
		got.pending.MoveToFront(got.newest) // which does nothing to another list's element
		got.done.PushBack(1)
		var values []any
		for e := got.pending.Front(); e != nil; e = e.Next() {
			values = append(values, e.Value)
		}
		if !reflect.DeepEqual(values, []any{2, "a", when, nil}) || got.done.Front().Next() != nil || src.done.Len() != 0 {
			t.Errorf("got %v", values)
		}
	})
	src.done.PushBack(&queue{})
	wantError(t, convert(src, new(queue)), "list.List holds a *codec_test.queue")
	wantError(t, must(codec.For[queue]()).Copy(new(queue), src), "list.List holds a *codec_test.queue")
	_, err := codec.For[ring.Ring]()
	wantError(t, err, "Ring.Value is an interface")
}

func TestALongListNeedsNoStack(t *testing.T) {
	type link struct{ next *link }
	const length = 100_000
	head := new(link)
	for range length {
		head = &link{head}
	}
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10))
	bothWays(t, head, zero, func(t *testing.T, got *link) {
		n := 0
		for ; got.next != nil; got = got.next {
			n++
		}
		if n != length {
			t.Errorf("got %d links", n)
		}
	})
}

func TestValuesThatHoldThemselves(t *testing.T) {
	slice := make(nested, 1)
	slice[0] = slice
	bothWays(t, &slice, zero, func(t *testing.T, got *nested) {
		if s := *got; &s[0][0] != &s[0] || &s[0] == &slice[0] {
			t.Error("the slice does not hold itself")
		}
	})
	type table map[string]table
	m := table{}
	m["self"] = m
	bothWays(t, &m, zero, func(t *testing.T, got *table) {
		if (*got)["self"]["new"] = nil; len(*got) != 2 || len(m) != 1 {
			t.Error("the map does not hold itself")
		}
	})
}

func TestPointersToAnExemptFieldShareACopy(t *testing.T) {
	type holder struct {
		hidden int `df:"-"`
		a, b   *int
	}
	src := &holder{hidden: 7}
	src.a, src.b = &src.hidden, &src.hidden
	bothWays(t, src, zero, func(t *testing.T, got *holder) {
		if got.hidden != 0 || *got.a != 7 || got.a != got.b {
			t.Errorf("got %+v", got)
		}
	})
}
