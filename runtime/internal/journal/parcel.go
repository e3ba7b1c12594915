package journal

import (
	"bytes"
	"time"
)

// How state goes between processes: as a file that no store holds.

var parcelSpan = span{id: 1}

func pack(s span, m Manifest, changes [][]byte) []byte {
	content, size := (&header{span: s, time: time.Unix(0, 0), Manifest: m}).content(changes)
	packed := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, _ = packed.ReadFrom(content) // from memory
	return packed.Bytes()
}

// PackChanges gives one process's share of a checkpoint.
func PackChanges(parts []Part, deltas []*Delta) []byte {
	return pack(parcelSpan, Manifest{Parts: parts}, piecesOf(deltas))
}

// UnpackChanges undoes PackChanges. index gives the number that each part is to have.
func UnpackChanges(data []byte, index func(Part) uint32) (*Delta, error) {
	f, err := parseFile(parcelSpan, data)
	if err != nil {
		return nil, err
	}
	indexes := make([]uint32, len(f.Parts))
	for i, part := range f.Parts {
		indexes[i] = index(part)
	}
	d := new(Delta)
	return d, eachChange(f.changes, len(f.Parts), func(c *change) {
		t := c.table
		switch t.Part = indexes[t.Part]; c.op {
		case putOp:
			d.Put(t, c.key, c.value)
		case deleteOp:
			d.Delete(t, c.key)
		case appendOp:
			d.Append(t, c.value)
		case dropOp:
			d.Drop(t)
		case selectOp:
		}
	})
}

// Pack gives a snapshot as bytes, which are empty for nil.
func (s *Snapshot) Pack() []byte {
	if s == nil {
		return nil
	}
	var d Delta
	for _, t := range s.Tables {
		for _, pair := range t.Pairs {
			d.Put(t.Table, pair.Key, pair.Value)
		}
		for _, value := range t.Values {
			d.Append(t.Table, value)
		}
	}
	return pack(span{id: s.ID}, s.Manifest, d.pieces())
}

// UnpackSnapshot undoes Pack for the checkpoint with an id. The result refers to data.
func UnpackSnapshot(id uint64, data []byte) (*Snapshot, error) {
	if len(data) == 0 {
		return nil, nil
	}
	f, err := parseFile(span{id: id}, data)
	if err != nil {
		return nil, err
	}
	return snapshotOf([]*file{f}), nil
}
