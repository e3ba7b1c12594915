package delimited

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
	"github.com/dfgen/dfgen/connectors/internal/columns"
)

const (
	separators = ",;\t|"
	// The header must end within so many lines and bytes of the file's start.
	headerLines, headerBytes = 100, 1 << 20
)

// layout is where a file has each field.
type layout struct {
	separator byte
	names     []string
	places    []int // of each field among names
	fewest    int   // cells in a row: columns at the end that have no name may be left out
}

func newLayout(fields []columns.Field, separator byte, names []string) (*layout, error) {
	places, err := columns.Match(fields, names, "csv")
	l := &layout{separator: separator, names: names, places: places, fewest: len(names)}
	for l.fewest > 0 && names[l.fewest-1] == "" {
		l.fewest--
	}
	return l, err
}

// headerSearch looks for the first row that names every field, with any separator.
// What comes before that is a title or the like.
type headerSearch struct {
	*Format
	text   []byte
	starts []int // of the lines in text

	// The row that names the most fields is the one to complain of.
	nearest                error
	nearestLine, mostNamed int
}

// add takes the next line, and gives the layout if a header ends with it.
func (h *headerSearch) add(line string) *layout {
	h.starts = append(h.starts, len(h.text))
	h.text = append(append(h.text, line...), '\n')
	all := string(h.text)
	var best *layout
	for first, start := range h.starts {
		if first < len(h.starts)-1 && strings.IndexByte(line, '"') < 0 {
			continue // only a closing quote can end a row of several lines
		}
		for _, separator := range []byte(cmp.Or(h.options.Separator, separators)) {
			if found := h.try(all[start:], first, separator); found != nil && (best == nil || len(found.names) > len(best.names)) {
				best = found
			}
		}
	}
	return best
}

func (h *headerSearch) try(record string, line int, separator byte) *layout {
	r := row{separator: separator}
	if r.cut(record) != len(record) || r.blank() || r.count > maxCells {
		return nil
	}
	names := make([]string, len(r.cells))
	for i, c := range r.cells {
		if names[i] = c.in(record); c.quoted {
			names[i] = unquote(names[i], false)
		}
	}
	found, err := newLayout(h.fields, separator, names)
	if err == nil {
		return found
	}
	named := 0
	for _, field := range h.fields {
		named += min(len(columns.Candidates(field, names)), 1)
	}
	// With nothing named, the first row that has several cells is the likeliest.
	if named = 2*named + min(len(names)-1, 1); h.nearest == nil || named > h.mostNamed {
		if !utf8.ValidString(record) || strings.IndexByte(record, 0) >= 0 {
			err = fmt.Errorf("the header %w", cell.Error(strings.TrimSpace(record), cell.ErrEncoding))
		} else if named < 2 {
			err = fmt.Errorf("%w; if the file has no header, use file.Columns, and for an unusual separator, file.Separator", err)
		}
		h.nearest, h.nearestLine, h.mostNamed = err, line, named
	}
	return nil
}

func (h *headerSearch) exhausted() bool {
	return len(h.starts) >= headerLines || len(h.text) > headerBytes
}

// failure says why no header was found in a file.
func (h *headerSearch) failure(path string) error {
	if h.nearest == nil {
		return fmt.Errorf("%s: %w", path, errNoHeader)
	}
	return fmt.Errorf("%s:%d: %w", path, h.nearestLine+1, h.nearest)
}

var errNoHeader = errors.New("the file is empty, or has no header")
