// Orders reads CSV files of orders and payments, and writes a CSV file of the
// orders that have no payment within 15 minutes.
//
//	go tool dfgen run ./examples/orders examples/orders/orders.csv examples/orders/payments.csv unpaid.csv
package main

//go:generate go tool dfgen

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/dfgen/dfgen/monitor/bar"
)

// Order is a row of the orders file, and of the report.
type Order struct {
	ID       string
	Customer string
	Cents    int64
	Placed   time.Time
}

// Payment is a row of the payments file.
type Payment struct {
	Order string
	Paid  time.Time
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: orders ORDERS.csv PAYMENTS.csv UNPAID.csv")
	}
	if err := Unpaid(os.Args[1], os.Args[2], os.Args[3]).Run(context.Background(), bar.Show()); err != nil {
		log.Fatal(err)
	}
}
