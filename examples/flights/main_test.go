package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/dfgen/dfgen/runtime/flow"
)

const want = `Day,IATA,Name,City,Flown,Cancelled,Late,Minutes
2024-03-01,JFK,John F. Kennedy International,"New York, Queens",1,1,1,22
2024-03-01,SFO,San Francisco International,San Francisco,2,0,1,11
2024-03-02,JFK,John F. Kennedy International,"New York, Queens",1,0,1,95
2024-03-02,SFO,San Francisco International,San Francisco,1,0,0,3
2024-03-02,ZZZ,,,1,0,0,14
2024-03-04,SFO,San Francisco International,San Francisco,1,0,0,-9
`

// flights.parquet is DuckDB's copy of flights.csv.
func TestReport(t *testing.T) {
	for _, flights := range []string{"flights.csv", "flights.parquet"} {
		for _, workers := range []int{1, 2, 5} {
			report := filepath.Join(t.TempDir(), "report.csv")
			if err := delays(flights, "airports.csv", report).Run(t.Context(), flow.Workers(workers)); err != nil {
				t.Fatal(err)
			}
			if got, err := os.ReadFile(report); err != nil || string(got) != want {
				t.Errorf("%s, %d workers: got %v and\n%s", flights, workers, err, got)
			}
		}
	}
}
