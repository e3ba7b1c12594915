package file

import (
	"encoding/base64"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
)

// WriteCSV is a sink that writes a header, and a row for each record. Columns
// are named as for [CSV], and a struct within the record has one for each of its
// fields. A nil pointer is an empty cell. See [WriteLines] for the path.
//
// Text that a spreadsheet would run as a formula gets an apostrophe in front,
// which CSV takes off again.
func WriteCSV[T any](path string, options ...WriteOption) *Sink[T] {
	cells, invalid := leaves.Of(reflect.TypeFor[T](), "csv")
	row := csvRow{cells: cells, empty: emptyRow(cells)}
	return newTextSink(path, options, row.header(), func(to []byte, record *T) ([]byte, error) {
		return row.append(to, unsafe.Pointer(record))
	}, invalid)
}

type csvRow struct {
	cells   []leaves.Leaf
	empty   string
	scratch []byte
}

// emptyRow spells a row with no values so that readers do not skip it as blank.
// Quotes will do, except where they would turn a nil into an empty string.
func emptyRow(cells []leaves.Leaf) string {
	row := make([]string, max(len(cells), 1))
	if i := slices.IndexFunc(cells, func(c leaves.Leaf) bool { return c.Kind != leaves.String || !c.Optional() }); i >= 0 {
		row[i] = `""`
	} else {
		row[0] = cell.Null
	}
	return strings.Join(row, ",")
}

func (r *csvRow) header() (line []byte) {
	for _, cell := range r.cells {
		line = append(appendCSVText(line, cell.Column), ',')
	}
	if len(line) > 0 {
		line[len(line)-1] = '\n'
	}
	return line
}

func (r *csvRow) append(to []byte, record unsafe.Pointer) (_ []byte, err error) {
	start := len(to)
	for i := range r.cells {
		if i > 0 {
			to = append(to, ',')
		}
		cell := &r.cells[i]
		at := cell.Find(record)
		if at == nil {
			continue
		}
		switch cell.Kind {
		case leaves.String:
			if text := *(*string)(at); text != "" {
				to = appendCSVText(to, text)
			} else if cell.Optional() {
				to = append(to, `""`...)
			}
		case leaves.Int:
			to = strconv.AppendInt(to, leaves.LoadInt(at, cell.Size), 10)
		case leaves.Uint:
			to = strconv.AppendUint(to, leaves.LoadUint(at, cell.Size), 10)
		case leaves.Float:
			to = appendCSVFloat(to, at, cell.Size)
		case leaves.Bool:
			to = strconv.AppendBool(to, *(*bool)(at))
		case leaves.Time:
			to = (*time.Time)(at).AppendFormat(to, time.RFC3339Nano)
		case leaves.Duration:
			to = append(to, (*time.Duration)(at).String()...)
		default:
			if cell.Kind == leaves.Bytes {
				r.scratch = base64.StdEncoding.AppendEncode(r.scratch[:0], *(*[]byte)(at))
			} else if r.scratch, err = cell.AppendText(r.scratch[:0], at); err != nil {
				return to, err
			}
			to = appendCSVText(to, unsafe.String(unsafe.SliceData(r.scratch), len(r.scratch)))
		}
	}
	if len(to)-start == len(r.cells)-1 {
		to = append(to[:start], r.empty...)
	}
	return to, nil
}

func appendCSVFloat(to []byte, at unsafe.Pointer, size uintptr) []byte {
	var value float64
	if size == 4 {
		value = float64(*(*float32)(at))
	} else {
		value = *(*float64)(at)
	}
	notation := byte('f')
	switch magnitude := math.Abs(value); {
	case math.IsInf(value, 1):
		return append(to, "Inf"...)
	case magnitude >= 1e21, magnitude < 1e-6 && magnitude > 0:
		notation = 'e'
	}
	return strconv.AppendFloat(to, value, notation, -1, int(8*size))
}

// csvQuoted marks the bytes that end a cell in some spreadsheet's locale.
var csvQuoted = [256]bool{',': true, ';': true, '\t': true, '|': true, '"': true, '\r': true, '\n': true}

func appendCSVText(to []byte, text string) []byte {
	if text == "" {
		return to
	}
	guarded := cell.LooksLikeFormula(text)
	quoted := guarded || text == cell.Null || text[0] == ' ' || text[len(text)-1] == ' '
	for i := 0; i < len(text) && !quoted; i++ {
		quoted = csvQuoted[text[i]]
	}
	if !quoted {
		return append(to, text...)
	}
	to = append(to, '"')
	if guarded {
		to = append(to, '\'')
	}
	return append(append(to, strings.ReplaceAll(text, `"`, `""`)...), '"')
}
