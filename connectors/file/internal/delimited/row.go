// Package delimited reads comma-separated values and their kin.
package delimited

import (
	"errors"
	"math/bits"
	"strings"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
	"github.com/dfgen/dfgen/connectors/file/internal/swar"
)

// maxCells bounds the cells that are kept of one row.
const maxCells = 1 << 16

var errAfterQuote = errors.New(`goes on after its closing quote; a quote within a quoted cell is written ""`)

// value is a cell, without its quotes or the spaces round it.
type value struct {
	text   string
	quoted bool
}

// row is the cells of one record.
type row struct {
	separator byte
	cells     []value
	count     int   // of cells, some of which may not be kept
	bad       int   // with err, the cell that it is about
	err       error // the first malformed cell
}

// cut divides the first record of a text, which ends in a line feed, and gives the
// record's length. That is zero if the text ends inside quotes.
//
// A quote is special only at the start of a cell. [closeAt] must agree.
func (r *row) cut(text string) (length int) {
	cells, separator := r.cells[:0], r.separator
	separators := swar.Each(separator)
	r.count, r.err = 0, nil
	for i := 0; ; i++ {
		start := i
		var found value
		if text[i] <= '"' {
			if i = skipBlanks(text, i, separator); text[i] == '"' {
				closing := closingQuote(text, i+1)
				if closing < 0 {
					return 0
				}
				found, i = value{text[i+1 : closing], true}, closing+1
			}
		}
		rest := i
		for ; i+8 <= len(text); i += 8 {
			word := swar.Load(text, i)
			if hits := swar.Equal(word, separators) | swar.Equal(word, swar.Each('\n')); hits != 0 {
				i += bits.TrailingZeros64(hits) / 8
				break
			}
		}
		for text[i] != separator && text[i] != '\n' {
			i++
		}
		end := i
		for end > rest && text[end-1] <= ' ' && isBlank(text[end-1]) {
			end--
		}
		if !found.quoted {
			found.text = text[rest:end]
		} else if end > rest && r.err == nil {
			found.text, r.bad, r.err = text[start:end], len(cells), errAfterQuote
		}
		if len(cells) < maxCells {
			cells = append(cells, found)
		} else {
			r.count++
		}
		if text[i] == '\n' {
			r.cells, r.count = cells, r.count+len(cells)
			return i + 1
		}
	}
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' || b == '\r' }

func skipBlanks(text string, i int, separator byte) int {
	for isBlank(text[i]) && text[i] != separator {
		i++
	}
	return i
}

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
		if c.text != "" || c.quoted {
			return false
		}
	}
	return true
}
