// Package wire reads varints and strings from bytes that may be damaged.
package wire

import (
	"encoding/binary"
	"errors"
)

// ErrDamaged says that bytes end early or hold what no writer writes.
var ErrDamaged = errors.New("the saved bytes are damaged")

// Reader keeps its first error, and gives zeros from then on.
type Reader struct {
	Rest []byte
	Err  error
}

// Fail stops the reader, unless err is nil.
func (r *Reader) Fail(err error) {
	if err != nil && r.Err == nil {
		r.Rest, r.Err = nil, err
	}
}

// Require stops the reader as damaged unless ok, and reports whether it goes on.
func (r *Reader) Require(ok bool) bool {
	if !ok {
		r.Fail(ErrDamaged)
	}
	return r.Err == nil
}

// Uint reads an unsigned varint.
func (r *Reader) Uint() uint64 {
	value, n := binary.Uvarint(r.Rest)
	if !r.Require(n > 0) {
		return 0
	}
	r.Rest = r.Rest[n:]
	return value
}

// Int reads a zigzag varint.
func (r *Reader) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Below reads an unsigned varint that is less than limit.
func (r *Reader) Below(limit int) int {
	if n := r.Uint(); r.Require(n < uint64(limit)) {
		return int(n)
	}
	return 0
}

// Take gives the next n bytes, not a copy.
func (r *Reader) Take(n int) []byte {
	if !r.Require(n <= len(r.Rest)) {
		return nil
	}
	taken := r.Rest[:n:n]
	r.Rest = r.Rest[n:]
	return taken
}

// Fixed reads a little-endian number of n bytes.
func (r *Reader) Fixed(n int) uint64 {
	var word [8]byte
	copy(word[:], r.Take(n))
	return binary.LittleEndian.Uint64(word[:])
}

// Bytes reads a length and gives that many bytes, not a copy.
func (r *Reader) Bytes() []byte { return r.Take(r.Below(len(r.Rest))) }

// Text is Bytes, as a string.
func (r *Reader) Text() string { return string(r.Bytes()) }
