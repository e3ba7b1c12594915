package journal

import (
	"slices"
	"time"
)

// How state goes between processes: as a file that no store holds.

var parcelSpan = span{id: 1}

func pack(s span, m Manifest, changes [][]byte) [][]byte {
	return (&header{span: s, time: time.Unix(0, 0), Manifest: m}).around(changes)
}

// PackChanges gives one process's share of a checkpoint, in pieces that refer to the deltas.
func PackChanges(parts []Part, deltas []*Delta) [][]byte {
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

// Pack gives a snapshot as pieces of bytes, and none for nil.
func (s *Snapshot) Pack() [][]byte {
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
	// Pack has kept the order, so nothing needs to be looked up or sorted.
	s, sizes := &Snapshot{ID: id, Manifest: f.Manifest}, []int(nil)
	_ = eachChange(f.changes, len(f.Parts), func(c *change) { // parseFile has checked them
		if last := len(s.Tables) - 1; c.op == putOp {
			sizes[last]++
		} else if c.op == selectOp && (last < 0 || s.Tables[last].Table != c.table) {
			s.Tables, sizes = append(s.Tables, SavedTable{Table: c.table}), append(sizes, 0)
		}
	})
	i := -1
	return s, eachChange(f.changes, len(f.Parts), func(c *change) {
		switch {
		case c.op == putOp:
			s.Tables[i].Pairs = append(s.Tables[i].Pairs, Pair{c.key, c.value})
		case c.op == appendOp:
			s.Tables[i].Values = append(s.Tables[i].Values, c.value)
		case i < 0 || s.Tables[i].Table != c.table:
			i++
			s.Tables[i].Pairs = slices.Grow(s.Tables[i].Pairs, sizes[i])
		}
	})
}
