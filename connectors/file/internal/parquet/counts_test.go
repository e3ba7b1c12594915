package parquet

import (
	"encoding/binary"
	"testing"

	"github.com/parquet-go/parquet-go/format"
)

func TestOverstatedCountsAreCaughtBeforeDecoding(t *testing.T) {
	for _, claimed := range []uint64{800, 1 << 30} {
		for name, p := range map[string]page{
			"repeated": {encoding: format.RLEDictionary, data: append(binary.AppendUvarint([]byte{1}, claimed<<1), 0)},
			"packed":   {encoding: format.RLEDictionary, data: binary.AppendUvarint([]byte{0}, claimed/8<<1|1)},
			"delta":    {encoding: format.DeltaBinaryPacked, data: binary.AppendUvarint([]byte{0x80, 1, 4}, claimed)},
		} {
			if p.values = 800; p.overstated() != (claimed > 800) {
				t.Errorf("%s data that claims %d of 800 values: overstated is %v", name, claimed, p.overstated())
			}
		}
	}
}
