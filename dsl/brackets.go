package dsl

import "go/token"

// closerOf gives the bracket that closes kind, and whether kind opens one.
func closerOf(kind token.Token) (token.Token, bool) {
	switch kind {
	case token.LPAREN:
		return token.RPAREN, true
	case token.LBRACK:
		return token.RBRACK, true
	case token.LBRACE:
		return token.RBRACE, true
	}
	return token.ILLEGAL, false
}

func (t lexeme) opens() bool {
	_, ok := closerOf(t.kind)
	return ok
}

func (t lexeme) closes() bool {
	return t.kind == token.RPAREN || t.kind == token.RBRACK || t.kind == token.RBRACE
}

// pairBrackets gives each bracket its partner. That lets recovery step over a
// group, and tells a missing comma from a missing parenthesis.
//
// A closer that does not fit the innermost opener is either a stray, or shows
// that some openers were left unclosed. Layout decides: it is the latter if the
// closer shares a line with its own opener, or leads a line indented no deeper.
func (p *parser) pairBrackets() {
	var (
		waiting   = map[token.Token][]int{} // open brackets, by the closer they need
		lineStart int                       // index of the first token on this line
		leading   bool                      // this line has had only closers
	)
	for i, t := range p.tokens {
		if t.startsLine {
			lineStart, leading = i, true
		}
		leading = leading && t.closes()
		if p.isBoundary(i) {
			clear(waiting)
		}
		if closer, ok := closerOf(t.kind); ok {
			waiting[closer] = append(waiting[closer], i)
		}
		if !t.closes() || len(waiting[t.kind]) == 0 {
			continue
		}
		opener := last(waiting[t.kind])
		laidOutAsPair := opener >= lineStart || leading && t.indent <= p.tokens[opener].indent
		if !laidOutAsPair && opener != innermost(waiting) {
			continue
		}
		p.tokens[opener].partner, p.tokens[i].partner = i, opener
		for closer, openers := range waiting {
			for len(openers) > 0 && last(openers) >= opener {
				openers = openers[:len(openers)-1]
			}
			waiting[closer] = openers
		}
	}
}

func innermost(waiting map[token.Token][]int) int {
	index := unpaired
	for _, openers := range waiting {
		if len(openers) > 0 {
			index = max(index, last(openers))
		}
	}
	return index
}

func last[T any](list []T) T { return list[len(list)-1] }

// after gives the index past token i, or past the whole group that it opens.
func (p *parser) after(i int) int { return max(i, p.tokens[i].partner) + 1 }

// parenthesized consumes the "(" at the cursor, the Go tokens in it and its
// ")". It checks only what decides where they end.
func (p *parser) parenthesized() bool {
	open := []int{p.cursor}
	for p.cursor++; len(open) > 0; p.cursor++ {
		t, inner := p.current(), last(open)
		closer, _ := closerOf(p.tokens[inner].kind)
		switch {
		case t.kind == closer:
			open = open[:len(open)-1]
		case t.kind == token.ILLEGAL:
			return false
		case p.isBoundary(p.cursor), t.closes() && t.partner != unpaired:
			p.unclosed(inner)
			return false
		case t.closes():
			opener := p.position(p.tokens[inner].start)
			p.expected(quote(closer)).Note("%s: the %q to close is here", opener, p.tokens[inner].kind).
				Note("close that first, or see whether this %q lacks its opening bracket", t.kind)
			return false
		case p.breaksList(inner):
			p.brokenList(inner)
			return false
		case t.opens() && len(open) > MaxBracketDepth:
			p.errorAt(t.start, "brackets nest deeper than the limit of %d", MaxBracketDepth).
				Note("move this code to a .go file and refer to it by name")
			return false
		case t.opens():
			open = append(open, p.cursor)
		}
	}
	return true
}

// breaksList reports whether Go would see a semicolon at the cursor although
// the bracket at index opener allows none.
func (p *parser) breaksList(opener int) bool {
	switch p.tokens[opener-1].kind {
	case token.VAR, token.CONST, token.TYPE:
		return false
	}
	return p.tokens[opener].kind != token.LBRACE &&
		(p.at(token.SEMICOLON) || p.previous().endsGoLine && !p.at(token.COMMA))
}

func (p *parser) brokenList(opener int) {
	t := p.current()
	switch {
	case p.tokens[opener].partner == unpaired, t.isWord() && p.following().kind == token.ASSIGN:
		p.unclosed(opener)
	case t.kind == token.SEMICOLON:
		p.expected(`","`).Note("separate the items of a list with commas")
	case t.kind == token.PERIOD, t.kind.Precedence() > token.LowestPrec:
		p.expectedOnLine(`","`).Note("add a comma, or move the next line's %q up here to continue the expression", t.kind)
	default:
		p.expectedOnLine(`","`).Note("end the line with a comma")
	}
}

// unclosed reports the bracket at index opener.
func (p *parser) unclosed(opener int) {
	t := p.tokens[opener]
	closer, _ := closerOf(t.kind)
	p.errorAt(t.start, "this %q is never closed", t.kind).Note("add the missing %q", closer)
}

func quote(kind token.Token) string { return `"` + kind.String() + `"` }
