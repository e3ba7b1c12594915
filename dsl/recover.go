package dsl

import "go/token"

// isDeclaration reports whether the tokens from i on look like the head of a
// declaration. No statement and no Go code can look so.
func (p *parser) isDeclaration(i int) bool {
	if p.spelling(p.token(i)) == "durable" && !p.token(i+1).startsLine {
		i++
	}
	if !p.token(i + 1).isOnLine(token.IDENT) {
		return false
	}
	switch p.spelling(p.token(i)) {
	case "dataflow", "pipeline":
		return p.token(i + 2).isOnLine(token.LPAREN)
	case "operator":
		return p.token(i + 2).isOnLine(token.LBRACE)
	}
	return false
}

// isBoundary reports whether token i ends whatever is open: it is the end of
// the file, or a declaration at the left margin.
func (p *parser) isBoundary(i int) bool {
	t := p.token(i)
	return t.kind == token.EOF || t.startsLine && p.isDeclaration(i) && t.indent == 1
}

// skipStatement moves past the broken statement that starts at token first.
// It never moves back, so that parsing stays linear.
func (p *parser) skipStatement(first int) {
	head := p.tokens[first]
	unbalanced := false
	i := first
	for ; !p.isBoundary(i); i = p.after(i) {
		t := p.tokens[i]
		if i > first && i >= p.cursor && p.resumesAt(i, head, unbalanced) {
			break
		}
		// A malformed token may have swallowed a bracket.
		if t.kind == token.ILLEGAL || (t.opens() || t.closes()) && t.partner == unpaired {
			unbalanced = true
		}
		// A stray "{" takes the block's own "}" for its partner.
		if unbalanced || t.kind == token.LBRACE && (i == first || p.tokens[p.after(i)-1].indent < head.indent) {
			p.nesting.unsure = true
		}
	}
	p.cursor = max(p.cursor, i)
}

// resumesAt reports whether token i is past the broken statement that starts with head.
func (p *parser) resumesAt(i int, head lexeme, unbalanced bool) bool {
	t := p.tokens[i]
	switch {
	case t.kind == token.RBRACE:
		return t.partner != unpaired || t.startsLine && t.indent < head.indent
	case t.kind == token.SEMICOLON:
		return !head.kind.IsKeyword() // Go's for and if have semicolons of their own
	case !t.startsLine || t.closes():
		return false
	case unbalanced:
		return t.isWord() && t.indent <= head.indent
	}
	return t.isWord() && (p.tokens[i-1].endsGoLine || t.indent <= head.indent)
}

// skipDeclaration moves past the broken declaration that starts at token first.
func (p *parser) skipDeclaration(first int) {
	i := first
	if p.tokens[i].kind != token.EOF {
		i = p.after(i)
	}
	for !p.isBoundary(i) && (i < p.cursor || !p.mayStartDeclaration(i)) {
		i = p.after(i)
	}
	p.cursor = max(p.cursor, i)
}

// mayStartDeclaration also accepts Go's declarations and misspelt ones, which
// are mistakes of their own.
func (p *parser) mayStartDeclaration(i int) bool {
	t := p.tokens[i]
	if !t.startsLine || !t.isWord() {
		return false
	}
	return p.isDeclaration(i) || t.indent == 1 && (t.kind.IsKeyword() || p.token(i+1).isWordOnLine())
}

// braceAhead finds the "{" that ends the current line or starts the next.
func (p *parser) braceAhead(from int) (int, bool) {
	i := from
	for t := p.token(i); t.kind != token.LBRACE; t = p.token(i) {
		if t.endsStatement() || t.kind == token.OR || t.opens() && t.partner == unpaired {
			return 0, false
		}
		i = p.after(i)
	}
	// Step over the braces of a type, as in "interface{} {".
	for p.tokens[i].partner != unpaired && p.token(p.after(i)).isOnLine(token.LBRACE) {
		i = p.after(i)
	}
	return i, true
}

// seekBrace requires a "{" at the cursor. If other tokens come first it reports
// them and moves on to the brace, so that the body is still checked.
func (p *parser) seekBrace(advice string) bool {
	brace, found := p.braceAhead(p.cursor)
	switch {
	case p.current().isOnLine(token.LBRACE):
		return true
	case p.at(token.LBRACE):
		advice = `move the "{" up to this line`
	}
	p.expectedOnLine(`"{"`).Note("%s", advice)
	if found {
		p.cursor = brace
	}
	return found
}
