package workload

import "strconv"

// The sizes of keyed-int, keyed-string and keyed-struct.
const (
	TypedRecords = 10_000_000
	TypedKeys    = 100_000
)

// IntKey gives the key of record i in keyed-int. No array could index these.
func IntKey(i uint64) uint64 { return Mix(i) % TypedKeys * Golden }

// Names holds the keys of keyed-string.
type Names []string

// NewNames makes them.
func NewNames() Names {
	names := make(Names, TypedKeys)
	for i := range names {
		names[i] = "customer-" + strconv.Itoa(i)
	}
	return names
}

// Key gives the key of record i.
func (n Names) Key(i uint64) string { return n[Mix(i)%TypedKeys] }

// Shelf is a key of keyed-struct. It has padding, as most structs do.
type Shelf struct {
	Shop  uint64
	Aisle uint32
	Level uint16
}

// StructKey gives the key of record i in keyed-struct.
func StructKey(i uint64) Shelf {
	k := Mix(i) % TypedKeys
	return Shelf{Shop: k >> 8, Aisle: uint32(k >> 3 & 31), Level: uint16(k & 7)}
}

// Number tells one shelf from another.
func (s Shelf) Number() uint64 { return s.Shop<<8 | uint64(s.Aisle)<<3 | uint64(s.Level) }
