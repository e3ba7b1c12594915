package dsl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Diagnostic is one mistake in a program: where it is, what it is, and notes
// that show related places or say what to do.
type Diagnostic struct {
	Pos     Pos
	Message string
	Notes   []string
}

// Note adds an indented line below the message.
func (d *Diagnostic) Note(format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
	return d
}

// String gives "FILE:LINE:COL: message", and then the notes.
func (d *Diagnostic) String() string {
	return strings.Join(append([]string{fmt.Sprintf("%s: %s", d.Pos, d.Message)}, d.Notes...), "\n\t")
}

// Diagnostics collects mistakes, so that one run reports them all.
type Diagnostics []*Diagnostic

// Add records a mistake.
func (list *Diagnostics) Add(pos Pos, format string, args ...any) *Diagnostic {
	d := &Diagnostic{Pos: pos, Message: fmt.Sprintf(format, args...)}
	*list = append(*list, d)
	return d
}

// Err gives the list in source order without repeats, or nil if it is empty.
func (list Diagnostics) Err() error {
	if len(list) == 0 {
		return nil
	}
	sorted := slices.Clone(list)
	slices.SortStableFunc(sorted, func(a, b *Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.Pos.Filename, b.Pos.Filename),
			cmp.Compare(a.Pos.Line, b.Pos.Line),
			cmp.Compare(a.Pos.Column, b.Pos.Column),
		)
	})
	return slices.CompactFunc(sorted, func(a, b *Diagnostic) bool { return a.String() == b.String() })
}

// Error gives one diagnostic after another.
func (list Diagnostics) Error() string {
	lines := make([]string, len(list))
	for i, d := range list {
		lines[i] = d.String()
	}
	return strings.Join(lines, "\n")
}
