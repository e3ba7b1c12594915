package dsl

import (
	"errors"
	"go/build/constraint"
	"go/format"
	goparser "go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// header consumes the package clause and the imports, which are Go as they stand.
func (p *printer) header() string {
	p.cursor = 0
	for i := 0; p.tokens[i].kind != token.EOF && !p.starts[p.tokens[i].start]; i++ {
		if p.tokens[i].kind != token.SEMICOLON {
			p.cursor = i + 1
		}
	}
	p.printed = p.previous().end
	next := p.cursor
	for p.tokens[next].kind == token.SEMICOLON {
		next++
	}
	lastLine := p.position(p.printed).Line
	for _, c := range p.comments {
		if c.Pos.Offset >= p.printed && c.Pos.Offset < p.tokens[next].start && c.Pos.Line == lastLine {
			p.printed = c.End.Offset
		}
	}
	text := p.src[:p.printed]
	// gofmt would turn such a line, which means nothing here, into a constraint.
	if !slices.ContainsFunc(p.comments, func(c Comment) bool { return constraint.IsPlusBuild(c.Value) }) {
		text = p.gofmt(text, 0)
	}
	return strings.TrimRight(text, "\n") + "\n"
}

// formatGroup has gofmt print the group at the cursor, as part of a function's
// heading or of a call that is indented as deeply as the group's line.
func (p *printer) formatGroup(g group, indent int) string {
	start, end := p.current().start, p.tokens[p.current().partner].end
	before, after := "package p\n\nfunc _", "\n"
	if !g.isParams {
		before += "() {\n"
		for depth := 1; depth < indent; depth++ {
			tabs := strings.Repeat("\t", depth)
			before, after = before+tabs+"{\n", "\n"+tabs+"}"+after
		}
		before, after = before+strings.Repeat("\t", max(indent, 1))+"_", after+"}\n"
	}
	// To Go, an option is two arguments.
	written := []byte(p.src[start:end])
	for _, arg := range g.args {
		if arg.Label.Value != "" {
			written[p.tokens[p.indexAt(arg.Pos.Offset)+1].start-start] = ','
		}
	}
	text, fits := strings.CutPrefix(p.gofmt(before+string(written)+after, start-len(before)), before)
	text, alsoFits := strings.CutSuffix(text, after)
	if !fits || !alsoFits || !strings.HasPrefix(text, "(") || !strings.HasSuffix(text, ")") {
		return p.src[start:end] // gofmt has moved a comment out of it
	}
	return restoreLabels(text, g.args)
}

func (p *parser) indexAt(offset int) int {
	i, _ := slices.BinarySearchFunc(p.tokens, offset, func(t lexeme, offset int) int { return t.start - offset })
	return i
}

func restoreLabels(text string, args []*Arg) string {
	p, restored := newParser("", text), []byte(text)
	p.scan()
	p.pairBrackets()
	p.cursor = 1
	for _, arg := range args {
		if arg.Label.Value != "" {
			restored[p.following().start] = ':'
			p.cursor += 2
		}
		for !p.at(token.EOF) && !p.accept(token.COMMA) {
			p.cursor = p.after(p.cursor)
		}
	}
	return string(restored)
}

// gofmt formats a Go file whose start stands for an offset in the source. It
// reports a syntax error, and then gives the file as it is.
func (p *printer) gofmt(file string, origin int) string {
	if mistakes := goSyntaxErrors([]byte(file)); len(mistakes) > 0 {
		p.errorAt(min(max(origin+mistakes[0].Pos.Offset, 0), len(p.src)), "%s", mistakes[0].Msg)
		return file
	}
	// A comment in an odd place can make gofmt drop a comma that is needed.
	formatted, err := format.Source([]byte(file))
	if err != nil || len(goSyntaxErrors(formatted)) > 0 {
		return file
	}
	return string(formatted)
}

func goSyntaxErrors(file []byte) scanner.ErrorList {
	_, err := goparser.ParseFile(token.NewFileSet(), "", file, goparser.SkipObjectResolution)
	mistakes, _ := errors.AsType[scanner.ErrorList](err)
	return mistakes
}
