// Package docs is the manual. It has no code but what generates the operator
// reference and the pictures of dataflows, and tests that do what the pages say.
package docs

//go:generate go run ./internal/writeoperators
//go:generate go tool dfgen graph -o images/wordcount.svg ../examples/wordcount
//go:generate go tool dfgen graph -o images/hops.svg ../examples/hops
//go:generate go tool dfgen graph -o images/gate.svg ../examples/gate
//go:generate go tool dfgen graph -o images/booking.svg ../examples/booking
