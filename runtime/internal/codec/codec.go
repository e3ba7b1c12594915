// Package codec saves, restores and copies values of users' types. A codec is
// compiled once from a type's layout, so it reaches unexported fields and cannot
// go stale. docs/checkpoint-format.md specifies the encoding.
//
// A value may point into itself, as one that holds a list.List does. Decode and
// Copy point it into its destination, so it must stay where they put it.
package codec

import (
	"reflect"
	"sync"
	"unsafe"
)

// Codec saves and copies values of one type. It is safe for concurrent use.
type Codec[T any] struct{ *layout }

type cacheKey struct {
	typ   reflect.Type
	asKey bool
}

var codecs sync.Map // cacheKey to *Codec[T]

// For gives the codec of T, or an [*UnsaveableError].
func For[T any]() (*Codec[T], error) { return cached[T](false) }

// ForKey is like [For], but equal keys have the same bytes, as do all NaNs, and
// Append refuses a key that would not be == once decoded.
func ForKey[T comparable]() (*Codec[T], error) { return cached[T](true) }

func cached[T any](asKey bool) (*Codec[T], error) {
	key := cacheKey{reflect.TypeFor[T](), asKey}
	found, ok := codecs.Load(key)
	if !ok {
		l, err := new(compiler).compile(key.typ, asKey)
		if err != nil {
			return nil, err
		}
		found, _ = codecs.LoadOrStore(key, &Codec[T]{l})
	}
	return found.(*Codec[T]), nil
}

// Append adds at least one byte to buf. With an error, it gives buf as it was.
// A map's entries come in no fixed order.
func (c *Codec[T]) Append(buf []byte, v *T) ([]byte, error) {
	return c.appendAll(buf, unsafe.Pointer(v), 1)
}

// AppendAll is Append for each value in turn.
func (c *Codec[T]) AppendAll(buf []byte, values []T) ([]byte, error) {
	return c.appendAll(buf, unsafe.Pointer(unsafe.SliceData(values)), len(values))
}

// Schema describes the encoding by kinds and field names. It must not be changed.
func (c *Codec[T]) Schema() []byte { return c.schema }

// Empty reports whether T, or the struct that it points to, has nothing to save.
func (c *Codec[T]) Empty() bool { return c.root.empty || c.inPlace() && c.root.elem.empty }

// Flat reports whether assignment is a full copy.
func (c *Codec[T]) Flat() bool { return c.root.flat }

// Copy makes dst's saved parts equal src's, sharing no mutable memory. It writes
// through no pointer, slice or map that dst held, unless T itself is a pointer
// to a struct or to a type with a hook.
func (c *Codec[T]) Copy(dst, src *T) error {
	if c.root.flat {
		*dst = *src
		return nil
	}
	return c.copy(unsafe.Pointer(dst), unsafe.Pointer(src))
}

// Decoder reads what was saved under one schema. It is safe for concurrent use.
type Decoder[T any] struct{ *reading }

// Decoder gives a decoder for values that were saved under a schema. It refuses
// if any of their data would be lost or misread.
func (c *Codec[T]) Decoder(saved []byte) (*Decoder[T], error) {
	r, err := c.match(saved)
	if err != nil {
		return nil, err
	}
	return &Decoder[T]{r}, nil
}

// Decode reads one value from the front of data, and writes it as Copy would.
// Fields that were not saved keep what into has. After an error, into may be
// partly written.
func (d *Decoder[T]) Decode(data []byte, into *T, resolver Resolver) (rest []byte, err error) {
	return d.decode(data, run{unsafe.Pointer(into), 1}, resolver)
}

// Resolver gives back the handle that was saved as these bytes. It is called for
// each pointer, so twice for a handle that a value holds twice.
type Resolver func(saved []byte) (unsafe.Pointer, error)

type handleType struct {
	is     func(reflect.Type) bool
	append func(buf []byte, p unsafe.Pointer) []byte
}

var handleTypes []handleType

// RegisterHandle makes handles of the pointer types for which is holds. A handle
// belongs to the runtime: it is saved as the bytes that appendHandle adds, given
// the pointer itself, never nil, and is copied as the same pointer. Call
// RegisterHandle from init.
func RegisterHandle(is func(reflect.Type) bool, appendHandle func(buf []byte, p unsafe.Pointer) []byte) {
	handleTypes = append(handleTypes, handleType{is, appendHandle})
}

// UnsaveableError says which part of a type cannot be saved.
type UnsaveableError struct {
	Path string // such as "Gate.report"; empty if it is the unnamed type itself
	Why  string // such as "a func"
}

func (e *UnsaveableError) Error() string {
	if e.Path == "" {
		return e.Why + " cannot be saved"
	}
	return e.Path + " is " + e.Why + `, which cannot be saved; tag its field df:"-" to leave it out, or give the type MarshalBinary and UnmarshalBinary`
}
