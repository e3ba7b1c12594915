// Package predeclared gives generated code Go's predeclared types and constants
// where a user's package or parameters hide them.
package predeclared

// Each is the predeclared type of the same name.
//
//nolint:revive // One comment serves them all.
type (
	Any        = any
	Bool       = bool
	Byte       = byte
	Complex64  = complex64
	Complex128 = complex128
	Error      = error
	Float32    = float32
	Float64    = float64
	Int        = int
	Int8       = int8
	Int16      = int16
	Int32      = int32
	Int64      = int64
	Rune       = rune
	String     = string
	Uint       = uint
	Uint8      = uint8
	Uint16     = uint16
	Uint32     = uint32
	Uint64     = uint64
	Uintptr    = uintptr
)

// True and False are the predeclared constants.
const (
	True  = true
	False = false
)
