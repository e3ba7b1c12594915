package workload

import (
	"fmt"
	"math"
	"time"
)

// The workloads that read a file of orders.
const (
	CSV   = "csv"
	JSONL = "jsonl"
)

// Orders is how many records their files have.
const Orders = 3_000_000

// Order is a record of those files.
type Order struct {
	ID       int64     `json:"id"`
	Placed   time.Time `json:"placed"`
	Customer string    `json:"customer"`
	Item     string    `json:"item"`
	Quantity int       `json:"quantity"`
	Price    float64   `json:"price"`
	Paid     bool      `json:"paid"`
}

// NewOrder gives record i. One item in eight needs quotes in CSV, and one in 64
// has a quote and a line feed.
func NewOrder(i uint64) Order {
	r := Mix(i)
	item := fmt.Sprint("item ", r%5000)
	if i%8 == 0 {
		item += ", large"
	}
	if i%64 == 0 {
		item += "\n\"gift\""
	}
	return Order{
		ID: int64(i), Placed: time.Unix(1_700_000_000+int64(i), 0).UTC(), Customer: fmt.Sprint("customer-", r>>16%100_000),
		Item: item, Quantity: int(r>>40%20) + 1, Price: float64(r>>44%100_000) / 100, Paid: r>>63 == 1,
	}
}

// OrderTerm is one record's part of the checksum. Every field counts.
func OrderTerm(o Order) uint64 {
	term := uint64(o.ID)
	for _, field := range [...]uint64{uint64(o.Placed.Unix()), ends(o.Customer), ends(o.Item), uint64(o.Quantity), math.Float64bits(o.Price)} {
		term = term*Golden + field
	}
	if o.Paid {
		term++
	}
	return Mix(term)
}

// ends stands for a string without the cost of hashing it.
func ends(text string) uint64 {
	return uint64(len(text))<<16 | uint64(text[0])<<8 | uint64(text[len(text)-1])
}
