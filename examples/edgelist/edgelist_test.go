package edgelist_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/examples/edgelist"
)

func TestEdges(t *testing.T) {
	want := edgelist.Edge{From: 3, To: 70}
	for _, line := range []string{"3 70", "3\t70", "3,70", "  3 ,\t70 ", "3   70 # a, b", "3 70% note"} {
		if got, err := edgelist.Parse(line); got != want || err != nil || !edgelist.HasContent(line) {
			t.Errorf("%q: got %v, %v", line, got, err)
		}
	}
}

func TestBlanksAndComments(t *testing.T) {
	for _, line := range []string{"", " \t", "# 3 70", "  % 3 70"} {
		if edgelist.HasContent(line) {
			t.Errorf("%q has content", line)
		}
	}
}

func TestBadLinesAreQuoted(t *testing.T) {
	for _, line := range []string{"3", "3,", ",3,70", "3,,70", "3 70 1", "3 70,1", "-3 70", "3 7.5", "from,to", "3 18446744073709551616"} {
		_, err := edgelist.Parse(line)
		if !edgelist.HasContent(line) || err == nil || !strings.Contains(err.Error(), strconv.Quote(line)) {
			t.Errorf("%q: got %v", line, err)
		}
	}
}
