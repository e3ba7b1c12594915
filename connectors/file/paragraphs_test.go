package file_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/connectors/file"
)

func TestParagraphs(t *testing.T) {
	want := []string{"a\n b", "c"}
	for _, text := range []string{"a\n b\n\nc", "\uFEFF\r\n\r\na\r\n b\r\n \t\r\n\r\nc\r\n\r\n", gzipped(t, "a\n b\n\nc\n")} {
		readAll(t, file.Paragraphs(tempFile(t, text)), 1).is(t, want)
		resumeOften(t, file.Paragraphs(tempFile(t, text)), 1).is(t, want)
	}
	readAll(t, file.Paragraphs(tempFile(t, "\n\n")), 1).is(t, nil)
}

func TestParagraphsOnBoundaries(t *testing.T) {
	for _, boundary := range []int{1 << 10, splitBytes} { // of the first read, and of the first split
		for shift := -1; shift < 10; shift++ {
			want := []string{strings.Repeat("a line.\n", boundary/8-2) + strings.Repeat("x", 16-shift), "y\nz", "~"}
			got := resumeOften(t, file.Paragraphs(tempFile(t, want[0]+"\n\n"+want[1]+"\n\n\n"+want[2])), 1)
			if slices.Sort(got.records); !slices.Equal(got.records, want) {
				t.Errorf("%d before %d: got %.20q", shift, boundary, got.records)
			}
		}
	}
}
