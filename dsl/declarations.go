package dsl

import (
	"go/token"
	"strconv"
)

const (
	dataflowForm = `write "dataflow Name(parameters) { ... }"`
	pipelineForm = `write "pipeline Name(parameters) { ... }"`
)

func (p *parser) file(f *File) {
	f.Comments = p.comments
	f.Constraint = p.buildConstraint()
	p.packageClause(f)
	importsAllowed := true
	for !p.at(token.EOF) && !p.gaveUp() {
		if p.accept(token.SEMICOLON) {
			continue
		}
		first := p.cursor
		p.nesting = nesting{}
		var ok bool
		if p.at(token.IMPORT) {
			if !importsAllowed {
				p.errorAt(p.current().start, "imports must come before the declarations").Note("move this up, below the package clause")
			}
			ok = p.imports(f)
		} else {
			ok = p.declaration(f)
			importsAllowed = importsAllowed && !ok
		}
		// What trails a declaration that lost a bracket is part of that mistake.
		if !ok || p.nesting.unsure || !p.endOfLine() {
			p.skipDeclaration(first)
		}
	}
}

func (p *parser) endOfLine() bool {
	if p.current().startsLine || p.at(token.SEMICOLON) {
		return true
	}
	p.expected("the end of the line").Note("remove it, or start a new line")
	return false
}

func (p *parser) packageClause(f *File) {
	const advice = `start the file with "package name", as the .go files beside it do`
	if !p.accept(token.PACKAGE) {
		p.expected(`"package"`).Note(advice)
		if !p.at(token.IMPORT) && !p.isDeclaration(p.cursor) {
			p.skipDeclaration(0)
		}
		return
	}
	var ok bool
	if f.Package, ok = p.nameOnLine("a package", advice); !ok || !p.endOfLine() {
		p.skipDeclaration(0)
	}
}

func (p *parser) imports(f *File) bool {
	p.cursor++
	open := p.cursor
	if !p.accept(token.LPAREN) {
		return p.importSpec(f)
	}
	for !p.accept(token.RPAREN) {
		if p.accept(token.SEMICOLON) {
			continue
		}
		if p.isBoundary(p.cursor) || p.gaveUp() {
			p.unclosed(open)
			return false
		}
		ok := p.importSpec(f)
		if ok && !p.atImportEnd() {
			p.expected("the end of the line").Note("put each import on a line of its own, with no comma")
			ok = false
		}
		if !ok {
			for !p.atImportEnd() {
				p.cursor++
			}
		}
	}
	return true
}

func (p *parser) atImportEnd() bool {
	return p.current().startsLine || p.at(token.SEMICOLON) || p.at(token.RPAREN)
}

// importSpec consumes at least one token unless it is at a boundary.
func (p *parser) importSpec(f *File) bool {
	first := p.cursor
	spec := new(Import)
	if (p.at(token.IDENT) || p.at(token.PERIOD)) && p.following().isOnLine(token.STRING) {
		spec.Name = p.take()
	}
	if p.at(token.STRING) {
		spec.Path, _ = strconv.Unquote(p.spelling(p.current())) // the scanner has checked it
	}
	if spec.Path == "" {
		p.expected("an import path").Note(`write it in quotes, as in "strings"`)
		if !p.isBoundary(p.cursor) {
			p.cursor++
		}
		return false
	}
	p.cursor++
	spec.Span = p.spanFrom(first)
	f.Imports = append(f.Imports, spec)
	return true
}

func (p *parser) declaration(f *File) bool {
	switch t := p.current(); p.spelling(t) {
	case "durable", "dataflow":
		return p.dataflow(f)
	case "pipeline":
		return p.pipeline(f)
	case "operator":
		return p.operator(f)
	case "func":
		p.expected(`"dataflow"`).Note(dataflowForm + ", or move a Go function to a .go file in this package")
	case "type", "var", "const":
		p.errorAt(t.start, "a .df file cannot hold a Go %s declaration", t.kind).Note("move it to a .go file in this package")
	case "}":
		p.errorAt(t.start, `this "}" closes nothing`).Note(`remove it, or add the missing "{" above`)
	default:
		d := p.expected(`"dataflow", "pipeline" or "operator"`)
		if p.following().isWordOnLine() {
			d.Note("start each declaration with one of those words")
		} else {
			d.Note(`statements belong inside a dataflow; look for an extra "}" above`)
		}
	}
	return false
}

func (p *parser) dataflow(f *File) bool {
	first := p.cursor
	d := &Dataflow{Doc: p.doc(), Durable: p.atWord("durable")}
	if d.Durable {
		p.cursor++
		if !p.atWord("dataflow") || p.current().startsLine {
			p.expectedOnLine(`"dataflow" after "durable"`).Note(`only a dataflow can be durable: write "durable dataflow Name(parameters) { ... }"`)
			return false
		}
	}
	var ok bool
	if d.Name, d.Params, ok = p.signature("a dataflow", dataflowForm); !ok {
		return false
	}
	if p.atWord("time") && p.following().isOnLine(token.LPAREN) && !p.current().startsLine {
		if d.Time, ok = p.coordinates(); !ok {
			return false
		}
	}
	if !p.seekBrace(dataflowForm + "; it has no results") {
		return false
	}
	d.Body, ok = p.block(first)
	d.Span = p.spanFrom(first)
	f.Dataflows = append(f.Dataflows, d)
	return ok
}

func (p *parser) coordinates() ([]Text, bool) {
	const advice = `list the coordinates, as in "time(system, event)"`
	p.cursor += 2 // "time" and "("
	names, ok := p.names("a time coordinate", advice)
	if ok && !p.accept(token.RPAREN) {
		p.expectedOnLine(`"," or ")"`).Note(advice)
		return nil, false
	}
	return names, ok
}

func (p *parser) pipeline(f *File) bool {
	first := p.cursor
	d := &Pipeline{Doc: p.doc()}
	var ok bool
	d.Name, d.Params, ok = p.signature("a pipeline", pipelineForm)
	if !ok || !p.seekBrace(pipelineForm+`; it reads "in" and defines "out", at its caller's time`) {
		return false
	}
	d.Body, ok = p.block(first)
	d.Span = p.spanFrom(first)
	f.Pipelines = append(f.Pipelines, d)
	return ok
}

// declaredName reads a declaration's keyword and name.
func (p *parser) declaredName(role, form string) (Text, bool) {
	p.cursor++
	name, ok := p.nameOnLine(role, form)
	if t := p.current(); ok && t.isOnLine(token.LBRACK) && p.following().isWord() {
		p.errorAt(t.start, "%s cannot have type parameters", role).
			Note("remove them: record types are inferred, and a pipeline is checked anew at each use")
		p.cursor = p.after(p.cursor)
		ok = t.partner != unpaired
	}
	return name, ok
}

// signature reads "keyword name(params)".
func (p *parser) signature(role, form string) (name, params Text, ok bool) {
	if name, ok = p.declaredName(role, form); !ok {
		return name, params, false
	}
	open := p.current()
	if !open.isOnLine(token.LPAREN) {
		p.expectedOnLine(`"("`).Note("%s, even with no parameters", form)
		return name, params, open.isOnLine(token.LBRACE)
	}
	if !p.parenthesized() {
		return name, params, false
	}
	return name, p.text(open.end, p.previous().start), true
}
