// Package delimited reads comma-separated values and their kin.
package delimited

import (
	"errors"
	"strings"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
	"github.com/dfgen/dfgen/connectors/file/internal/swar"
)

// maxCells bounds the cells that are kept of one row.
const maxCells = 1 << 16

var errAfterQuote = errors.New(`goes on after its closing quote; a quote within a quoted cell is written ""`)

// span is where a cell is in its record, without its quotes or the spaces round it.
type span struct {
	start, end int32
	quoted     bool
	encoded    bool // it may have doubled quotes, line breaks, spaces or a formula's guard
}

func (s span) in(record string) string { return record[s.start:s.end] }

// row is the cells of one record.
type row struct {
	separator byte
	cells     []span
	count     int // of cells, some of which may not be kept
	malformed int // the first cell that goes on after its closing quote, or -1
}

// cut divides the first record of a text, which ends in a line feed, and gives the
// record's length. That is zero if the text ends inside quotes.
//
// A quote is special only at the start of a cell. [closeAt] must agree.
func (r *row) cut(text string) (length int) {
	r.cells, r.count, r.malformed = r.cells[:0], 0, -1
	separators, start := swar.Each(r.separator), 0
	for i := 0; ; i += 8 {
		word := swar.Load(text, i)
		for ends := swar.Equal(word, separators) | swar.Equal(word, swar.Each('\n')); ends != 0; ends &= ends - 1 {
			end := i + swar.First(ends)
			found := span{start: int32(start), end: int32(end)}
			if end > start && (text[start] <= '"' || text[end-1] <= ' ') {
				if last := end - 2; text[end-1] == '"' && text[start] == '"' && isPlain(text, start+1, last) {
					found = span{start: int32(start + 1), end: int32(end - 1), quoted: true}
				} else if found, last = r.cutUnusual(text, start, end); last < 0 {
					return 0
				} else if last > end {
					end, i, ends = last, last+1-8, 0 // what was marked may be inside the quotes
				}
			}
			if r.count++; r.count <= maxCells {
				r.cells = append(r.cells, found)
			}
			if start = end + 1; text[end] == '\n' {
				return start
			}
		}
	}
}

// isPlain reports whether the text between a cell's quotes, up to and with its last byte, can be used as it is.
func isPlain(text string, first, last int) bool {
	if last < first || text[first] <= '\'' || text[last] <= ' ' {
		return false
	}
	for i := first; ; i += 8 {
		if quotes := swar.Equal(swar.Load(text, i), swar.Each('"')); quotes != 0 {
			return i+swar.First(quotes) > last
		}
	}
}

// cutUnusual takes a cell that may have quotes or spaces, and gives where it really ends, or -1.
func (r *row) cutUnusual(text string, start, end int) (found span, _ int) {
	for start < end && isBlank(text[start]) {
		start++
	}
	rest := start
	if start < end && text[start] == '"' {
		closing := closingQuote(text, start+1)
		if closing < 0 {
			return found, -1
		}
		found, rest = span{int32(start + 1), int32(closing), true, true}, closing+1
		for end = rest; text[end] != r.separator && text[end] != '\n'; {
			end++
		}
	}
	last := end
	for last > rest && isBlank(text[last-1]) {
		last--
	}
	if found.quoted && last == rest {
		return found, end
	}
	if found.quoted && r.malformed < 0 {
		r.malformed = r.count
	}
	return span{start: int32(start), end: int32(last)}, end
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\r' }

// closingQuote finds the end of a quoted cell that has begun, or gives -1.
func closingQuote(text string, i int) int {
	for {
		quote := strings.IndexByte(text[i:], '"')
		if quote < 0 {
			return -1
		}
		if i += quote + 1; text[i] != '"' {
			return i - 1
		}
		i++
	}
}

// unquote undoes what a quoted cell's writer did to it. Where rows end in CRLF,
// so do the lines of a cell.
func unquote(text string, crlf bool) string {
	if strings.IndexByte(text, '"') >= 0 {
		text = strings.ReplaceAll(text, `""`, `"`)
	}
	if crlf {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if text != "" && text[0] == '\'' && cell.LooksLikeFormula(text) {
		return text[1:]
	}
	return text
}

// blank reports whether the row has nothing but separators.
func (r *row) blank() bool {
	for _, c := range r.cells {
		if c.end > c.start || c.quoted {
			return false
		}
	}
	return true
}
