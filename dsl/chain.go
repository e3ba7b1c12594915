package dsl

import "go/token"

const usePipe = `join operators with "|", as in "input(x) | map(f)"`

// chain reads the chain after "name =". It gives nil if not even the start of
// one is there.
func (p *parser) chain(first int, name Text) (Statement, bool) {
	chain := &Chain{Name: name}
	if !p.chainHead(chain) {
		return nil, false
	}
	ok := true
	for chain.Span = p.spanFrom(first); ok && p.pipe(); {
		if ok = p.pipedCall(chain); ok {
			chain.Span = p.spanFrom(first)
		}
	}
	return chain, ok && p.endOfChain(chain)
}

func (p *parser) chainHead(chain *Chain) bool {
	switch {
	case !p.current().isWord():
		p.expected("a stream or an operator").Note(`start a chain with a stream's name, or with a call such as "input(...)"`)
		return false
	case p.following().isOnLine(token.LPAREN):
		return p.call(chain)
	case p.isQualifiedCall():
		return false
	}
	var ok bool
	chain.Source, ok = p.streamRef()
	return ok
}

// isQualifiedCall reports "a.b(", which is a method call or a Go function.
func (p *parser) isQualifiedCall() bool {
	dot := p.following()
	if !dot.isOnLine(token.PERIOD) || !p.token(p.cursor+2).isWord() || !p.token(p.cursor+3).isOnLine(token.LPAREN) {
		return false
	}
	p.errorAt(dot.start, `an operator's name cannot follow a "."`).
		Note(usePipe + `; a Go function goes inside an operator's parentheses`)
	return true
}

func (p *parser) streamRef() (*StreamRef, bool) {
	first := p.cursor
	ref := &StreamRef{Name: p.name("a stream")}
	if p.acceptOnLine(token.PERIOD) {
		var ok bool
		if ref.Port, ok = p.nameOnLine("a port", `read an output as "name.port"`); !ok {
			return nil, false
		}
	}
	ref.Span = p.spanFrom(first)
	return ref, true
}

// pipe reads a "|", which may start a line, or reports a look-alike and takes it for one.
func (p *parser) pipe() bool {
	t, next := p.current(), p.following()
	width := 1
	switch {
	case (t.kind == token.OR || t.kind == token.SUB) && next.kind == token.GTR && next.start == t.end:
		width = 2
	case t.kind == token.OR:
		p.cursor++
		return true
	case t.kind != token.LOR:
		return false
	}
	p.cursor += width
	p.errorAt(t.start, `expected "|", found %q`, p.src[t.start:p.previous().end]).Note(usePipe)
	return true
}

// pipedCall reads what follows a "|".
func (p *parser) pipedCall(chain *Chain) bool {
	t, next := p.current(), p.following()
	switch {
	case !t.isWord(), t.startsLine && (next.isOnLine(token.ASSIGN) || next.isOnLine(token.LBRACE) || p.isDeclaration(p.cursor)):
		p.expectedOnLine(`an operator after "|"`).Note(`add a call such as "map(f)", or remove the "|"`)
		return false
	case p.atBlock("loop"), p.atBlock("stable"):
		p.errorAt(t.start, "a block cannot be part of a chain").Note("name the stream, and read that name inside the block")
		return false
	case next.isOnLine(token.LPAREN):
		return p.call(chain)
	case p.isQualifiedCall():
		return false
	}
	name := p.take().Value
	d := p.expectedOnLine(`"(" after ` + name)
	if next.isOnLine(token.LBRACK) {
		d.Note("remove the type arguments: record types are inferred")
	} else {
		d.Note(`only an operator can follow "|": write "%s(...)", with parentheses even if it has no arguments`, name)
	}
	return p.at(token.OR) || p.current().endsStatement() && !p.at(token.LPAREN)
}

// call reads "name(args)".
func (p *parser) call(chain *Chain) bool {
	first := p.cursor
	call := new(Call)
	if p.at(token.MAP) {
		call.Name = p.take()
	} else {
		call.Name = p.name("an operator")
	}
	var ok bool
	if call.Args, ok = p.args(); !ok {
		return false
	}
	call.Span = p.spanFrom(first)
	chain.Calls = append(chain.Calls, call)
	return true
}

func (p *parser) endOfChain(chain *Chain) bool {
	const what = `"|" or the end of the line`
	switch t := p.current(); {
	case t.kind == token.PERIOD && !p.token(p.cursor+2).isOnLine(token.LPAREN):
		p.expected(what).Note(`to read another output, name the chain and then write "name.port"`)
		return false
	case t.kind == token.PERIOD:
		p.expected(`"|"`).Note(usePipe)
		return false
	case t.closes():
		return p.endOfStatement(what, "remove it: it closes nothing")
	case t.kind == token.COMMA:
		return p.endOfStatement(what, "put each statement on a line of its own, with no comma")
	case t.kind == token.LBRACE:
		return p.endOfStatement(what, `only "loop" and "stable" take a block`)
	case t.kind == token.ARROW && len(chain.Calls) == 0:
		return p.endOfStatement(what, `name a stream with "name = ..."`)
	}
	return p.endOfStatement(what, usePipe)
}

// args reads "(arg, arg)" from the "(" at the cursor.
func (p *parser) args() ([]*Arg, bool) {
	open := p.cursor
	if !p.parenthesized() {
		return nil, false
	}
	closing := p.cursor - 1
	var args []*Arg
	for p.cursor = open + 1; p.cursor < closing; p.accept(token.COMMA) {
		if arg := p.arg(closing); arg != nil {
			args = append(args, arg)
		}
	}
	p.cursor = closing + 1
	return args, true
}

// arg reads up to the next top-level comma, or to token closing. It gives nil
// if there is no value.
func (p *parser) arg(closing int) *Arg {
	first := p.cursor
	arg := new(Arg)
	if sign := p.following().kind; p.current().isWord() && (sign == token.COLON || sign == token.ASSIGN || sign == token.DEFINE) {
		arg.Label = p.name("an argument")
		switch {
		case sign == token.COLON:
		case p.following().kind == token.GTR:
			p.errorAt(p.current().start, `Go has no "=>"`).Note(`write an expression in which "it" is the record, or a func literal`)
		case arg.Label.Value == "it":
			p.errorAt(p.current().start, `an argument cannot assign to "it"`).Note(`to compare, write "=="`)
		default:
			p.expected(`":"`).Note(`write an option as "%s: value"`, arg.Label.Value)
		}
		p.cursor++
	}
	value := p.cursor
	for p.cursor < closing && !p.at(token.COMMA) {
		p.cursor = p.after(p.cursor)
	}
	switch p.cursor {
	case first:
		p.expected("an argument").Note("remove the extra comma")
		return nil
	case value:
		p.expected("a value for " + arg.Label.Value).Note("add one, or remove the option")
		return nil
	}
	arg.Text = p.textFrom(value)
	arg.Span = p.spanFrom(first)
	return arg
}
