package market

import (
	"math/bits"
	"time"
)

const (
	// FirstCategory is the lowest of the auctions' categories.
	FirstCategory = 10
	// LongestAuction is twice the time that it takes for openAuctions to open.
	LongestAuction = longestMillis * time.Millisecond
)

const (
	start          Millis = 1_436_918_400_000 // 15 July 2015.
	eventsPerMilli        = 10
	longestMillis         = 2 * (openAuctions * round / auctionsPerRound / eventsPerMilli)

	round            = 50 // Each round of events is a person, then the auctions, then bids.
	auctionsPerRound = 3
	firstID          = 1000
	categories       = 5

	activePeople = 1000 // The newest people, who sell and bid.
	openAuctions = 100  // The newest auctions, which get bids.
	lead         = 10   // How many people or auctions can be named before they exist.
	hotEvery     = 100  // One in this many people or auctions is hot, until the next one is.

	hotPersonOdds  = 4 // Three sellers or bidders in four are the hot one.
	hotAuctionOdds = 2
)

var (
	names   = [...]string{"Ada", "Bruno", "Chen", "Dalia", "Emeka", "Freya", "Goran", "Hana"}
	cities  = [...]string{"Tucson", "Fresno", "Nampa", "Eugene", "Tacoma", "Casper"}
	states  = [...]string{"AZ", "CA", "ID", "OR", "WA", "WY"}
	decades = [...]uint64{1e2, 1e3, 1e4, 1e5, 1e6, 1e7}
)

// Nth gives event n, which depends on nothing but n.
func Nth(n uint64) Event {
	at := start + Millis(n/eventsPerMilli)
	person, place := n/round, n%round
	auction := person*auctionsPerRound + min(place, auctionsPerRound) - 1
	hotPerson := person / hotEvery * hotEvery
	d := roll(2 * n)
	switch {
	case place == 0:
		name, home := d.below(uint64(len(names))), d.below(uint64(len(states)))
		return Event{Person: &Person{firstID + person, names[name], cities[home], states[home], at}}
	case place <= auctionsPerRound:
		prices := roll(2*n + 1)
		return Event{Auction: &Auction{
			ID:       firstID + auction,
			Seller:   d.favour(d.recent(person+1, activePeople), hotPerson, hotPersonOdds),
			Category: FirstCategory + d.below(categories),
			Reserve:  prices.price() + prices.price(),
			At:       at,
			Expires:  at + 1 + Millis(d.below(longestMillis)),
		}}
	default:
		return Event{Bid: Bid{
			Auction: d.favour(d.recent(auction+1, openAuctions+1), auction/hotEvery*hotEvery, hotAuctionOdds),
			Bidder:  d.favour(d.recent(person+1, activePeople), hotPerson+1, hotPersonOdds), // Not the hot seller.
			Price:   d.price(),
			At:      at,
		}}
	}
}

// dice is a random fraction, whose digits are drawn in any base.
type dice uint64

// roll is the splitmix64 finaliser, with its increment added first.
func roll(seed uint64) dice {
	d := dice(seed) + 0x9E3779B97F4A7C15
	d = (d ^ d>>30) * 0xBF58476D1CE4E5B9
	d = (d ^ d>>27) * 0x94D049BB133111EB
	return d ^ d>>31
}

func (d *dice) below(n uint64) uint64 {
	digit, rest := bits.Mul64(uint64(*d), n)
	*d = dice(rest)
	return digit
}

// recent picks one of the latest of count people or auctions, or one that is about to come.
func (d *dice) recent(count, latest uint64) uint64 {
	latest = min(count, latest)
	return count - latest + d.below(latest+lead)
}

// favour gives usual one time in odds, and otherwise hot.
func (d *dice) favour(usual, hot, odds uint64) uint64 {
	if d.below(odds) > 0 {
		usual = hot
	}
	return firstID + usual
}

// price is from a dollar to a million, with each power of ten as likely as another.
func (d *dice) price() uint64 {
	least := decades[d.below(uint64(len(decades)))]
	return least + d.below(9*least)
}
