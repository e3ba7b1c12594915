// Booking books trips as open nested transactions, and prints each step and each compensation.
package main

//go:generate go tool dfgen

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/dfgen/dfgen/runtime/flow"
)

var trips = []Trip{
	{"trip 1", "flight to Oslo", "hotel in Oslo"},
	{"trip 2", "flight to Oslo", "hotel in Oslo"},
	{"trip 3", "flight to Oslo", "cabin near Oslo"},
}

func newAgency(log io.Writer) *Agency {
	return &Agency{
		Free: map[string]int{"flight to Oslo": 2, "hotel in Oslo": 1, "cabin near Oslo": 1},
		Busy: map[string]int{"hotel in Oslo": 1},
		Log:  log,
	}
}

// book gives the outcome of each trip.
func book(agency *Agency, options ...flow.Option) (map[string]error, error) {
	outcomes := map[string]error{}
	decline := func(t Trip, why error) { outcomes[t.Traveller] = why }
	confirm := func(t Trip) { outcomes[t.Traveller] = nil }
	return outcomes, Book(trips, agency, confirm, decline).Run(context.Background(), options...)
}

func main() {
	outcomes, err := book(newAgency(os.Stdout))
	if err != nil {
		log.Fatal(err)
	}
	for _, t := range trips {
		if why := outcomes[t.Traveller]; why != nil {
			fmt.Printf("%s is declined: %v\n", t.Traveller, why)
		} else {
			fmt.Printf("%s is confirmed\n", t.Traveller)
		}
	}
}
