package dsl

import (
	"go/scanner"
	"go/token"
	"strings"
)

// lexeme is one Go token. Comments and implicit semicolons are not lexemes.
type lexeme struct {
	kind       token.Token // ILLEGAL for any token that the scanner complained of
	start, end int         // byte offsets
	partner    int         // index of the matching bracket, or unpaired
	indent     int         // the column of the first token on its line
	startsLine bool        // no token precedes it on its line; true of EOF
	endsGoLine bool        // Go puts an implicit semicolon after it
}

const unpaired = -1

func (t lexeme) isWord() bool { return t.kind == token.IDENT || t.kind.IsKeyword() }

func (t lexeme) isWordOnLine() bool { return t.isWord() && !t.startsLine }

func (t lexeme) isOnLine(kind token.Token) bool { return t.kind == kind && !t.startsLine }

// endsStatement reports whether a statement may end just before t.
func (t lexeme) endsStatement() bool {
	return t.startsLine || t.kind == token.SEMICOLON || t.kind == token.RBRACE
}

// scan fills in the tokens and comments, and reports malformed ones.
func (p *parser) scan() {
	var (
		s         scanner.Scanner
		complaint string // the first about the token being scanned
		badLine   int    // the last line reported: one stray quote can spoil several tokens
	)
	s.Init(p.lines, []byte(p.src), func(_ Pos, message string) {
		if complaint == "" {
			complaint = message
		}
	}, scanner.ScanComments)

	for !p.gaveUp() {
		complaint = ""
		pos, kind, literal := s.Scan()
		if kind == token.EOF {
			break
		}
		if literal == "" {
			literal = kind.String()
		}
		start := p.lines.Offset(pos)
		end := min(start+len(literal), len(p.src))
		switch {
		case kind == token.SEMICOLON && literal == "\n":
			p.tokens[len(p.tokens)-1].endsGoLine = true
		case kind == token.COMMENT && isWholeComment(literal):
			// Any complaint is about a //line directive, which means nothing here.
			p.comments = append(p.comments, p.text(start, end))
		case complaint != "":
			if line := p.position(start).Line; line != badLine {
				badLine = line
				p.errorAt(start, "%s", complaint).Note("%s", tokenAdvice(literal))
			}
			p.addToken(token.ILLEGAL, start, end)
		default:
			p.addToken(kind, start, end)
		}
	}
	p.tokens = append(p.tokens, lexeme{kind: token.EOF, start: len(p.src), end: len(p.src), partner: unpaired, startsLine: true})
}

func (p *parser) addToken(kind token.Token, start, end int) {
	t := lexeme{kind: kind, start: start, end: end, partner: unpaired}
	t.startsLine = len(p.tokens) == 0 || strings.Contains(p.src[last(p.tokens).end:start], "\n")
	if t.startsLine {
		t.indent = p.position(start).Column
	} else {
		t.indent = last(p.tokens).indent
	}
	p.tokens = append(p.tokens, t)
}

func isWholeComment(comment string) bool {
	return strings.HasPrefix(comment, "//") || strings.HasSuffix(comment[len("/*"):], "*/")
}

// tokenAdvice says how to mend a malformed token.
func tokenAdvice(literal string) string {
	switch literal[0] {
	case '/':
		return `close it with "*/"`
	case '#':
		return `a comment starts with "//"`
	case '`':
		return "close it with a back quote"
	case '"', '\'':
		return "write a string as Go does: in double quotes on one line, or in back quotes"
	}
	return "names, numbers and punctuation are written as in Go"
}
