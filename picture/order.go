package picture

import (
	"cmp"
	"iter"
	"slices"
)

const sweeps = 12

// sweep gives the ranks from the top or from the bottom.
func (l *level) sweep(down bool) iter.Seq2[int, []*box] {
	if down {
		return slices.All(l.ranks)
	}
	return slices.Backward(l.ranks)
}

// behind gives a box's links to the rank that a sweep has just left.
func (b *box) behind(down bool) []*link {
	if down {
		return b.ups
	}
	return b.downs
}

// ends gives the end of a link that a sweep has left, and the one that it comes to.
func (l *link) ends(down bool) (far, near end) {
	if down {
		return l.upper, l.lower
	}
	return l.lower, l.upper
}

// turn orders the ends in a rank. Only a group's have their offsets yet.
func (e end) turn() float64 {
	if e.inner == nil {
		return float64(e.position)
	}
	return float64(e.position) + *e.offset/(e.left+e.right)
}

// order sorts each rank by the mean position of its neighbours, over and over, and keeps the best result.
func (l *level) order() {
	var best [][]*box
	fewest := 0
	for i := range sweeps {
		down := i%2 == 0
		for _, rank := range l.sweep(down) {
			sortRank(rank, down)
		}
		if n := l.crossings(); best == nil || n < fewest {
			best, fewest = nil, n
			for _, rank := range l.ranks {
				best = append(best, slices.Clone(rank))
			}
		}
	}
	l.ranks = best
	for _, rank := range l.ranks {
		renumber(rank)
	}
}

// sortRank leaves a box where it is if it has no neighbour to go by.
func sortRank(rank []*box, down bool) {
	var linked []*box
	means := make([]float64, len(rank))
	for i, b := range rank {
		links := b.behind(down)
		for _, link := range links {
			far, _ := link.ends(down)
			means[i] += far.turn() / float64(len(links))
		}
		if len(links) > 0 {
			linked = append(linked, b)
		}
	}
	slices.SortStableFunc(linked, func(a, b *box) int { return cmp.Compare(means[a.position], means[b.position]) })
	for i, b := range rank {
		if len(b.behind(down)) > 0 {
			rank[i], linked = linked[0], linked[1:]
		}
	}
	renumber(rank)
}

func renumber(rank []*box) {
	for i, b := range rank {
		b.position = i
	}
}

func (l *level) crossings() (count int) {
	for _, rank := range l.ranks {
		var links []*link
		for _, b := range rank {
			links = append(links, b.downs...)
		}
		slices.SortFunc(links, func(a, b *link) int {
			return cmp.Or(cmp.Compare(a.upper.turn(), b.upper.turn()), cmp.Compare(a.lower.turn(), b.lower.turn()))
		})
		var landed []float64
		for _, link := range links {
			// After those that are equal: links that share an end do not cross.
			i, _ := slices.BinarySearchFunc(landed, link.lower.turn(), func(a, b float64) int { return cmp.Or(cmp.Compare(a, b), -1) })
			count, landed = count+len(landed)-i, slices.Insert(landed, i, link.lower.turn())
		}
	}
	return count
}
