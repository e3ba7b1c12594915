// Package queries holds NEXMark's queries 0 to 8, with the parameters of Apache Beam's edition.
package queries

//go:generate go tool dfgen

import (
	"time"

	"github.com/dfgen/dfgen/examples/nexmark/market"
)

// memory is how long Q3 and Q6 remember a person. The market's people are active for far less.
const memory = 10 * time.Minute

// Offer is a result of [Q2].
type Offer struct{ Auction, Price uint64 }

// Suggestion is a result of [Q3].
type Suggestion struct {
	Name, City, State string
	Auction           uint64
}

// Average is a price, rounded down: of a category in [Q4], and of a seller in [Q6].
type Average struct {
	Of, Price uint64
	At        market.Millis
}

// HotItem is a result of [Q5].
type HotItem struct {
	Auction uint64
	Bids    int64
	End     market.Millis
}

// NewSeller is a result of [Q8].
type NewSeller struct {
	Person  uint64
	Name    string
	Reserve uint64
}

func millis(t time.Time) market.Millis { return market.Millis(t.UnixMilli()) }

func inEuros(bid market.Bid) market.Bid {
	bid.Price = bid.Price * 89 / 100
	return bid
}
