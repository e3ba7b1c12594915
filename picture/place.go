package picture

import (
	"cmp"
	"math"
	"slices"
)

const (
	itemSpacing = 28
	bendSpacing = 16
	portSpacing = 36
	leastGap    = 14
	mostGap     = 44
	// gapSlope makes room for an edge that goes far sideways.
	gapSlope = 0.1
)

// place gives the boxes their coordinates, and the group its size.
func (l *level) place() {
	for _, item := range l.items {
		if item.inner == nil {
			spreadPorts(item, true)
			spreadPorts(item, false)
		}
	}
	for i := range 2*sweeps + 1 {
		for _, rank := range l.sweep(i%2 == 0) {
			align(rank, i%2 == 0)
		}
	}
	l.fitWidth()
	l.stack()
	for _, w := range l.wires {
		if w.onFrame.box != nil {
			*w.outside.offset = w.onFrame.x - l.box.left
		}
	}
}

// spreadPorts sets the links along one side of a chain, in the order of their other ends.
func spreadPorts(b *box, down bool) {
	links := b.behind(down)
	slices.SortStableFunc(links, func(x, y *link) int {
		farX, _ := x.ends(down)
		farY, _ := y.ends(down)
		return cmp.Compare(farX.turn(), farY.turn())
	})
	spacing := min(portSpacing, (b.left+b.right)/float64(len(links)+1))
	for i, link := range links {
		_, near := link.ends(down)
		*near.offset = (float64(i) - float64(len(links)-1)/2) * spacing
	}
}

// align moves each box as near to its neighbours as the rank's order allows. Boxes
// that would overlap are pooled, and move as one to the mean of their wishes.
func align(rank []*box, down bool) {
	type pool struct {
		first       int
		sum, weight float64
	}
	var pools []pool
	packed := make([]float64, len(rank))
	for i, b := range rank {
		if i > 0 {
			packed[i] = packed[i-1] + rank[i-1].right + spacing(rank[i-1], b) + b.left
		}
		const inertia = 1e-4
		p := pool{i, (b.x - packed[i]) * inertia, inertia}
		for _, link := range b.behind(down) {
			far, near := link.ends(down)
			p.sum, p.weight = p.sum+(far.place()-*near.offset-packed[i])*link.weight, p.weight+link.weight
		}
		for n := len(pools) - 1; n >= 0 && pools[n].sum/pools[n].weight > p.sum/p.weight; n-- {
			p, pools = pool{pools[n].first, pools[n].sum + p.sum, pools[n].weight + p.weight}, pools[:n]
		}
		pools = append(pools, p)
	}
	end := len(rank)
	for _, p := range slices.Backward(pools) {
		for i := p.first; i < end; i++ {
			rank[i].x = p.sum/p.weight + packed[i]
		}
		end = p.first
	}
}

func spacing(a, b *box) float64 {
	if a.isItem || b.isItem {
		return itemSpacing
	}
	return bendSpacing
}

// fitWidth centres the boxes in their frame, which is as wide as its title at least.
func (l *level) fitWidth() {
	boxes := slices.Concat(l.ranks...)
	slices.SortFunc(boxes, func(a, b *box) int { return cmp.Compare(a.x-a.left, b.x-b.left) })
	right, shift := -float64(itemSpacing), math.Inf(-1)
	for _, b := range boxes {
		// Parts that nothing joins drift apart, so close each empty strip.
		shift = max(shift, b.x-b.left-right-itemSpacing)
		b.x -= shift
		right = max(right, b.x+b.right)
	}
	width := max(l.box.right, right+2*framePadding)
	for _, b := range boxes {
		b.x += (width - right) / 2
	}
	l.box.left, l.box.right = width/2, width/2
}

// stack gives each rank a band, and leaves gaps for the links between them.
func (l *level) stack() {
	y := 0.0
	for i, rank := range l.ranks {
		gap, height := 0.0, 0.0
		if i > 0 {
			gap = leastGap + float64(i%2)*arrowLength
		}
		least := gap
		for _, b := range rank {
			height = max(height, b.height)
			for _, link := range b.ups {
				gap = max(gap, least+min(mostGap, gapSlope*math.Abs(link.upper.place()-link.lower.place())))
				if link.weight == turnWeight {
					gap = max(gap, least+turnDepth/2)
				}
			}
		}
		l.bands = append(l.bands, band{y + gap, y + gap + height})
		y += gap + height
	}
	l.box.height = y
}
