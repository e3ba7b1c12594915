// Flights reports the delays at each airport on each day, as CSV. It reads flights
// from Parquet or CSV files, which must be within a day of time order. Each day is
// written once it is over, so memory does not grow with the input.
//
//	go tool dfgen run ./examples/flights examples/flights/flights.csv examples/flights/airports.csv
//
// The npm package vega-datasets has three million real flights, in
// data/flights-3m.parquet, and their data/airports.csv.
package main

//go:generate go tool dfgen

import (
	"context"
	"flag"
	"log"
	"strings"
	"time"

	"github.com/dfgen/dfgen/monitor/bar"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Flight is a departure. Its delay is in minutes, and nil if it was cancelled.
type Flight struct {
	Date   time.Time
	Delay  *int
	Origin string
}

// Airport is a row of the airport table.
type Airport struct {
	IATA, Name, City string
}

// lateAfter is the delay, in minutes, from which a flight counts as late.
const lateAfter = 15

// Delays sums up some flights.
type Delays struct {
	Flown, Cancelled, Late, Minutes int
}

// Add counts a flight.
func (d *Delays) Add(f Flight) {
	if f.Delay == nil {
		d.Cancelled++
		return
	}
	d.Flown++
	d.Minutes += *f.Delay
	if *f.Delay >= lateAfter {
		d.Late++
	}
}

// Merge counts the flights of another Delays.
func (d *Delays) Merge(other Delays) {
	*d = Delays{d.Flown + other.Flown, d.Cancelled + other.Cancelled, d.Late + other.Late, d.Minutes + other.Minutes}
}

// Row is a line of the report.
type Row struct {
	Day string
	Airport
	Delays
}

// NewRow puts a day's delays beside their airport.
func NewRow(day flow.Windowed[string, Delays], airport Airport) Row {
	return Row{day.Start.Format(time.DateOnly), airport, day.Value}
}

func main() {
	log.SetFlags(0)
	report := flag.String("o", "-", "where to write the report")
	flag.Parse()
	if flag.NArg() != 2 {
		log.Fatal("usage: flights [-o REPORT] 'FLIGHTS' AIRPORTS")
	}
	if err := delays(flag.Arg(0), flag.Arg(1), *report).Run(context.Background(), bar.Show()); err != nil {
		log.Fatal(err)
	}
}

func delays(flights, airports, report string) *flow.Dataflow {
	if strings.HasSuffix(flights, ".parquet") {
		return FromParquet(flights, airports, report)
	}
	return FromCSV(flights, airports, report)
}
