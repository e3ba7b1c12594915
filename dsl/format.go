package dsl

import (
	"fmt"
	"go/token"
	"strings"
	"unicode/utf8"
)

// mostPasses bounds the search for a stable layout. One pass is not always
// enough, because gofmt may break a line that a block around it was on.
const mostPasses = 8

// Format gives a .df file in the standard layout: indented with tabs, with the
// Go in it as gofmt prints it, and with its comments and line breaks kept.
//
// Syntax errors come as [Diagnostics].
func Format(path string, src []byte) ([]byte, error) {
	for pass := range mostPasses {
		formatted, err := formatOnce(path, src)
		switch {
		case err != nil && pass > 0 && len(src) <= MaxFileSize:
			return nil, fmt.Errorf("%s: formatting would break this file, which is a fault in dfgen: %s", path, err.Error())
		case err != nil:
			return nil, err
		case formatted == string(src):
			return src, nil
		}
		src = []byte(formatted)
	}
	return src, nil
}

func formatOnce(path string, src []byte) (string, error) {
	file, p, err := parse(path, src)
	if err != nil {
		return "", err
	}
	formatted := newPrinter(p, file).print()
	return formatted, p.err()
}

// printer lays out the tokens and comments of a file that has no mistakes.
type printer struct {
	*parser
	*outline
	lines   []line
	depth   int    // of braces
	printed int    // the offset up to which the source has been dealt with
	last    lexeme // the last token printed; of kind COMMENT after one
	unread  []Comment
}

// line is one line of output, but for those that Go code or a comment goes on to.
type line struct {
	indent  int
	pieces  []string
	comment string // the one that ends it, after some code
}

func newPrinter(p *parser, file *File) *printer {
	return &printer{parser: p, outline: outlineOf(file), unread: p.comments}
}

func (p *printer) print() string {
	header := p.header()
	for ; !p.at(token.EOF); p.cursor++ {
		t := p.current()
		p.printComments(t)
		if p.isNeedless(t) {
			continue
		}
		p.place(t)
		switch t.kind {
		case token.LBRACE:
			p.depth++
		case token.RBRACE:
			p.depth--
		}
		text := p.spelling(t)
		if group, isGo := p.groupAfter(p.previous()); isGo {
			text = p.formatGroup(group, last(p.lines).indent)
			p.cursor = t.partner
		}
		p.write(text, p.current())
	}
	p.printComments(p.current())
	return header + joinLines(p.lines)
}

// isNeedless reports whether the current token is a separator with nothing to separate.
func (p *printer) isNeedless(t lexeme) bool {
	next := p.following()
	switch t.kind {
	case token.SEMICOLON:
		first := p.previous().kind == token.LBRACE || p.previous().kind == token.SEMICOLON && p.last.kind == token.LBRACE
		return p.depth == 0 || first || t.startsLine || next.endsStatement()
	case token.COMMA:
		return next.isOnLine(token.RPAREN)
	}
	return false
}

func (p *printer) printComments(next lexeme) {
	for ; len(p.unread) > 0 && p.unread[0].Pos.Offset < next.start; p.unread = p.unread[1:] {
		c := p.unread[0]
		if c.Pos.Offset < p.printed { // gofmt has printed it
			continue
		}
		indent := p.indentOf(next)
		if next.closes() {
			indent++
		}
		text := strings.TrimRight(c.Value, " \t")
		comment := lexeme{kind: token.COMMENT, start: c.Pos.Offset, end: c.End.Offset}
		if !p.breakLine(comment, indent) {
			if strings.HasPrefix(text, "//") {
				p.lines[len(p.lines)-1].comment, text = text, ""
			} else {
				text = " " + text
			}
		}
		p.write(text, comment)
	}
}

// place starts a line for a token, or puts a space before it if it needs one.
func (p *printer) place(t lexeme) {
	if p.breakLine(t, p.indentOf(t)) {
		return
	}
	switch before := p.last.kind; {
	case t.kind == token.COMMA, t.kind == token.SEMICOLON, t.kind == token.RPAREN, t.kind == token.PERIOD:
	case before == token.LPAREN, before == token.PERIOD, before == token.SUB:
	case t.kind == token.LPAREN && p.last.isWord(), t.kind == token.RBRACE && before == token.LBRACE:
	default:
		p.write(" ", p.last)
	}
}

// breakLine starts a line if one is due before t, and keeps at most one blank line.
func (p *printer) breakLine(t lexeme, indent int) bool {
	breaks := min(strings.Count(p.src[p.printed:t.start], "\n"), 2)
	switch {
	case p.sections[t.start], len(p.lines) == 0:
		breaks = 2
	case t.kind != token.COMMENT && p.isInsideEdge(t):
		breaks = max(breaks, 1)
	}
	if breaks == 2 {
		p.lines = append(p.lines, line{})
	}
	if breaks > 0 {
		p.lines = append(p.lines, line{indent: indent})
	}
	return breaks > 0
}

// isInsideEdge reports whether the current token starts or ends a block of several lines.
func (p *printer) isInsideEdge(t lexeme) bool {
	brace := t
	if t.kind != token.RBRACE {
		brace = p.previous()
	}
	isBrace := brace.kind == token.LBRACE || t.kind == token.RBRACE
	return isBrace && p.position(brace.start).Line != p.position(p.tokens[brace.partner].start).Line
}

func (p *printer) indentOf(t lexeme) int {
	switch {
	case t.kind == token.RBRACE:
		return p.depth - 1
	case p.starts[t.start], t.kind == token.RPAREN, t.kind == token.EOF, t.kind == token.SEMICOLON:
		return p.depth
	}
	return p.depth + 1
}

func (p *printer) write(text string, t lexeme) {
	l := &p.lines[len(p.lines)-1]
	l.pieces, p.last, p.printed = append(l.pieces, text), t, t.end
}

// joinLines lines up the comments that end neighbouring lines.
func joinLines(lines []line) string {
	var out strings.Builder
	code := make([]string, len(lines))
	for i, l := range lines {
		code[i] = strings.Join(l.pieces, "")
	}
	aligns := func(i int) bool { return lines[i].comment != "" && !strings.Contains(code[i], "\n") }
	width, end := 0, 0
	for i, l := range lines {
		if i >= end {
			width = utf8.RuneCountInString(code[i])
			for end = i + 1; end < len(lines) && aligns(i) && aligns(end) && lines[end].indent == l.indent; end++ {
				width = max(width, utf8.RuneCountInString(code[end]))
			}
		}
		if code[i] != "" {
			out.WriteString(strings.Repeat("\t", l.indent) + code[i])
		}
		if l.comment != "" {
			out.WriteString(strings.Repeat(" ", 1+width-utf8.RuneCountInString(code[i])) + l.comment)
		}
		out.WriteByte('\n')
	}
	return out.String()
}
