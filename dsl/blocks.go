package dsl

import "go/token"

// nesting is what the parser knows about the braces of one declaration.
type nesting struct {
	depth int
	// unsure is set once a mistake may have hidden a brace. A block that then
	// stays open is no news.
	unsure bool
	// suspect is the index of the first "{" whose "}" was indented like an outer
	// block's, or 0. If a brace proves to be missing, it is that one's.
	suspect int
}

// braced reads "{ item; item }" from the "{" at the cursor, and recovers from
// each item that fails. The construct that owns the braces starts at token head.
func (p *parser) braced(head int, item func() bool) bool {
	open := p.cursor
	p.cursor++
	for !p.at(token.RBRACE) {
		if p.isBoundary(p.cursor) || p.gaveUp() {
			p.unclosedBlock(open)
			return false
		}
		if first := p.cursor; !p.accept(token.SEMICOLON) && !item() {
			p.skipStatement(first)
		}
	}
	if t := p.current(); p.nesting.suspect == 0 && t.startsLine && t.indent < p.tokens[head].indent {
		p.nesting.suspect = open
	}
	p.cursor++
	return true
}

func (p *parser) unclosedBlock(open int) {
	if p.nesting.unsure {
		return
	}
	p.nesting.unsure = true
	if p.nesting.suspect != 0 {
		open = p.nesting.suspect
	}
	p.unclosed(open)
}

// block reads the statements of the construct that starts at token head. The
// Block is never nil.
func (p *parser) block(head int) (*Block, bool) {
	first := p.cursor
	block := new(Block)
	ok := p.nesting.depth <= MaxBlockDepth
	if ok {
		p.nesting.depth++
		ok = p.braced(head, func() bool { return p.statement(block) })
		p.nesting.depth--
	} else {
		p.errorAt(p.tokens[head].start, "blocks nest deeper than the limit of %d", MaxBlockDepth).
			Note("put some of these blocks side by side")
		p.nesting.unsure = true
		for !p.isBoundary(p.cursor) {
			p.cursor++
		}
	}
	block.Span = p.spanFrom(first)
	return block, ok
}

// statement adds one statement to block, or as much of it as makes sense.
func (p *parser) statement(block *Block) bool {
	first := p.cursor
	if p.isForeignStatement() {
		return false
	}
	name, ok := p.binding()
	if !ok {
		return false
	}
	var statement Statement
	switch {
	case p.atBlock("loop"):
		statement, ok = p.loop(first, name)
	case p.atBlock("stable"):
		statement, ok = p.stable(first, name)
	default:
		statement, ok = p.chain(first, name)
	}
	if statement != nil {
		block.Statements = append(block.Statements, statement)
	}
	return ok
}

// isForeignStatement reports a Go statement or a declaration inside a block.
func (p *parser) isForeignStatement() bool {
	t, next := p.current(), p.following()
	if p.isDeclaration(p.cursor) {
		p.errorAt(t.start, "a declaration cannot be inside a block").Note("move it to the top level of the file")
		return true
	}
	if t.kind == token.IDENT && next.isOnLine(token.COMMA) {
		p.errorAt(next.start, "a statement can have only one name").Note(`name the chain once, and read its other outputs as "name.port"`)
		return true
	}
	switch next.kind {
	case token.ASSIGN, token.DEFINE, token.OR, token.PERIOD:
		return false // a keyword here is meant as a stream's name
	}
	var advice string
	switch t.kind {
	case token.FOR:
		advice = `to iterate, write "loop { ... }" with a chain that ends in "feedback()"`
	case token.IF, token.SWITCH:
		advice = `to choose records, use "filter(...)" and its ".rest" output`
	case token.RETURN:
		advice = `a dataflow's results go to "sink(...)", and a pipeline's to "out = ..."`
	case token.VAR, token.CONST, token.TYPE, token.FUNC, token.GO, token.DEFER:
		advice = `name a stream with "name = ..."; Go code belongs in an argument or a .go file`
	default:
		return false
	}
	p.expected("a stream, an operator or a block").Note("%s", advice)
	return true
}

// binding reads "name =", if it is there.
func (p *parser) binding() (Text, bool) {
	sign := p.following()
	if !p.current().isWord() || !sign.isOnLine(token.ASSIGN) && !sign.isOnLine(token.DEFINE) && !sign.isOnLine(token.COLON) {
		return Text{}, true
	}
	name := p.name("a stream")
	// "outer: loop" is one mistake, which the loop reports.
	if sign.kind != token.ASSIGN && !p.isBlock(p.cursor+1, "loop") {
		p.expected(`"="`).Note(`name a stream with "%s = ..."`, name.Value)
	}
	p.cursor++
	if p.current().startsLine {
		p.expectedOnLine("a stream or an operator").Note(`start the chain on this line; it can break before or after a "|"`)
		return name, false
	}
	return name, true
}

func (p *parser) atBlock(word string) bool { return p.isBlock(p.cursor, word) }

// isBlock reports whether token i is word and heads a block. Otherwise the
// word is an ordinary name.
func (p *parser) isBlock(i int, word string) bool {
	if p.spelling(p.token(i)) != word {
		return false
	}
	_, found := p.braceAhead(i + 1)
	return found
}

func (p *parser) loop(first int, name Text) (Statement, bool) {
	const unnamed = `write "loop { ... }"; the streams named inside it can be read outside`
	p.cursor++
	if name.Value == "" && p.current().isOnLine(token.IDENT) && p.following().kind == token.LBRACE {
		name = p.take()
	}
	if name.Value != "" {
		p.errorAt(name.Pos.Offset, "a loop cannot have a name").Note(unnamed)
	}
	if !p.seekBrace(`write "loop { ... }", and bound its rounds with "feedback(limit: n)"`) {
		return nil, false
	}
	body, ok := p.block(first)
	return &Loop{Span: p.spanFrom(first), Body: body}, ok && p.endOfBlock()
}

func (p *parser) stable(first int, name Text) (Statement, bool) {
	stable := &Stable{Name: name, Keyword: p.take()}
	var ok bool
	if p.current().isOnLine(token.LPAREN) {
		if stable.Args, ok = p.args(); !ok {
			return nil, false
		}
	}
	if !p.seekBrace(`write "name = stable(options) { ... }"; the name and the options may be left out`) {
		return nil, false
	}
	stable.Body, ok = p.block(first)
	stable.Span = p.spanFrom(first)
	return stable, ok && p.endOfBlock()
}

func (p *parser) endOfBlock() bool {
	if p.at(token.OR) {
		p.errorAt(p.current().start, "a chain cannot continue from a block").Note("name a stream inside the block, and start a chain from that name")
		return false
	}
	return p.endOfStatement("the end of the line", "start the next statement on a new line")
}

func (p *parser) endOfStatement(what, advice string) bool {
	if p.current().endsStatement() {
		return true
	}
	p.expected(what).Note("%s", advice)
	return false
}
