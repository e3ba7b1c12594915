package random

import (
	"fmt"
	"strings"
	"time"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

func ticks(n int) string { return fmt.Sprint(n, "*kit.Tick") }

// interval has the times from start up to, but not including, end.
type interval struct{ start, end int }

// windowing is a call of window, and the windows that it makes of one key's rows, which come earliest first.
type windowing struct {
	call string
	of   func(group bag) []interval
}

func (b *builder) fixedWindows() windowing {
	size := b.between(1, 8)
	slide, option := size, ""
	if b.oneIn(2) {
		slide = b.between((size+5)/6, size)
		option = "slide: " + ticks(slide)
	}
	return windowing{call("window", ticks(size), option), func(group bag) (all []interval) {
		for start := 0; start <= group[len(group)-1].At[0]; start += slide {
			all = append(all, interval{start, start + size})
		}
		return all
	}}
}

func (b *builder) sessions() windowing {
	gap := b.between(1, 6)
	return windowing{call("window", "gap: "+ticks(gap)), func(group bag) (all []interval) {
		for _, r := range group {
			if len(all) == 0 || r.At[0] >= all[len(all)-1].end {
				all = append(all, interval{start: r.At[0]})
			}
			all[len(all)-1].end = r.At[0] + gap
		}
		return all
	}}
}

// each is the meaning of an operator that treats alone each window that has rows.
// They are given to it at the window's last instant.
func (w windowing) each(f func(interval, bag) bag) func(bag) bag {
	return perGroup(0, func(group bag) (out bag) {
		for _, window := range w.of(group) {
			rows := group.where(func(r row) bool { return window.start <= r.At[0] && r.At[0] < window.end })
			for i := range rows {
				rows[i].At[0] = window.end - 1
			}
			if len(rows) > 0 {
				out = append(out, f(window, rows)...)
			}
		}
		return out
	})
}

// copies gives each row once for each of its windows.
func (w windowing) copies(rows bag) bag {
	return w.each(func(_ interval, rows bag) bag { return rows })(rows)
}

// window adds a window and, before or after it, a key. The rows are left as they
// are: the operator that reads them gives the window its meaning.
func (b *builder) window(in *stream, w windowing, key function[int]) *stream {
	if b.oneIn(2) {
		return b.keyBy(b.unkeyedWindow(in, w), key)
	}
	return b.unkeyedWindow(b.keyBy(in, key), w)
}

func (b *builder) unkeyedWindow(in *stream, w windowing) *stream {
	out := b.pipe(in, w.call, unchanged)
	out.keyed = in.keyed
	return out.stream
}

func (b *builder) windowAggregated(in *stream) *stream { return b.aggregateOver(in, b.fixedWindows()) }

func (b *builder) sessionAggregated(in *stream) *stream { return b.aggregateOver(in, b.sessions()) }

func (b *builder) aggregateOver(in *stream, w windowing) *stream {
	a := b.anyAggregate()
	for a.refused != nil || strings.Contains(a.arguments, "now") || strings.Contains(w.call, "gap") && strings.Contains(a.arguments, "Folding") {
		a = b.anyAggregate()
	}
	key := b.keyAsInt()
	if in.keyed || !b.oneIn(3) {
		in = b.window(in, w, b.number())
	} else {
		in, key = b.unkeyedWindow(in, w), "0"
	}
	values := b.pipe(in, call(a.name, a.arguments), w.each(func(window interval, rows bag) bag {
		return bag{rowAt(rows[0].At, kit.Labelled(rows[0].key, a.value(rows), time.Unix(0, int64(window.start)), time.Unix(0, int64(window.end))))}
	}))
	return b.pipe(values.stream, fmt.Sprintf("map(kit.Labelled(%s, %s, it.Start, it.End))", key, fmt.Sprintf(a.code, "it.Value")), unchanged).stream
}

func (b *builder) windowDistinct(in *stream) *stream {
	w, key := b.fixedWindows(), b.number()
	return b.onlyKey(b.pipe(b.window(in, w, key), "distinct()", w.each(func(_ interval, rows bag) bag { return rows[:1] })).stream, key)
}

func (b *builder) windowTopped(in *stream) *stream {
	w, n, by, ties := b.fixedWindows(), b.between(1, 3), b.number(), pick(b, "", "ties: true")
	if in.keyed || b.oneIn(2) {
		in = b.window(in, w, b.number())
	} else {
		in = b.unkeyedWindow(in, w)
	}
	return b.pipe(in, call("top", fmt.Sprint(n), by.text, ties), w.each(func(_ interval, rows bag) bag {
		return best(n, by, ties != "")(rows)
	})).stream
}

func (b *builder) windowJoined(in *stream) *stream {
	w := b.fixedWindows()
	left, right := b.window(in, w, b.number()), b.window(b.anyStream(), w, b.number())
	return b.pairing("join", left, right, "", func(lefts, rights bag) bag { return pairs(w.copies(lefts), w.copies(rights), 1) }).packed()
}
