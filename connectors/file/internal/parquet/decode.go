package parquet

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
)

// scalar is one of the three forms that every physical type is decoded to.
type scalar interface{ int64 | float64 | string }

// decoder gives at least count values, if the data has them, and may reuse into.
type decoder[S scalar] func(into []S, e encoding.Encoding, data []byte, count int) ([]S, error)

// integerDecoder reads booleans too, as 0 and 1.
func integerDecoder(c *column) decoder[int64] {
	var narrow []int32
	return func(into []int64, e encoding.Encoding, data []byte, count int) (_ []int64, err error) {
		switch c.physical {
		case format.Int64:
			return e.DecodeInt64(into, data)
		case format.Boolean:
			bits, err := e.DecodeBoolean(nil, data)
			into = resized(into, max(0, min(count, 8*len(bits))))
			for i := range into {
				into[i] = int64(bits[i/8] >> (i % 8) & 1)
			}
			return into, err
		}
		narrow, err = e.DecodeInt32(narrow, data)
		mask := int64(-1)
		if c.meaning == unsigned {
			mask = 1<<32 - 1
		}
		into = resized(into, len(narrow))
		for i, value := range narrow {
			into[i] = int64(value) & mask
		}
		return into, err
	}
}

func floatDecoder(c *column) decoder[float64] {
	var narrow []float32
	return func(into []float64, e encoding.Encoding, data []byte, _ int) (_ []float64, err error) {
		if c.physical == format.Double {
			return e.DecodeDouble(into, data)
		}
		narrow, err = e.DecodeFloat(narrow, data)
		into = resized(into, len(narrow))
		for i, value := range narrow {
			into[i] = float64(value)
		}
		return into, err
	}
}

// int96Bytes is the size of a legacy timestamp.
const int96Bytes = 12

// stringDecoder gives strings that share a new array for each page.
func stringDecoder(c *column) decoder[string] {
	var offsets []uint32
	return func(into []string, e encoding.Encoding, data []byte, _ int) (_ []string, err error) {
		var joined []byte
		if into = into[:0]; c.physical == format.ByteArray {
			if joined, offsets, err = e.DecodeByteArray(make([]byte, 0, len(data)), data, offsets); err != nil {
				return nil, err
			}
			text := unsafe.String(unsafe.SliceData(joined), len(joined))
			into = slices.Grow(into, len(offsets))
			for i := 1; i < len(offsets); i++ {
				into = append(into, text[offsets[i-1]:offsets[i]])
			}
			return into, nil
		}
		width := c.width
		if c.physical == format.Int96 {
			width = int96Bytes
		}
		if width <= 0 {
			return nil, fmt.Errorf("its values claim %d bytes each", width)
		}
		joined, err = e.DecodeFixedLenByteArray(nil, data, width)
		for text := unsafe.String(unsafe.SliceData(joined), len(joined)); len(text) >= width; text = text[width:] {
			into = append(into, text[:width])
		}
		return into, err
	}
}
