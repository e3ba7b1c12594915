package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/format"
)

// The decoders allocate whatever their data claims to hold, so one damaged byte
// could cost gigabytes. These checks come first.

// padding is more than any writer adds to fill its last run.
const padding = 1 << 16

// runsExceed reports whether run-length data claims far more than count values.
func runsExceed(data []byte, bitWidth, count int) bool {
	for left := uint64(count + padding); len(data) > 0; {
		header, size := binary.Uvarint(data)
		values, skip := header>>1, uint64(bitWidth+7)/8
		if size <= 0 || values > left {
			return true
		}
		if header&1 == 1 { // groups of eight packed values
			values, skip = 8*values, values*uint64(bitWidth)
		}
		if values > left {
			return true
		}
		left, data = left-values, data[min(uint64(size)+skip, uint64(len(data))):]
	}
	return false
}

// overstated reports whether a page's data claims far more values than its header.
func (p *page) overstated() bool {
	if p.usesDictionary() {
		return len(p.data) > 0 && runsExceed(p.data[1:], int(p.data[0]), p.values)
	}
	switch p.encoding {
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray, format.DeltaByteArray:
		var total uint64 // it follows the size of a block, and of its parts
		for i, data := 0, p.data; i < 3; i++ {
			var size int
			total, size = binary.Uvarint(data)
			data = data[max(size, 0):]
		}
		return total > uint64(p.values+padding)
	}
	return false
}
