// Package paragraph reads the runs of lines between blank ones.
package paragraph

import (
	"strings"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
	"github.com/dfgen/dfgen/connectors/file/internal/records"
	"github.com/dfgen/dfgen/connectors/file/internal/text"
)

// decoder takes a record to be a blank line and the lines up to the next one, so
// that a part can find its first record without looking back.
type decoder struct {
	records.NoHeader
	lines    *text.Reader
	cells    *cell.Parser
	skipping bool // the end of another part's record
}

// NewDecoder makes a decoder of strings.
func NewDecoder(part int, lines *text.Reader, cells *cell.Parser) records.Decoder {
	return &decoder{lines: lines, cells: cells, skipping: part > 0 && !lines.Begun()}
}

func isBlank(line string) bool { return strings.TrimLeft(line, " \t\r\n") == "" }

// untilBlank measures the lines before the first blank one.
func untilBlank(lines string) (length int) {
	for line := range strings.Lines(lines) {
		if isBlank(line) {
			break
		}
		length += len(line)
	}
	return length
}

func (d *decoder) Begin(into unsafe.Pointer) (records.Result, error) {
	lines := d.lines
	if !d.skipping && !lines.Holding() {
		return records.None, nil
	}
	switch length := untilBlank(lines.Text); {
	case d.skipping:
		lines.Next, d.skipping = length, length == len(lines.Text)
		return records.None, nil
	case length == len(lines.Text):
		return d.hold()
	default:
		return d.store(lines.Release(length), into), nil
	}
}

func (d *decoder) Next(into unsafe.Pointer) (records.Result, error) {
	for lines := d.lines; lines.Next < len(lines.Text); {
		rest := lines.Text[lines.Next:]
		length := strings.IndexByte(rest, '\n') + 1
		if length += untilBlank(rest[length:]); length == len(rest) {
			return d.hold()
		}
		if lines.Next += length; d.store(rest[:length], into) == records.Found {
			return records.Found, nil
		}
	}
	return records.None, nil
}

func (d *decoder) hold() (records.Result, error) {
	return records.NoneOrFailed(d.lines.Hold("are there blank lines between the paragraphs?"))
}

func (d *decoder) End(into unsafe.Pointer) (records.Result, error) {
	return d.store(d.lines.Release(0), into), nil
}

func (d *decoder) store(record string, into unsafe.Pointer) records.Result {
	if first, rest, _ := strings.Cut(record, "\n"); isBlank(first) {
		record = rest
	}
	if record == "" {
		return records.None
	}
	record = strings.ReplaceAll(record, "\r\n", "\n")
	*(*string)(into) = d.cells.Keep(record[:len(record)-1])
	return records.Found
}
