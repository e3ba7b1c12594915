// Package edgelist parses the files that the graph examples read. A line has
// two node numbers, with spaces, tabs or a comma between them. Blank lines are
// allowed, and a comment runs from # or % to the end of its line.
package edgelist

import (
	"fmt"
	"strconv"
	"strings"
)

// Edge leads from one node to another.
type Edge struct{ From, To uint64 }

// HasContent reports whether a line has more than white space and a comment.
func HasContent(line string) bool { return content(line) != "" }

// Parse reads the edge on a line. Its error quotes the start of the line.
func Parse(line string) (Edge, error) {
	text := content(line)
	first, second, found := strings.Cut(text, ",")
	if gap := strings.IndexAny(text, " \t"); !found && gap >= 0 {
		first, second = text[:gap], text[gap:]
	}
	from, fromErr := strconv.ParseUint(strings.TrimSpace(first), 10, 64)
	to, toErr := strconv.ParseUint(strings.TrimSpace(second), 10, 64)
	if fromErr != nil || toErr != nil {
		return Edge{}, fmt.Errorf(`the line %.80q is not an edge: write two node numbers, as in "3 7", or start a comment with #`, line)
	}
	return Edge{from, to}, nil
}

func content(line string) string {
	if comment := strings.IndexAny(line, "#%"); comment >= 0 {
		line = line[:comment]
	}
	return strings.TrimSpace(line)
}
