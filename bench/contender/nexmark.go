package main

import (
	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/examples/nexmark/market"
	"github.com/dfgen/dfgen/examples/nexmark/queries"
	"github.com/dfgen/dfgen/runtime/flow"
)

// nexmark runs one of the example's queries, and sums a term for each result.
func nexmark[T any](query func([]*market.Split, func(T)) *flow.Dataflow, term func(T) uint64) workload.Func {
	return summing(func(args workload.Args, add func(uint64)) *flow.Dataflow {
		return query(market.Events(workload.NexmarkEvents, args.Workers), func(result T) { add(term(result)) })
	})
}

func bidTerm(b market.Bid) uint64 {
	return rowTerm(b.Auction, b.Bidder, b.Price, uint64(b.At))
}

func offerTerm(o queries.Offer) uint64 {
	return rowTerm(o.Auction, o.Price)
}

func suggestionTerm(s queries.Suggestion) uint64 {
	return rowTerm(workload.FNV(s.Name), workload.FNV(s.City), workload.FNV(s.State), s.Auction)
}

func averageTerm(a queries.Average) uint64 {
	return rowTerm(a.Of, a.Price, uint64(a.At))
}

func hotItemTerm(h queries.HotItem) uint64 {
	return rowTerm(h.Auction, uint64(h.Bids), uint64(h.End))
}

func newSellerTerm(s queries.NewSeller) uint64 {
	return rowTerm(s.Person, workload.FNV(s.Name), s.Reserve)
}

func rowTerm(fields ...uint64) uint64 {
	var sum uint64
	for _, field := range fields {
		sum = sum*workload.Golden + field
	}
	return workload.Mix(sum)
}
