package dsl

import (
	"fmt"
	"go/token"
)

// parser is a cursor over the tokens of one file.
//
// A method that gives false has reported why, and leaves recovery to the loop
// over statements or declarations above it.
type parser struct {
	src      string
	lines    *token.File
	tokens   []lexeme // ends with EOF
	comments []Comment
	cursor   int // index of the next token
	errs     Diagnostics
	nesting  nesting // of the current declaration
}

func newParser(path, src string) *parser {
	return &parser{src: src, lines: token.NewFileSet().AddFile(path, -1, len(src))}
}

// position ignores //line directives, which the scanner has recorded.
func (p *parser) position(offset int) Pos {
	return p.lines.PositionFor(p.lines.Pos(offset), false)
}

func (p *parser) text(start, end int) Text {
	return Text{Span{p.position(start), p.position(end)}, p.src[start:end]}
}

// textFrom gives the source from token first to the last token consumed.
func (p *parser) textFrom(first int) Text {
	return p.text(p.tokens[first].start, p.previous().end)
}

func (p *parser) spanFrom(first int) Span { return p.textFrom(first).Span }

func (p *parser) spelling(t lexeme) string { return p.src[t.start:t.end] }

// token gives the token at index i, or EOF past the end.
func (p *parser) token(i int) lexeme { return p.tokens[min(i, len(p.tokens)-1)] }

func (p *parser) current() lexeme { return p.token(p.cursor) }

func (p *parser) following() lexeme { return p.token(p.cursor + 1) }

func (p *parser) previous() lexeme { return p.token(max(p.cursor-1, 0)) }

func (p *parser) at(kind token.Token) bool { return p.current().kind == kind }

func (p *parser) atWord(word string) bool { return p.spelling(p.current()) == word }

// take consumes the current token, which is not EOF.
func (p *parser) take() Text {
	p.cursor++
	return p.textFrom(p.cursor - 1)
}

// accept consumes the current token if it is of this kind.
func (p *parser) accept(kind token.Token) bool {
	if !p.at(kind) {
		return false
	}
	p.cursor++
	return true
}

// acceptOnLine is accept for a token that must be on the previous token's line.
func (p *parser) acceptOnLine(kind token.Token) bool {
	return !p.current().startsLine && p.accept(kind)
}

// name consumes a name. A Go keyword is reported but taken, so that parsing goes on.
func (p *parser) name(role string) Text {
	if t := p.current(); t.kind.IsKeyword() {
		p.errorAt(t.start, "%q is a Go keyword, so it cannot name %s", t.kind, role).Note("choose another name")
	}
	return p.take()
}

// nameOnLine requires a name on the previous token's line.
func (p *parser) nameOnLine(role, advice string) (Text, bool) {
	if !p.current().isWordOnLine() {
		p.expectedOnLine("the name of "+role).Note("%s", advice)
		return Text{}, false
	}
	return p.name(role), true
}

// names reads "name, name, ...". The list may break after a comma, and end
// with one before a parenthesis.
func (p *parser) names(role, advice string) ([]Text, bool) {
	var names []Text
	for p.current().isWord() {
		names = append(names, p.name(role))
		if !p.acceptOnLine(token.COMMA) || p.at(token.RPAREN) {
			return names, true
		}
	}
	p.expected("the name of "+role).Note("%s", advice)
	return nil, false
}

// report is a mistake that notes can be added to. The zero report is a muted one.
type report struct{ diagnostic *Diagnostic }

// Note says what to do about the mistake.
func (r report) Note(format string, args ...any) report {
	if r.diagnostic == nil {
		return r
	}
	return report{r.diagnostic.Note(format, args...)}
}

func (p *parser) gaveUp() bool { return len(p.errs) > MaxErrors }

// errorAt reports a mistake, unless there are too many already.
func (p *parser) errorAt(offset int, format string, args ...any) report {
	if p.gaveUp() {
		return report{}
	}
	return report{p.errs.Add(p.position(offset), format, args...)}
}

// expected reports that the current token is the wrong one.
func (p *parser) expected(what string) report {
	t := p.current()
	switch t.kind {
	case token.ILLEGAL: // the scanner has reported it
		return report{}
	case token.EOF:
		return p.errorAt(min(p.previous().end, t.start), "expected %s, found the end of the file", what)
	}
	const longestQuote = 40
	return p.errorAt(t.start, "expected %s, found %.*q", what, longestQuote, p.spelling(t))
}

// expectedOnLine is expected for something that had to be on the previous token's line.
func (p *parser) expectedOnLine(what string) report {
	if p.current().startsLine {
		return p.errorAt(p.previous().end, "expected %s, found the end of the line", what)
	}
	return p.expected(what)
}

// err gives the mistakes in order. The one past the limit becomes a notice.
func (p *parser) err() error {
	if p.gaveUp() {
		last := p.errs[0].Pos
		for _, d := range p.errs {
			if d.Pos.Offset > last.Offset {
				last = d.Pos
			}
		}
		p.errs[MaxErrors] = &Diagnostic{
			Pos:     last,
			Message: fmt.Sprintf("too many errors: stopped after %d", MaxErrors),
			Notes:   []string{"fix those above and run again"},
		}
	}
	return p.errs.Err()
}
