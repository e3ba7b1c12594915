package broker

import (
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"
)

// slab holds the structs of one batch's records. For small messages, collecting those
// would cost as much as reading them. Their keys, values and headers are never reused.
type slab struct{ records []kgo.Record }

var slabs = sync.Pool{New: func() any { return new(slab) }}

// GetRecords is for the client.
func (s *slab) GetRecords(n int) []kgo.Record {
	used := len(s.records)
	if used+n > cap(s.records) {
		s.records, used = make([]kgo.Record, 0, 2*cap(s.records)+n), 0
	}
	s.records = s.records[:used+n]
	return s.records[used : used+n : used+n]
}

// PutRecords leaves them to [Batch.Release], which takes all at once.
func (*slab) PutRecords([]kgo.Record) {}

// Release lets the batch's records be overwritten. It need not be called.
func (b *Batch) Release() {
	if s := b.slab; s != nil {
		clear(s.records)
		s.records, b.slab, b.Records = s.records[:0], nil, nil
		slabs.Put(s)
	}
}
