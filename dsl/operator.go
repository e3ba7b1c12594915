package dsl

import (
	"go/token"
	"strconv"
)

const (
	operatorForm = `write "operator Name { input -> output }"`
	pathForm     = `write each line as "input, ... -> output, ...", then "+ 1" if time advances`
	advanceForm  = `write "+ 1", or one count for each time coordinate, as in "+ (0, 1)"`
)

func (p *parser) operator(f *File) bool {
	first := p.cursor
	d := &Operator{Doc: p.doc()}
	var ok bool
	d.Name, ok = p.declaredName("an operator", operatorForm)
	if !ok || !p.seekBrace(operatorForm+"; its settings are fields of its Go type") {
		return false
	}
	ok = p.braced(first, func() bool {
		path, ok := p.path()
		if ok {
			d.Paths = append(d.Paths, path)
		}
		return ok && p.endOfStatement("the end of the line", pathForm)
	})
	d.Span = p.spanFrom(first)
	f.Operators = append(f.Operators, d)
	return ok
}

func (p *parser) path() (*Path, bool) {
	first := p.cursor
	path := &Path{Notify: p.atWord("notify") && p.following().isWordOnLine()}
	if path.Notify {
		p.cursor++
	}
	var ok bool
	if path.Inputs, ok = p.names("a port", pathForm); !ok || !p.arrow() {
		return nil, false
	}
	if p.current().isWordOnLine() {
		if path.Outputs, ok = p.names("a port", pathForm); !ok {
			return nil, false
		}
	}
	if p.current().isOnLine(token.ADD) {
		if path.Advance, ok = p.advance(); !ok {
			return nil, false
		}
	}
	path.Span = p.spanFrom(first)
	return path, true
}

// arrow reads "->", which is two tokens to Go.
func (p *parser) arrow() bool {
	t, next := p.current(), p.following()
	switch {
	case t.isOnLine(token.SUB) && next.kind == token.GTR && next.start == t.end:
		p.cursor += 2
		return true
	case t.isOnLine(token.ARROW):
		p.expected(`"->"`).Note(`put the inputs first, as in "input -> output"`)
	default:
		p.expectedOnLine(`"->"`).Note(pathForm)
	}
	return false
}

func (p *parser) advance() (*Advance, bool) {
	first := p.cursor
	p.cursor++
	advance := &Advance{Tuple: p.acceptOnLine(token.LPAREN)}
	for {
		count, ok := p.count(advance.Tuple)
		if !ok {
			return nil, false
		}
		advance.Counts = append(advance.Counts, count)
		if !advance.Tuple || !p.accept(token.COMMA) || p.at(token.RPAREN) {
			break
		}
	}
	if advance.Tuple && !p.accept(token.RPAREN) {
		p.expectedOnLine(`"," or ")"`).Note(advanceForm)
		return nil, false
	}
	advance.Span = p.spanFrom(first)
	return advance, true
}

func (p *parser) count(inTuple bool) (uint64, bool) {
	t := p.current()
	if t.kind != token.INT || t.startsLine && !inTuple {
		p.expectedOnLine("a whole number, 0 or more").Note(advanceForm)
		return 0, false
	}
	count, err := strconv.ParseUint(p.take().Value, 0, 64)
	if err != nil {
		p.errorAt(t.start, "this advance does not fit in 64 bits").Note("use a smaller number")
	}
	return count, err == nil
}
