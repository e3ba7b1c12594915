package queries_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/examples/nexmark/market"
	"github.com/dfgen/dfgen/examples/nexmark/queries"
	"github.com/dfgen/dfgen/runtime/flow"
)

// eventCount makes two whole tumbling windows and part of a third.
const eventCount = 230_000

var people, auctions, bids = tables()

func tables() (people map[uint64]market.Person, auctions map[uint64]market.Auction, bids []market.Bid) {
	people, auctions = map[uint64]market.Person{}, map[uint64]market.Auction{}
	for n := range uint64(eventCount) {
		switch event := market.Nth(n); event.Kind {
		case market.Joining:
			people[event.Person.ID] = event.Person
		case market.Opening:
			auctions[event.Auction.ID] = event.Auction
		case market.Bidding:
			bids = append(bids, event.Bid)
		}
	}
	return people, auctions, bids
}

// check compares a query's results, in any order, with want.
func check[T comparable](t *testing.T, query func([]*market.Split, func(T)) *flow.Dataflow, want []T) {
	t.Helper()
	if len(want) == 0 {
		t.Fatal("the events give no result to check")
	}
	for _, workers := range []int{1, 2, 5} {
		t.Run(fmt.Sprint("workers=", workers), func(t *testing.T) {
			surplus := make(map[T]int, len(want))
			for _, result := range want {
				surplus[result]--
			}
			emit := func(result T) { surplus[result]++ }
			if err := query(market.Events(eventCount, workers), emit).Run(t.Context(), flow.Workers(workers)); err != nil {
				t.Fatal(err)
			}
			for result, n := range surplus {
				if n != 0 {
					t.Fatalf("the count of %+v is off by %+d", result, n)
				}
			}
		})
	}
}

func tumblingEnd(at market.Millis) market.Millis { return at - at%10_000 + 10_000 }

func slidingEnds(at market.Millis) [2]market.Millis {
	return [2]market.Millis{at - at%5000 + 5000, at - at%5000 + 10_000}
}

// winningPrices has an entry for each auction that sold.
func winningPrices() map[market.Auction]uint64 {
	prices := map[market.Auction]uint64{}
	for _, bid := range bids {
		if a, ok := auctions[bid.Auction]; ok && a.At <= bid.At && bid.At < a.Expires && bid.Price >= a.Reserve {
			prices[a] = max(prices[a], bid.Price)
		}
	}
	return prices
}

func average(prices []uint64) uint64 {
	var total uint64
	for _, price := range prices {
		total += price
	}
	return total / uint64(len(prices))
}

func TestQ0(t *testing.T) { check(t, queries.Q0, bids) }

func TestQ1(t *testing.T) {
	want := slices.Clone(bids)
	for i := range want {
		want[i].Price = want[i].Price * 89 / 100
	}
	check(t, queries.Q1, want)
}

func TestQ2(t *testing.T) {
	var want []queries.Offer
	for _, bid := range bids {
		if bid.Auction%123 == 0 {
			want = append(want, queries.Offer{Auction: bid.Auction, Price: bid.Price})
		}
	}
	check(t, queries.Q2, want)
}

func TestQ3(t *testing.T) {
	var want []queries.Suggestion
	for _, a := range auctions {
		if p := people[a.Seller]; a.Category == 10 && slices.Contains([]string{"OR", "ID", "CA"}, p.State) {
			want = append(want, queries.Suggestion{Name: p.Name, City: p.City, State: p.State, Auction: a.ID})
		}
	}
	check(t, queries.Q3, want)
}

func TestQ4(t *testing.T) {
	groups := map[queries.Average][]uint64{}
	for a, price := range winningPrices() {
		for _, end := range slidingEnds(a.Expires) {
			group := queries.Average{Of: a.Category, At: end}
			groups[group] = append(groups[group], price)
		}
	}
	var want []queries.Average
	for group, prices := range groups {
		group.Price = average(prices)
		want = append(want, group)
	}
	check(t, queries.Q4, want)
}

func TestQ5(t *testing.T) {
	counts, most := map[queries.HotItem]int64{}, map[market.Millis]int64{}
	for _, bid := range bids {
		for _, end := range slidingEnds(bid.At) {
			item := queries.HotItem{Auction: bid.Auction, End: end}
			counts[item]++
			most[end] = max(most[end], counts[item])
		}
	}
	var want []queries.HotItem
	for item, n := range counts {
		if n == most[item.End] {
			item.Bids = n
			want = append(want, item)
		}
	}
	check(t, queries.Q5, want)
}

func TestQ6(t *testing.T) {
	prices := winningPrices()
	sold := slices.SortedFunc(maps.Keys(prices), func(a, b market.Auction) int {
		return cmp.Or(cmp.Compare(a.Expires, b.Expires), cmp.Compare(a.ID, b.ID))
	})
	history := map[uint64][]uint64{}
	var want []queries.Average
	for _, a := range sold {
		history[a.Seller] = append(history[a.Seller], prices[a])
		all := history[a.Seller]
		want = append(want, queries.Average{Of: a.Seller, Price: average(all[max(0, len(all)-10):]), At: a.Expires})
	}
	check(t, queries.Q6, want)
}

func TestQ7(t *testing.T) {
	highest := map[market.Millis]uint64{}
	for _, bid := range bids {
		highest[tumblingEnd(bid.At)] = max(highest[tumblingEnd(bid.At)], bid.Price)
	}
	check(t, queries.Q7, slices.DeleteFunc(slices.Clone(bids), func(bid market.Bid) bool {
		return bid.Price < highest[tumblingEnd(bid.At)]
	}))
}

func TestQ8(t *testing.T) {
	var want []queries.NewSeller
	for _, a := range auctions {
		if p, ok := people[a.Seller]; ok && tumblingEnd(p.At) == tumblingEnd(a.At) {
			want = append(want, queries.NewSeller{Person: p.ID, Name: p.Name, Reserve: a.Reserve})
		}
	}
	check(t, queries.Q8, want)
}
