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
	d := roll(2 * n)
	switch {
	case place == 0:
		name, home := d.below(uint64(len(names))), d.below(uint64(len(states)))
		return Event{Person: &Person{firstID + person, names[name], cities[home], states[home], at}}
	case place <= auctionsPerRound:
		prices := roll(2*n + 1)
		return Event{Auction: &Auction{
			ID:       firstID + auction,
			Seller:   d.person(person, 0),
			Category: FirstCategory + d.below(categories),
			Reserve:  prices.price() + prices.price(),
			At:       at,
			Expires:  at + 1 + Millis(d.below(longestMillis)),
		}}
	default:
		return Event{Bid: Bid{d.auction(auction), d.person(person, 1), d.price(), at}}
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

// person is the hot one three times in four. The offset keeps hot sellers and hot bidders apart.
func (d *dice) person(newest, offset uint64) uint64 {
	active := min(newest+1, activePeople)
	id := newest + 1 - active + d.below(active+lead)
	if hot := newest/hotEvery*hotEvery + offset; d.below(4) > 0 {
		id = hot
	}
	return firstID + id
}

// auction is the hot one half of the time.
func (d *dice) auction(newest uint64) uint64 {
	open := min(newest, openAuctions) + 1
	id := newest + 1 - open + d.below(open+lead)
	if hot := newest / hotEvery * hotEvery; d.below(2) > 0 {
		id = hot
	}
	return firstID + id
}

// price is from a dollar to a million, with each power of ten as likely as another.
func (d *dice) price() uint64 {
	least := decades[d.below(uint64(len(decades)))]
	return least + d.below(9*least)
}
