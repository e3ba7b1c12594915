package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dfgen/dfgen/runtime/flow"
)

// check compares the report's rows, in any order, with want, which is sorted.
func check(t *testing.T, orders, payments string, want []string) {
	t.Helper()
	for _, workers := range []int{1, 2, 5} {
		report := filepath.Join(t.TempDir(), "unpaid.csv")
		if err := Unpaid(orders, payments, report).Run(t.Context(), flow.Workers(workers)); err != nil {
			t.Fatal(err)
		}
		text, err := os.ReadFile(report)
		if err != nil {
			t.Fatal(err)
		}
		lines := slices.Collect(strings.Lines(string(text)))
		slices.Sort(lines[1:])
		if diff := cmp.Diff(append([]string{"ID,Customer,Cents,Placed\n"}, want...), lines); diff != "" {
			t.Errorf("%d workers (-want +got):\n%s", workers, diff)
		}
	}
}

func write(t *testing.T, lines ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "input.csv")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// A-103 is paid after exactly 15 minutes, and A-104 a second later than that.
func TestSample(t *testing.T) {
	check(t, "orders.csv", "payments.csv", []string{
		"A-102,\"Nuts, Bolts & Co\",18900,2025-03-14T09:02:10Z\n",
		"A-104,Harbour Books,2600,2025-03-14T09:04:30Z\n",
		"A-106,Harbour Books,5400,2025-03-14T09:41:00Z\n",
	})
}

func TestRandomOrders(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	stamp := func(second int) string { return time.Unix(int64(second), 0).UTC().Format(time.RFC3339) }
	orders, payments := []string{"id,customer,cents,placed\n"}, []string{}
	var want []string
	for i := range 20_000 {
		placed, wait := i+random.IntN(60), random.IntN(1500)
		orders = append(orders, fmt.Sprintf("B-%05d,Shop %d,%d,%s\n", i, i%7, i, stamp(placed)))
		if wait < 1200 {
			payments = append(payments, fmt.Sprintf("%s,B-%05d\n", stamp(placed+wait), i))
		}
		if wait > 900 {
			want = append(want, orders[i+1])
		}
	}
	slices.Sort(payments)
	check(t, write(t, orders...), write(t, slices.Insert(payments, 0, "paid,order\n")...), want)
}

func TestAPaymentFarOutOfOrderLeavesNoReport(t *testing.T) {
	payments := write(t, "order,paid\n", "A-105,2025-03-14T09:21:00Z\n", "A-101,2025-03-14T09:00:40Z\n")
	report := filepath.Join(t.TempDir(), "unpaid.csv")
	if err := Unpaid("orders.csv", payments, report).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "is late") {
		t.Errorf("got error %v, want one about a late record", err)
	}
	if _, err := os.Stat(report); !os.IsNotExist(err) {
		t.Errorf("looking for the report gave %v, want no file", err)
	}
}
