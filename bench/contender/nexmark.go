package main

import (
	"context"

	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/examples/nexmark/market"
	"github.com/dfgen/dfgen/examples/nexmark/queries"
	"github.com/dfgen/dfgen/runtime/flow"
)

// nexmark runs one of the example's queries, with a sink that sums a term for each result.
func nexmark[T any](query func([]*market.Split, func(T)) *flow.Dataflow, sink func(sum *uint64) func(T)) workload.Func {
	return func(args workload.Args) (uint64, error) {
		var checksum uint64
		err := query(market.Events(args.Part(workload.NexmarkEvents), args.Workers), sink(&checksum)).Run(context.Background(), flow.Workers(args.Workers))
		return checksum, err
	}
}

func sumBids(sum *uint64) func(market.Bid) {
	return func(b market.Bid) {
		*sum += rowTerm(b.Auction, b.Bidder, b.Price, uint64(b.At))
	}
}

func sumOffers(sum *uint64) func(queries.Offer) {
	return func(o queries.Offer) {
		*sum += rowTerm(0, 0, o.Auction, o.Price)
	}
}

func sumSuggestions(sum *uint64) func(queries.Suggestion) {
	return func(s queries.Suggestion) {
		*sum += rowTerm(workload.FNV(s.Name), workload.FNV(s.City), workload.FNV(s.State), s.Auction)
	}
}

func sumAverages(sum *uint64) func(queries.Average) {
	return func(a queries.Average) {
		*sum += rowTerm(0, a.Of, a.Price, uint64(a.At))
	}
}

func sumHotItems(sum *uint64) func(queries.HotItem) {
	return func(h queries.HotItem) {
		*sum += rowTerm(0, h.Auction, uint64(h.Bids), uint64(h.End))
	}
}

func sumNewSellers(sum *uint64) func(queries.NewSeller) {
	return func(s queries.NewSeller) {
		*sum += rowTerm(0, s.Person, workload.FNV(s.Name), s.Reserve)
	}
}

// rowTerm takes a row's fields. A shorter row starts with zeros.
func rowTerm(a, b, c, d uint64) uint64 {
	return workload.Mix(((a*workload.Golden+b)*workload.Golden+c)*workload.Golden + d)
}
