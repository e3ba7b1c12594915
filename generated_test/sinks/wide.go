package sinks

import "fmt"

// Party is too wide for registers.
type Party struct {
	ID                  int
	Name, Street, Place string
}

// Order is wider still.
type Order struct {
	ID            int
	Buyer, Seller Party
	Note          *Party
}

// greeting changes its receiver, which no other reader may see.
func (p *Party) greeting() string {
	p.Name = "dear " + p.Name
	return p.Name
}

func label(noted bool, id int) string { return fmt.Sprint(noted, id) }
