// Package market generates the events of NEXMark's online auction site.
//
// It follows the model and default settings of Apache Beam's edition of the
// benchmark, with two changes: fields that no query reads are left out, and a
// price is uniform within its power of ten, so that integers give it exactly.
package market

// Millis is an instant, in milliseconds since 1970 UTC.
type Millis int64

// Person is someone who has just registered.
type Person struct {
	ID                uint64
	Name, City, State string
	At                Millis
}

// Auction is an item on sale from At until just before Expires.
type Auction struct {
	ID, Seller, Category uint64
	Reserve              uint64 // The least price that wins, in cents.
	At, Expires          Millis
}

// Bid is an offer, in cents. Its auction may have closed, or be yet to open.
type Bid struct {
	Auction, Bidder, Price uint64
	At                     Millis
}

// Kind is what happens in an event.
type Kind uint8

// The kinds, which have a Bid, an Auction and a Person.
const (
	Bidding Kind = iota
	Opening
	Joining
)

// Event has the one part that its kind calls for, and zeros in the others.
type Event struct {
	Kind    Kind
	At      Millis
	Bid     Bid
	Auction Auction
	Person  Person
}
