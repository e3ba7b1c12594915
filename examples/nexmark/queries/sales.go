package queries

import "github.com/dfgen/dfgen/examples/nexmark/market"

// sale is a closed auction with its winning price.
type sale struct {
	market.Auction
	Price uint64
}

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

func (l *lastTen) add(s sale) Average {
	const size = uint64(len(l.prices))
	oldest := &l.prices[l.sold%size]
	l.total += s.Price - *oldest
	*oldest = s.Price
	l.sold++
	return Average{s.Seller, l.total / min(l.sold, size), s.Expires}
}
