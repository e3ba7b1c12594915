package market_test

import (
	"math"
	"testing"

	"github.com/dfgen/dfgen/examples/nexmark/market"
)

func TestEventsFollowThePublishedModel(t *testing.T) {
	const events = 1_000_000
	var people, auctions, bids, hotSellers, hotBidders, hotAuctions, underAThousand, openMillis float64
	count := func(n *float64, is bool) {
		if is {
			*n++
		}
	}
	for n := range uint64(events) {
		switch event := market.Nth(n); event.Kind {
		case market.Joining:
			people++
		case market.Opening:
			auctions++
			openMillis += float64(event.Auction.Expires - event.Auction.At)
			count(&hotSellers, event.Auction.Seller%100 == 0)
		case market.Bidding:
			bids++
			count(&hotBidders, event.Bid.Bidder%100 == 1)
			count(&hotAuctions, event.Bid.Auction%100 == 0)
			count(&underAThousand, event.Bid.Price < 1000_00)
		}
	}
	first, last := market.Nth(0), market.Nth(events)
	for name, figure := range map[string]struct{ got, want float64 }{
		"people in 50 events":         {people / events * 50, 1},
		"auctions in 50 events":       {auctions / events * 50, 3},
		"events a second":             {events / float64(last.At-first.At) * 1000, 10_000},
		"auctions open at once":       {openMillis / 100_000, 100},
		"share of hot sellers":        {hotSellers / auctions, 0.75},
		"share of hot bidders":        {hotBidders / bids, 0.75},
		"share of hot auctions":       {hotAuctions / bids, 0.5},
		"share of prices under $1000": {underAThousand / bids, 0.5},
	} {
		if math.Abs(figure.got/figure.want-1) > 0.02 {
			t.Errorf("%s: got %g, want about %g", name, figure.got, figure.want)
		}
	}
}
