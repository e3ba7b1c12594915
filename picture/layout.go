package picture

import (
	"fmt"
	"slices"
)

// The layout is Sugiyama's: ranks from top to bottom, an order in each that keeps
// crossings few, and then coordinates. Each group is laid out by itself, and is
// then one box to its parent, so nothing can stray into a frame.

// MaxBends is how many times in all a graph's edges may pass a rank, for [Graph.SVG].
const MaxBends = 200_000

// box takes up room in a rank: a chain, a group, or an edge that passes.
type box struct {
	left, right, height float64 // it reaches so far from x, and down from its rank's top
	isItem              bool    // a chain or a group
	inner               *level  // if it is a group
	rank, position      int
	x                   float64
	ups, downs          []*link
}

// link joins boxes in neighbouring ranks.
type link struct {
	upper, lower end
	weight       float64 // how hard it pulls to be upright
}

// end is where a link or a wire meets a box.
type end struct {
	*box
	offset *float64 // from the box's x
}

func at(b *box) end { return end{b, new(float64)} }

func (e end) place() float64 { return e.x + *e.offset }

// wire is the part of an edge that is directly in one group.
type wire struct {
	level    *level
	from, to end
	captions []caption
	isBack   bool // it closes a cycle, so it runs up beside its ends
	bends    []*box
	labelled *box // the bend that has room for the captions
	// A wire from or to the frame passes on its offset there to the group's parent.
	onFrame, outside end
}

// level is the inside of a group.
type level struct {
	box    *box // in its parent
	parent *level
	depth  int
	items  []*box
	wires  []*wire
	ranks  [][]*box
	bands  []band // one for each rank
	origin point
}

type band struct{ top, bottom float64 }

type point struct{ x, y float64 }

// layout says where each part of a graph is. Its slices match the graph's.
type layout struct {
	levels []*level
	chains []*box
	edges  [][]*wire // from source to target
}

func (g *Graph) layOut() (*layout, error) {
	l := new(layout)
	for i, group := range g.Groups {
		inner := &level{box: &box{isItem: true, right: group.title().width() + 3*framePadding}}
		if inner.box.inner = inner; i > 0 {
			inner.parent = l.levels[group.Parent]
			inner.depth = inner.parent.depth + 1
		}
		l.levels = append(l.levels, inner)
	}
	listed := map[*level]bool{}
	for _, chain := range g.Chains {
		width, height := chain.size()
		item := &box{isItem: true, left: width / 2, right: width / 2, height: height}
		l.chains = append(l.chains, item)
		// A group takes the place of its first chain.
		for in := l.levels[chain.Group]; in != nil; in, item = in.parent, in.box {
			if in.items = append(in.items, item); listed[in] {
				break
			}
			listed[in] = true
		}
	}
	for _, edge := range g.Edges {
		l.edges = append(l.edges, l.split(g, edge))
	}
	bends := 0
	for _, in := range slices.Backward(l.levels) {
		if bends += in.assignRanks(); bends > MaxBends {
			return nil, fmt.Errorf("this graph is too tangled to lay out: its edges pass a rank more than %d times", MaxBends)
		}
		in.fillRanks()
		in.order()
		in.place()
	}
	for _, in := range l.levels {
		if in.parent != nil {
			in.origin = in.parent.corner(in.box)
		}
	}
	return l, nil
}

// split cuts an edge at each frame that it crosses.
func (l *layout) split(g *Graph, edge Edge) []*wire {
	var leaving, entering []*wire
	from, to := at(l.chains[edge.From]), at(l.chains[edge.To])
	source, target := l.levels[g.Chains[edge.From].Group], l.levels[g.Chains[edge.To].Group]
	for source != target {
		frame := at(new(box))
		if source.depth >= target.depth {
			w := &wire{level: source, from: from, to: frame, onFrame: frame, outside: at(source.box)}
			leaving, from, source = append(leaving, w), w.outside, source.parent
		} else {
			w := &wire{level: target, from: frame, to: to, onFrame: frame, outside: at(target.box)}
			entering, to, target = append(entering, w), w.outside, target.parent
		}
	}
	slices.Reverse(entering)
	wires := slices.Concat(leaving, []*wire{{level: source, from: from, to: to, captions: edge.captions()}}, entering)
	for _, w := range wires {
		w.level.wires = append(w.level.wires, w)
	}
	return wires
}

// corner gives the top left of one of the level's boxes, in the whole picture.
func (l *level) corner(b *box) point {
	return point{l.origin.x + b.x - b.left, l.origin.y + l.bands[b.rank].top}
}

// waypoint is a place that an edge passes upright.
type waypoint struct {
	point
	heading float64 // 1 for down, -1 for up
}

func (w *wire) route() []waypoint {
	l := w.level
	pass := func(x, y, heading float64) waypoint { return waypoint{point{l.origin.x + x, l.origin.y + y}, heading} }
	start := l.bands[w.from.rank]
	route := []waypoint{pass(w.from.place(), start.top+w.from.height, 1), pass(w.from.place(), start.bottom, 1)}
	for _, bend := range w.bends {
		switch through := l.bands[bend.rank]; {
		case through.top == through.bottom: // nothing is in the way
		case w.isBack:
			route = append(route, pass(bend.x, through.bottom, -1), pass(bend.x, through.top, -1))
		default:
			route = append(route, pass(bend.x, through.top, 1), pass(bend.x, through.bottom, 1))
		}
	}
	finish := l.bands[w.to.rank].top
	if w.to.isItem {
		finish -= arrowLength
	}
	return append(route, pass(w.to.place(), finish, 1))
}

// labelCorner gives the top left of a wire's captions.
func (w *wire) labelCorner() point {
	corner, room := w.level.corner(w.labelled), w.level.bands[w.labelled.rank]
	return point{corner.x + labelOffset, corner.y + (room.bottom-room.top-w.labelled.height)/2}
}
