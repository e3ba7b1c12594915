package dsl

import "go/token"

// outline is what the printer needs from the tree. Its keys are offsets.
type outline struct {
	sections map[int]bool  // the start of each declaration, with its documentation
	starts   map[int]bool  // of declarations, statements and paths: any other line continues one
	groups   map[int]group // by the start of the name before them
}

// group is Go in parentheses: parameters, or else arguments.
type group struct {
	isParams bool
	args     []*Arg
}

func outlineOf(file *File) *outline {
	o := &outline{sections: map[int]bool{}, starts: map[int]bool{}, groups: map[int]group{}}
	for _, d := range file.Dataflows {
		o.declare(d.Span, d.Doc)
		o.function(d.Name, d.Body)
	}
	for _, d := range file.Pipelines {
		o.declare(d.Span, d.Doc)
		o.function(d.Name, d.Body)
	}
	for _, d := range file.Operators {
		o.declare(d.Span, d.Doc)
		for _, path := range d.Paths {
			o.starts[path.Pos.Offset] = true
		}
	}
	return o
}

func (o *outline) declare(span Span, doc []Comment) {
	o.starts[span.Pos.Offset] = true
	if len(doc) > 0 {
		span = doc[0].Span
	}
	o.sections[span.Pos.Offset] = true
}

func (o *outline) function(name Text, body *Block) {
	o.groups[name.Pos.Offset] = group{isParams: true}
	for statement := range body.All() {
		o.starts[statement.Range().Pos.Offset] = true
		switch s := statement.(type) {
		case *Chain:
			for _, call := range s.Calls {
				o.groups[call.Pos.Offset] = group{args: call.Args}
			}
		case *Stable:
			o.groups[s.Keyword.Pos.Offset] = group{args: s.Args}
		}
	}
}

// groupAfter gives the group that the current token opens, if it does.
func (p *printer) groupAfter(name lexeme) (group, bool) {
	g, found := p.groups[name.start]
	return g, found && p.at(token.LPAREN)
}
