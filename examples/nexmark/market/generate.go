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

	hotPersonBits  = 2 // Three sellers or bidders in four are the hot one.
	hotAuctionBits = 1
)

var (
	names   = [...]string{"Ada", "Bruno", "Chen", "Dalia", "Emeka", "Freya", "Goran", "Hana"}
	cities  = [...]string{"Tucson", "Fresno", "Nampa", "Eugene", "Tacoma", "Casper"}
	states  = [...]string{"AZ", "CA", "ID", "OR", "WA", "WY"}
	decades = [...]uint64{1e2, 1e3, 1e4, 1e5, 1e6, 1e7}
)

// Nth gives event n.
func Nth(n uint64) (e Event) {
	e.Decode(n)
	return e
}

// Decode makes a zero event into event n, which depends on nothing but n.
func (e *Event) Decode(n uint64) {
	e.At = start + Millis(n/eventsPerMilli)
	person, place := n/round, n%round
	if place <= auctionsPerRound {
		e.open(n, person, place)
		return
	}
	e.Bid.At = e.At
	auctions := (person + 1) * auctionsPerRound
	d := roll(2 * n)
	usual, d := d.recent(auctions, openAuctions+1)
	e.Bid.Auction, d = d.favour(usual, hottest(auctions-1), hotAuctionBits)
	usual, d = d.recent(person+1, activePeople)
	e.Bid.Bidder, d = d.favour(usual, hottest(person)+1, hotPersonBits) // Not the hot seller.
	e.Bid.Price, _ = d.price()
}

// open makes the person or one of the auctions with which a round starts.
func (e *Event) open(n, person, place uint64) {
	at, d := e.At, roll(2*n)
	if place == 0 {
		name, d := d.below(uint64(len(names)))
		home, _ := d.below(uint64(len(states)))
		p := &e.Person
		e.Kind, p.ID, p.Name, p.City, p.State, p.At = Joining, firstID+person, names[name], cities[home], states[home], at
		return
	}
	usual, d := d.recent(person+1, activePeople)
	seller, d := d.favour(usual, hottest(person), hotPersonBits)
	category, d := d.below(categories)
	length, _ := d.below(longestMillis)
	opening, d := roll(2*n + 1).price()
	margin, _ := d.price()
	a := &e.Auction
	e.Kind, a.ID, a.Seller, a.Category = Opening, firstID+person*auctionsPerRound+place-1, seller, FirstCategory+category
	a.Reserve, a.At, a.Expires = opening+margin, at, at+1+Millis(length)
}

func hottest(newest uint64) uint64 { return newest / hotEvery * hotEvery }

// dice is a random fraction, whose digits are drawn in any base. Each draw also gives what is left.
type dice uint64

// roll is the splitmix64 finaliser, with its increment added first.
func roll(seed uint64) dice {
	d := dice(seed) + 0x9E3779B97F4A7C15
	d = (d ^ d>>30) * 0xBF58476D1CE4E5B9
	d = (d ^ d>>27) * 0x94D049BB133111EB
	return d ^ d>>31
}

func (d dice) below(n uint64) (uint64, dice) {
	digit, rest := bits.Mul64(uint64(d), n)
	return digit, dice(rest)
}

// recent picks one of the latest of count people or auctions, or one that is about to come.
func (d dice) recent(count, latest uint64) (uint64, dice) {
	latest = min(count, latest)
	pick, d := d.below(latest + lead)
	return count - latest + pick, d
}

// favour gives usual if so many bits are all zero, and otherwise hot.
func (d dice) favour(usual, hot uint64, width int) (uint64, dice) {
	if d>>(64-width) != 0 {
		usual = hot
	}
	return firstID + usual, d << width
}

// price is from a dollar to a million, with each power of ten as likely as another.
func (d dice) price() (uint64, dice) {
	decade, d := d.below(uint64(len(decades)))
	extra, d := d.below(9 * decades[decade])
	return decades[decade] + extra, d
}
