package picture

import "slices"

// Chains and groups have odd ranks. The even ones are for labels, and the first
// and last for where edges cross the frame.

// assignRanks gives the number of bends that the wires will need.
func (l *level) assignRanks() (bends int) {
	leaving, entered := map[*box][]*wire{}, map[*box]bool{}
	for _, w := range l.wires {
		if w.onFrame.box == nil {
			leaving[w.from.box] = append(leaving[w.from.box], w)
		}
	}
	sorted, last := sortItems(l.items, leaving), 1
	for _, item := range sorted {
		item.rank = max(item.rank, 1)
		last = max(last, item.rank)
		for _, w := range leaving[item] {
			if !w.isBack {
				w.to.rank, entered[w.to.box] = max(w.to.rank, item.rank+2), true
			}
		}
	}
	// A source sinks to just above its first reader.
	for _, item := range sorted {
		if !entered[item] && len(leaving[item]) > 0 {
			first := slices.MinFunc(leaving[item], func(a, b *wire) int { return a.to.rank - b.to.rank })
			item.rank = max(item.rank, first.to.rank-2)
		}
	}
	l.ranks = make([][]*box, last+2)
	for _, w := range l.wires {
		if w.onFrame.box == w.to.box {
			w.to.rank = last + 1
		}
		bends += max(w.to.rank-w.from.rank, w.from.rank-w.to.rank)
	}
	return bends
}

// sortItems puts each item before its readers, but for the wires that it marks as closing a cycle.
func sortItems(items []*box, leaving map[*box][]*wire) []*box {
	var finished []*box
	isOpen := map[*box]bool{}
	var visit func(*box)
	visit = func(item *box) {
		if _, seen := isOpen[item]; seen {
			return
		}
		isOpen[item] = true
		for _, w := range leaving[item] {
			w.isBack = isOpen[w.to.box]
			visit(w.to.box)
		}
		isOpen[item], finished = false, append(finished, item)
	}
	for _, item := range items {
		visit(item)
	}
	slices.Reverse(finished)
	return finished
}

// Weights of links. A long edge should be straight, and a turn should pull nothing aside.
const (
	turnWeight = 0.01
	endWeight  = 1
	bendWeight = 8
)

// fillRanks gives each wire a box in every rank that it passes.
func (l *level) fillRanks() {
	for _, item := range l.items {
		l.add(item, item.rank)
	}
	for _, w := range l.wires {
		if w.onFrame.box != nil {
			l.add(w.onFrame.box, w.onFrame.rank)
		}
		if w.isBack {
			l.addBackward(w)
		} else {
			l.addForward(w)
		}
		if len(w.captions) > 0 {
			w.labelled = w.bends[0]
			width, height := measure(w.captions)
			w.labelled.right, w.labelled.height = labelOffset+width, height
		}
	}
}

func (l *level) add(b *box, rank int) end {
	b.rank, b.position = rank, len(l.ranks[rank])
	l.ranks[rank] = append(l.ranks[rank], b)
	return at(b)
}

func (l *level) addForward(w *wire) {
	upper := w.from
	for rank := w.from.rank + 1; rank < w.to.rank; rank++ {
		bend := l.add(new(box), rank)
		join(upper, bend, false)
		upper, w.bends = bend, append(w.bends, bend.box)
	}
	join(upper, w.to, false)
}

// addBackward turns a wire below its source and again above its target.
func (l *level) addBackward(w *wire) {
	lower := l.add(new(box), w.from.rank+1)
	join(w.from, lower, true)
	for rank := w.from.rank; rank >= w.to.rank; rank-- {
		bend := l.add(new(box), rank)
		join(bend, lower, rank == w.from.rank)
		lower, w.bends = bend, append(w.bends, bend.box)
	}
	turn := l.add(new(box), w.to.rank-1)
	join(turn, w.to, true)
	join(turn, lower, true)
}

func join(upper, lower end, turns bool) {
	l := &link{upper, lower, bendWeight}
	if turns {
		l.weight = turnWeight
	} else if upper.isItem || lower.isItem {
		l.weight = endWeight
	}
	upper.downs, lower.ups = append(upper.downs, l), append(lower.ups, l)
}
