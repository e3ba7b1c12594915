package delimited

import (
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/dfgen/dfgen/connectors/file/internal/text"
)

// closeAt gives the length of the rest of a record that is inside quotes where some
// lines start, or zero if it goes on past them.
func closeAt(lines string, separator byte) int {
	for i := 0; ; {
		closing := closingQuote(lines, i)
		if closing < 0 {
			return 0
		}
		end := closing + strings.IndexByte(lines[closing:], '\n') + 1
		if i = opening(lines[:end], closing+1, separator); i < 0 {
			return end
		}
	}
}

// opening finds where the next quoted cell's text starts, from an index outside quotes, or gives -1.
func opening(lines string, i int, separator byte) int {
	for {
		quote := strings.IndexByte(lines[i:], '"')
		if quote < 0 {
			return -1
		}
		before := i + quote - 1
		for before >= 0 && isBlank(lines[before]) && lines[before] != separator {
			before--
		}
		if i += quote + 1; before < 0 || lines[before] == separator || lines[before] == '\n' {
			return i
		}
	}
}

// endsInside reports whether some lines end inside quotes, given whether they start there.
func endsInside(lines string, inside bool, separator byte) bool {
	for i := 0; ; inside = !inside {
		if !inside {
			if i = opening(lines, i, separator); i < 0 {
				return false
			}
		} else if i = closingQuote(lines, i) + 1; i == 0 {
			return true
		}
	}
}

// outcome says whether a run of lines ends inside quotes, in each case of how it starts.
type outcome struct{ fromOutside, fromInside bool }

// nearBytes is how far back a part looks first.
const nearBytes = 16 << 10

// quotedStarts gives, for each part of a file, a function that tells whether its
// first line starts inside quotes.
//
// The lines just before a part are read both as if they began inside quotes and as
// if they began outside. Where quotes are common the two readings end alike, and
// that is the answer whatever came before. Otherwise all of the part before is read
// in both ways, and if that still depends on how it starts, that is asked in turn.
func quotedStarts(file *text.File, firstRow int64, separator byte) []func() (bool, error) {
	starts := make([]func() (bool, error), file.Parts())
	starts[0] = func() (bool, error) { return false, nil }
	for before := range len(starts) - 1 {
		starts[before+1] = sync.OnceValues(func() (bool, error) {
			start, end := file.Bounds(before)
			start = max(start, firstRow)
			result, err := readBothWays(file.Range(max(start, end-nearBytes), end), separator)
			if err == nil && result.fromOutside != result.fromInside {
				result, err = readBothWays(file.Range(start, end), separator)
			}
			if err != nil || result.fromOutside == result.fromInside {
				return result.fromOutside, err
			}
			inside, err := starts[before]()
			return inside == result.fromInside, err
		})
	}
	return starts
}

func readBothWays(lines *text.Reader, separator byte) (outcome, error) {
	for result := (outcome{false, true}); ; lines.Next = len(lines.Text) {
		if _, err := lines.Fill(); errors.Is(err, io.EOF) {
			return result, lines.Close()
		} else if err != nil {
			return result, errors.Join(err, lines.Close())
		}
		if strings.IndexByte(lines.Text, '"') >= 0 {
			result = outcome{endsInside(lines.Text, result.fromOutside, separator), endsInside(lines.Text, result.fromInside, separator)}
		}
	}
}
