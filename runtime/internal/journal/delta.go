package journal

import (
	"encoding/binary"
	"math"

	"github.com/dfgen/dfgen/runtime/internal/wire"
)

// Table names a set of pairs and a list of values. Part indexes Manifest.Parts;
// the rest means nothing here.
type Table struct {
	Part, Worker uint32
	Slot         [4]uint64
}

type op byte

const (
	selectOp op = iota // the changes that follow are to this table
	putOp
	deleteOp
	appendOp
	dropOp
)

// Delta is a list of changes to tables. The zero value is empty. It copies the
// bytes that it is given.
type Delta struct {
	full  [][]byte // pieces, each of which starts by selecting a table
	data  []byte   // the last piece
	table Table    // the one selected, unless data is empty
}

// Put sets a key's value.
func (d *Delta) Put(t Table, key, value []byte) {
	d.data = appendBytes(appendBytes(d.begin(&t, putOp), key), value)
}

// Delete removes a key, if the table has it.
func (d *Delta) Delete(t Table, key []byte) { d.data = appendBytes(d.begin(&t, deleteOp), key) }

// Append adds to a table's list of values.
func (d *Delta) Append(t Table, value []byte) { d.data = appendBytes(d.begin(&t, appendOp), value) }

// Drop empties a table of its pairs and its values.
func (d *Delta) Drop(t Table) { d.data = d.begin(&t, dropOp) }

// Len gives the size in bytes.
func (d *Delta) Len() (size int) {
	for _, piece := range d.pieces() {
		size += len(piece)
	}
	return size
}

func (d *Delta) pieces() [][]byte { return append(d.full, d.data) }

func piecesOf(deltas []*Delta) (pieces [][]byte) {
	for _, d := range deltas {
		if d != nil && d.Len() > 0 {
			pieces = append(pieces, d.pieces()...)
		}
	}
	return pieces
}

// pieceSize bounds a delta's buffers, which would otherwise be copied as they grow.
const pieceSize = 256 << 10

func (d *Delta) begin(t *Table, o op) []byte {
	data := d.data
	if len(data) >= pieceSize {
		d.full, data = append(d.full, data), make([]byte, 0, pieceSize+pieceSize/16)
	}
	if len(data) == 0 || *t != d.table {
		d.table, data = *t, append(data, byte(selectOp))
		for _, n := range [...]uint64{uint64(t.Part), uint64(t.Worker), t.Slot[0], t.Slot[1], t.Slot[2], t.Slot[3]} {
			data = binary.AppendUvarint(data, n)
		}
	}
	return append(data, byte(o))
}

func appendBytes[T string | []byte](buf []byte, data T) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(data))), data...)
}

// change is one entry of a delta. Its key and value are the delta's own bytes.
type change struct {
	op         op
	table      Table
	key, value []byte
}

// eachChange reads changes to the tables of so many parts. The first is a selectOp.
func eachChange(data []byte, parts int, visit func(*change)) error {
	r := wire.Reader{Rest: data}
	r.Require(len(data) == 0 || op(data[0]) == selectOp)
	for c := new(change); len(r.Rest) > 0; {
		c.op, r.Rest = op(r.Rest[0]), r.Rest[1:]
		switch c.op {
		case selectOp:
			part, worker := r.Below(parts), r.Uint()
			r.Require(worker <= math.MaxUint32)
			c.table = Table{uint32(part), uint32(worker), [4]uint64{r.Uint(), r.Uint(), r.Uint(), r.Uint()}}
		case putOp:
			c.key, c.value = r.Bytes(), r.Bytes()
		case deleteOp:
			c.key, c.value = r.Bytes(), nil
		case appendOp:
			c.value = r.Bytes()
		default:
			r.Require(c.op == dropOp)
		}
		if r.Err == nil {
			visit(c)
		}
	}
	return r.Err
}
