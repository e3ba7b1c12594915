package sinks

import (
	"fmt"
	"slices"
	"testing"

	"github.com/dfgen/dfgen/generated_test/internal/harness"
)

func TestPartsOfWideRecords(t *testing.T) {
	var orders []Order
	var want []string
	for i := range 3000 { // enough for batches to be reused
		order := Order{ID: i, Buyer: Party{Name: fmt.Sprint("b", i)}, Seller: Party{ID: -i, Name: fmt.Sprint("s", i)}}
		if i%3 == 0 {
			order.Note = &Party{ID: 1}
		}
		orders = append(orders, order)
		want = append(want, fmt.Sprint("b", i, "s", i), fmt.Sprint(i%3 == 0, i), fmt.Sprint("dear b", i), fmt.Sprint(-i))
	}
	slices.Sort(want)
	harness.OnWorkers(t, func(t *testing.T, on harness.Env) {
		var got []string
		var kept []func() int
		on.Run(Parts(orders, func(s string) { got = append(got, s) }, func(f func() int) { kept = append(kept, f) }))
		for _, id := range kept {
			got = append(got, fmt.Sprint(id()))
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("got %.300s, want %.300s", fmt.Sprint(got), fmt.Sprint(want))
		}
	})
}
