package planner

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
)

var windowKinds = []*kind{{
	name: "window", usage: "window(size)", doc: "Groups records by event time, for the operator that reads them. `window(gap: d)` makes sessions.",
	inputs: piped, args: 1, optionalArgs: true, outputs: plain, keepsKey: true, check: checkWindow,
	options: []option{
		{"slide: d", "Starts a window at each multiple of `d`, which cannot exceed `size`."},
		{"gap: d", "Makes sessions, in place of a size: one key's records that follow each other by less than `d`. A session starts " +
			"at its first record and ends `d` after its last."},
	},
	entry: entry{
		gives: "T",
		details: "A [window](time.md#windows) starts at each multiple of `size` since 1970 UTC. `window` goes before or after " +
			"`key`, and lasts through `key`, `filter` and an `inspect` without options. A window that nothing uses is an " +
			"error, and so is one with `over:`.",
		example: `
input([]int{1, 2, 11}, time: it, unit: time.Second, lateness: 0)
	| window(10 * time.Second) | count() | sink(fmt.Println(it.Start.Unix(), it.Value))`,
		prints: "0 2, 10 1",
	},
}}

// window is how a stream is grouped by event time.
type window struct {
	op       *operator
	value    *code.Var // the runtime's windows, or a session's gap
	slides   bool
	sessions bool
	used     bool
}

func checkWindow(p *planning, op *operator) bool {
	op.passThrough(op.outputs[0])
	w := &window{op: op, slides: op.options["slide"] != nil, sessions: op.options["gap"] != nil}
	switch earlier := op.inputs[0].from.window; {
	case w.sessions == (len(op.args) > 0) || w.sessions && w.slides:
		p.errorf(op.pos(), "window needs a size, perhaps with a slide, or else a gap alone").Note("write window(size), window(size, slide: d) or window(gap: d)")
		return false
	case earlier != nil:
		earlier.used = true
		p.errorf(op.pos(), "this stream is windowed already").Note("%s: its window is here", earlier.op.pos())
		return false
	case !p.needEventTime(op, op.pos(), "window"), w.sessions && !p.needInstantAlone(op, op.pos(), "a session"):
		return false
	case w.sessions:
		w.value = p.duration(op, op.options["gap"], "gap", 1)
	default:
		size := p.duration(op, op.args[0], "size", 1)
		slide := size
		if w.slides {
			slide = p.duration(op, op.options["slide"], "slide", 1)
		}
		if size != nil && slide != nil {
			w.value = variable("windows")
			op.setup = append(op.setup, bind(p.runtime.ops.call("NewWindows", p.fused.run, op.site(), size, slide), w.value))
		}
	}
	op.outputs[0].window = w
	op.lower = func(l *loop, _ *input, r record) steps { return l.emit(op.outputs[0], r) }
	return w.value != nil
}

// useWindow gives the window that an input is grouped by, or nil, and marks it as used.
func useWindow(in *input) *window {
	w := in.from.window
	if w != nil {
		w.used, in.op.needs = true, append(in.op.needs, w.op)
	}
	return w
}

// windowOf is useWindow for an operator that may have over:.
func (p *planning) windowOf(in *input) (*window, bool) {
	w := useWindow(in)
	if over := in.op.options["over"]; w != nil && over != nil {
		p.refuseOverWindow(over)
		return nil, false
	}
	return w, true
}

func (w *window) isSessions() bool { return w != nil && w.sessions }

func (p *planning) refuseOverWindow(over *dsl.Arg) {
	p.errorf(over.Pos, "over: keeps state across times, but a window says when it ends").Note("use one or the other")
}

// checkWindows finds windows that are lost before anything groups by them.
func (p *planning) checkWindows() {
	if len(*p.problems) > 0 || p.anyBroken() {
		return
	}
	for _, op := range p.operators {
		if op.kind.name == "window" && op.checked && !op.outputs[0].window.used {
			p.inside(op.within, func() {
				p.errorf(op.pos(), "nothing groups by this window").
					Note("a window is for the aggregate, distinct, top, sort, join or custom operator that reads it, and lasts only through key, filter and inspect")
			})
		}
	}
}

// spread gives the steps for a record at the last instant of each of its
// windows or, with panes, of its one pane. No window, or a session, leaves it as it is.
func (l *loop) spread(w *window, r record, panes bool, then func(record) steps) steps {
	if w == nil || w.sessions {
		return then(r)
	}
	moved := r
	moved.moment = &moment{at: variable("last"), summary: r.summary, perRecord: true}
	if w.slides && !panes {
		return steps{code.Range{Index: moved.at, Over: method(w.value, "Each", r.at), Body: then(moved)}}
	}
	pane := variable("pane")
	l.wiring = append(l.wiring, let(method(w.value, "NewPane"), pane))
	return append(steps{let(method(r.at, "WithEpoch", method(pane, "Last", method(r.at, "Epoch"))), moved.at)}, then(moved)...)
}

// shortlisted gives the steps that drop a record if its loop has already sent n
// better ones of its time or pane to a top. The best of a window are among the best of its panes.
func (l *loop) shortlisted(w *window, r record, n, by code.Expr, byType types.Type, then func(record) steps) steps {
	list, floor := variable("shortlist"), variable("floor")
	l.wiring = append(l.wiring, bind(l.runtime.ops.call("NewShortlist", n, l.comparer(byType)), list))
	if l.node.op.block != nil {
		l.before = append(l.before, do(list, "Forget"))
	}
	return l.spread(w, r, true, func(pane record) steps {
		epoch := method(pane.at, "Epoch")
		if w != nil && !w.slides {
			w = nil // the pane is the window
		}
		return steps{
			bind(method(list, "Floor", epoch), floor),
			when(binary(binary(floor, token.EQL, code.Nil), token.LOR, binary(call(l.comparer(byType), by, deref(floor)), token.GEQ, number(0))),
				append(steps{do(list, "Add", epoch, by)}, l.spread(w, pane, false, then)...)...),
		}
	})
}

// windowedFold has a fold that is being wired emit flow.Windowed records.
func (p *planning) windowedFold(n *node, w *window, f *folding, result types.Type) {
	if w.slides && f.merge != nil {
		_, clone := p.changeDetection(f)
		n.build = append(n.build, p.extend(n, "KeepSliding", p.runtime.ops.call("Slide", n.self, w.value, clone)))
	}
	p.readWith(n.op.outputs[0], n.outputs[0], field(n.self, "Out"), result, func(l *loop, r record) steps {
		out, start, end := n.op.outputs[0], variable("start"), variable("end")
		l.before = append(l.before, let(method(w.value, "Bounds", l.at), start, end))
		labelled := structOf(out.record, start, end, field(r.value, "Key"), field(r.value, "Value"))
		return p.assemble(labelled, "windowed", func(windowed code.Expr) steps { return l.emit(out, r.with(windowed)) })
	})
}

func (p *planning) lowerSessions(op *operator, w *window, f *folding) {
	op.place = placeStateful
	op.lower = f.sendEach
	op.wire = func(n *node) {
		p.buildKeyed(n, f.key, p.runtime.ops.name("NewSessions", f.key, f.value, f.total), w.value)
		if f.isPlain() {
			n.build = append(n.build, assign(f.adder(), field(n.self, "Add")))
		} else {
			total, value := typed("total", types.NewPointer(f.total)), typed("value", f.value)
			known, stored := typed("known", types.NewPointer(f.total)), typed("stored", boolType)
			attempt := p.attemptFold(op, f, nil, known, value, func(next code.Expr) steps {
				return steps{assign(next, deref(total)), assign(code.True, stored)}
			})
			body := slices.Concat(steps{code.Declare{Var: stored}}, attempt, steps{code.Return{Value: stored}})
			n.build = append(n.build, do(n.self, "Attempt", lambda(vars(op.foldTime, known, value, total), boolType, body...)))
		}
		p.readTimed(op.outputs[0], field(n.self, "Out"))
		p.readFoldFailures(op, f)
	}
}
