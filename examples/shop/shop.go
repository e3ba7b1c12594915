package main

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Order is a customer's wish for a product.
type Order struct {
	ID      int
	Product string
	At      time.Time
}

// Payment is for one order.
type Payment struct {
	Order int
	At    time.Time
}

// Sale is an order that has been paid.
type Sale struct {
	Product string
	Cents   int
}

var catalogue = []Sale{{"tea", 350}, {"coffee", 420}, {"cocoa", 390}}

const (
	gap   = 50 * time.Microsecond // between orders
	slack = time.Second           // how late an order, or its payment, may be
)

// Shop makes up orders and payments as time passes, and keeps the books.
type Shop struct {
	Opened time.Time
	// Broken is the part that stops working at Breaks, until Closed is.
	Broken string
	Breaks time.Time
	Closed <-chan struct{}

	orders, payments int
	bookings         atomic.Int64
}

func (s *Shop) isBroken(part string) bool { return s.Broken == part && time.Now().After(s.Breaks) }

// next counts an event, if one is due.
func (s *Shop) next(c *flow.Control, count *int) time.Time {
	at := s.Opened.Add(time.Duration(*count) * gap)
	if at.After(time.Now()) {
		c.Idle(10 * time.Millisecond)
	} else {
		*count++
	}
	return at
}

// Order gives the next order. A few come too late.
func (s *Shop) Order(c *flow.Control) Order {
	at := s.next(c, &s.orders)
	if s.orders%5000 == 0 {
		at = at.Add(-time.Minute)
	}
	return Order{s.orders, catalogue[s.orders%len(catalogue)].Product, at}
}

// Pay gives the next payment. When broken it gives none, and does not say so.
func (s *Shop) Pay(c *flow.Control) Payment {
	if s.isBroken("payments") {
		c.Idle(time.Second)
		return Payment{}
	}
	at := s.next(c, &s.payments)
	return Payment{s.payments, at}
}

// Price looks an order's price up. When broken it hangs, and its worker with it.
func (s *Shop) Price(order Order) Sale {
	if s.isBroken("prices") {
		<-s.Closed
	}
	return catalogue[order.ID%len(catalogue)]
}

// Book stands for a call to a ledger that is now and then busy. When broken it hangs.
func (s *Shop) Book(ctx context.Context, _ string, _ int) error {
	if s.isBroken("ledger") {
		<-ctx.Done()
		return ctx.Err()
	}
	if s.bookings.Add(1)%10 == 0 {
		return flow.Stabilize(errors.New("the ledger is busy"))
	}
	return nil
}
