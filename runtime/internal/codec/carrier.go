package codec

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/internal/wire"
	"github.com/dfgen/dfgen/runtime/keyed"
)

// Carrier encodes batches of records for another process of the same binary. So a
// type with no pointer in it goes as it lies in memory. It is safe for concurrent use.
type Carrier struct {
	*reading
	raw bool
}

var carriers sync.Map // reflect.Type to *Carrier

// CarrierOf gives the carrier for a type, or an [*UnsaveableError].
func CarrierOf(t reflect.Type) (*Carrier, error) {
	if found, ok := carriers.Load(t); ok {
		return found.(*Carrier), nil
	}
	l, err := (&compiler{carrying: true}).compile(t, false)
	if err != nil {
		return nil, err
	}
	r, err := l.match(l.schema)
	if err != nil {
		return nil, err
	}
	found, _ := carriers.LoadOrStore(t, &Carrier{r, l.root.plain && l.root.size > 0})
	return found.(*Carrier), nil
}

var entryType = reflect.TypeFor[keyed.Entry[int, int]]()

// isEntry recognises what an exchange carries. Its hash is kept, and its key must
// still be == to its equals when it has been decoded.
func isEntry(t reflect.Type) bool {
	return t.PkgPath() == entryType.PkgPath() && baseName(t) == baseName(entryType)
}

// Append adds at least one byte to buf for each of the records at an address.
func (c *Carrier) Append(buf []byte, records unsafe.Pointer, count int) ([]byte, error) {
	if c.raw {
		return append(buf, c.bytesOf(records, count)...), nil
	}
	return c.appendAll(buf, records, count)
}

// Read decodes all of data into the records at an address. Unless the carrier
// [Carrier.Overwrites], they must be zero.
func (c *Carrier) Read(data []byte, records unsafe.Pointer, count int) (err error) {
	switch {
	case c.raw && len(data) == count*int(c.root.size):
		copy(c.bytesOf(records, count), data)
		return nil
	case c.raw:
		return wire.ErrDamaged
	}
	if data, err = c.decode(data, run{records, count}, nil); err == nil && len(data) > 0 {
		return wire.ErrDamaged
	}
	return err
}

// Overwrites reports whether Read keeps nothing of what its records held.
func (c *Carrier) Overwrites() bool { return c.root.flat }

func (c *Carrier) bytesOf(records unsafe.Pointer, count int) []byte {
	return unsafe.Slice((*byte)(records), uintptr(count)*c.root.size)
}
