// Package handle is the inside of the values that user code holds: controls,
// emitters, feeds and probes. Package flow wraps each in a struct with one
// unexported field, and package ops drives them.
package handle

import "unsafe"

// Cast converts between a handle and the flow type that wraps it. That keeps
// the runtime's side out of flow's API and still lets flow's methods inline.
func Cast[To, From any](from *From) *To { return (*To)(unsafe.Pointer(from)) }
