//go:build race

package durable

// raced says that the race detector is on. It multiplies time, and needs each path
// taken, not each one many times; the run without it has the rest.
const raced = true
