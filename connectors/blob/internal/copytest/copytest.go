// Package copytest has the dataflows through which buckets are tested.
package copytest

//go:generate go tool dfgen

// Sale is a record for every format.
type Sale struct {
	ID    int
	Name  string
	Price float64
}
