package queries

import (
	"cmp"
	"slices"

	"github.com/dfgen/dfgen/examples/nexmark/market"
	"github.com/dfgen/dfgen/runtime/flow"
)

// sale is a closed auction with its winning price.
type sale struct {
	market.Auction
	Price uint64
}

func collect(sales *[]sale, s sale) { *sales = append(*sales, s) }

type mean struct{ total, count uint64 }

func (m *mean) add(s sale) { m.merge(mean{s.Price, 1}) }

func (m *mean) merge(other mean) {
	m.total += other.total
	m.count += other.count
}

func (m *mean) price() uint64 { return m.total / m.count }

// lastTen is a ring of a seller's latest prices.
type lastTen struct {
	prices      [10]uint64
	total, sold uint64
}

// add takes a seller's sales of one instant, in the order that they opened.
func (l *lastTen) add(closed flow.Keyed[uint64, []sale]) Average {
	slices.SortFunc(closed.Value, func(a, b sale) int { return cmp.Compare(a.ID, b.ID) })
	const size = uint64(len(l.prices))
	for _, s := range closed.Value {
		oldest := &l.prices[l.sold%size]
		l.total += s.Price - *oldest
		*oldest = s.Price
		l.sold++
	}
	return Average{closed.Key, l.total / min(l.sold, size), closed.Value[0].Expires}
}
