package dsl

import (
	"bytes"
	"fmt"
	"go/token"
	"strings"
	"unicode/utf8"
)

// Limits on one .df file. Parse reports an error past any of them.
const (
	// MaxFileSize is the greatest size of a file, in bytes.
	MaxFileSize = 4 << 20
	// MaxBlockDepth is how deep loop and stable blocks may nest.
	MaxBlockDepth = 32
	// MaxBracketDepth is how deep brackets may nest in an argument or a parameter.
	MaxBracketDepth = 200
	// MaxErrors is how many mistakes Parse reports before it gives up.
	MaxErrors = 50
)

const byteOrderMark = "\uFEFF"

// Parse reads the .df file src, which positions will call path.
//
// The error, if any, is a Diagnostics. The File is never nil and holds what
// could be parsed: every declaration in it has a name, every Body is non-nil
// and every Chain has a source or a call.
//
// A leading byte order mark is dropped and CRLF is read as LF. Each Text and
// each Pos.Offset refers to the source as it is after that.
func Parse(path string, src []byte) (*File, error) {
	file, _, err := parse(path, src)
	return file, err
}

// Normalize gives the source as positions refer to it.
func Normalize(src []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(src, []byte(byteOrderMark)), []byte("\r\n"), []byte("\n"))
}

func parse(path string, src []byte) (*File, *parser, error) {
	file := &File{Path: path}
	if len(src) > MaxFileSize {
		return file, nil, Diagnostics{{
			Pos:     Pos{Filename: path, Line: 1, Column: 1},
			Message: fmt.Sprintf("this file is larger than the limit of %d MiB", MaxFileSize>>20),
			Notes:   []string{"split it into several .df files, and keep data in files of its own"},
		}}.Err()
	}
	p := newParser(path, string(Normalize(src)))
	if p.checkEncoding() {
		p.scan()
		p.pairBrackets()
		p.file(file)
	}
	return file, p, p.err()
}

// ParseStreamRef reads an argument's text as "name" or "name.port". It reports
// false if the text is anything else.
func ParseStreamRef(t Text) (*StreamRef, bool) {
	p := newParser(t.Pos.Filename, t.Value)
	p.scan()
	if !p.at(token.IDENT) {
		return nil, false
	}
	for i := range p.tokens {
		p.tokens[i].startsLine = false // inside an argument, a line's end ends nothing
	}
	ref, ok := p.streamRef()
	if !ok || !p.at(token.EOF) || len(p.errs) > 0 {
		return nil, false
	}
	for _, span := range []*Span{&ref.Span, &ref.Name.Span, &ref.Port.Span} {
		if span.Pos.IsValid() {
			*span = Span{rebase(span.Pos, t.Pos), rebase(span.End, t.Pos)}
		}
	}
	return ref, true
}

// rebase turns a position within a text that starts at origin into one in its file.
func rebase(pos, origin Pos) Pos {
	if pos.Line == 1 {
		pos.Column += origin.Column - 1
	}
	pos.Line += origin.Line - 1
	pos.Offset += origin.Offset
	return pos
}

// checkEncoding reports the first sign that the source is not UTF-8 text.
func (p *parser) checkEncoding() bool {
	const saveAsUTF8 = "save it as UTF-8"
	if strings.HasPrefix(p.src, "\xFF\xFE") || strings.HasPrefix(p.src, "\xFE\xFF") {
		p.errorAt(0, "this file is UTF-16, not UTF-8").Note(saveAsUTF8)
		return false
	}
	for offset, r := range p.src {
		switch {
		case r == '\n':
			p.lines.AddLine(offset + 1) // the scanner has not run yet
			continue
		case r == 0:
			p.errorAt(offset, "this file holds a NUL byte, so it is UTF-16 or not text").Note(saveAsUTF8)
		case r == utf8.RuneError && !strings.HasPrefix(p.src[offset:], string(utf8.RuneError)):
			p.errorAt(offset, "this file is not valid UTF-8: found the byte %#x", p.src[offset]).Note(saveAsUTF8)
		case r == '\uFEFF':
			p.errorAt(offset, "a byte order mark may only start a file").Note("delete this invisible character")
		case r == '\r':
			p.errorAt(offset, "expected a line feed after this carriage return").Note("save the file with LF or CRLF line endings")
		default:
			continue
		}
		return false
	}
	return true
}
