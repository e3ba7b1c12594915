package lsp

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/uri"

	"github.com/dfgen/dfgen/dsl"
)

// document is a file's text, as [dsl.Normalize] gives it.
type document struct {
	uri     string // as the editor spells it
	path    string
	version int
	text    []byte
	// dir is empty unless dfgen would compile the document. Then only its syntax is checked.
	dir string
}

func newDocument(address string) *document {
	d := &document{uri: address, path: address}
	if parsed, err := uri.Parse(address); err == nil && parsed.IsFile() {
		d.path = filepath.Clean(parsed.FsPath())
		if name := filepath.Base(d.path); strings.HasSuffix(name, ".df") && name[0] != '.' && name[0] != '_' {
			d.dir = filepath.Dir(d.path)
		}
	}
	return d
}

// readDocument gives a file that the editor has not opened.
func readDocument(path string) *document {
	text, _ := os.ReadFile(path) // without it, a position is at the start of its line
	return &document{uri: uri.File(path).String(), path: path, text: dsl.Normalize(text)}
}

// line gives a line without its end, and the offset of its start. Past the last, it is empty.
func (d *document) line(number int) (text []byte, offset int) {
	for line := range bytes.Lines(d.text) {
		if number--; number < 0 {
			return bytes.TrimSuffix(line, []byte("\n")), offset
		}
		offset += len(line)
	}
	return nil, offset
}

func (d *document) offset(at position) int {
	line, start := d.line(at.Line)
	units := 0
	for i, r := range string(line) {
		if units >= at.Character {
			return start + i
		}
		units += utf16.RuneLen(r)
	}
	return start + len(line)
}

func countUnits(text []byte) int { return len(utf16.Encode(bytes.Runes(text))) }

// word gives the range of the name that starts at a position, or else of one character.
func (d *document) word(pos dsl.Pos) span {
	number := max(pos.Line-1, 0)
	line, _ := d.line(number)
	start := min(max(pos.Column-1, 0), len(line))
	rest := bytes.TrimLeftFunc(line[start:], func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	_, first := utf8.DecodeRune(line[start:])
	end := max(len(line)-len(rest), start+first)
	return span{position{number, countUnits(line[:start])}, position{number, countUnits(line[:end])}}
}

func (d *document) whole() span {
	lastLine := d.text[bytes.LastIndexByte(d.text, '\n')+1:]
	return span{End: position{bytes.Count(d.text, []byte("\n")), countUnits(lastLine)}}
}
