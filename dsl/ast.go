// Package dsl turns the text of a .df file into a syntax tree, formats it, and holds
// the diagnostics that every stage of the compiler reports.
//
// The tree knows no operator: arguments stay as text until the planner decides
// whether each is a stream, a keyword or Go.
package dsl

import (
	"go/token"
	"iter"
)

// Pos is a place in a .df file. Columns count bytes from 1, as Go's do.
type Pos = token.Position

// Span is the range of a piece of syntax. End is just past its last byte.
type Span struct{ Pos, End Pos }

// Text is a piece of the source, verbatim: a name, or a run of Go tokens.
type Text struct {
	Span
	Value string
}

// Comment is one // or /* */ comment, with its markers.
type Comment = Text

// File is one .df file.
type File struct {
	Path       string
	Constraint string // the //go:build line, if there is one
	Package    Text
	Imports    []*Import
	Operators  []*Operator
	Pipelines  []*Pipeline
	Dataflows  []*Dataflow
	Comments   []Comment // all of them, in order
}

// Import is one Go import spec.
type Import struct {
	Span
	Name Text // empty when the import is not renamed
	Path string
}

// Dataflow declares a graph, which becomes a Go function.
type Dataflow struct {
	Span
	Doc     []Comment
	Durable bool
	Name    Text
	Params  Text   // the Go parameter list, without its parentheses
	Time    []Text // the declared coordinates, if any
	Body    *Block
}

// Pipeline declares a piece of graph that is called like an operator.
type Pipeline struct {
	Span
	Doc    []Comment
	Name   Text
	Params Text
	Body   *Block
}

// Operator declares a custom operator by its path summaries.
type Operator struct {
	Span
	Doc   []Comment
	Name  Text
	Paths []*Path
}

// Path is one line of an operator: "[notify] in, ... -> out, ... [+ advance]".
type Path struct {
	Span
	Notify  bool
	Inputs  []Text
	Outputs []Text
	Advance *Advance // nil when time does not advance
}

// Advance is "+ 1" or "+ (0, 1)".
type Advance struct {
	Span
	Tuple  bool // written in parentheses
	Counts []uint64
}

// Block is a list of statements in braces.
type Block struct {
	Span
	Statements []Statement
}

// All gives the block's statements, each followed by those inside it.
func (b *Block) All() iter.Seq[Statement] {
	return func(yield func(Statement) bool) { b.walk(yield) }
}

func (b *Block) walk(yield func(Statement) bool) bool {
	for _, statement := range b.Statements {
		if !yield(statement) {
			return false
		}
		if body := BodyOf(statement); body != nil && !body.walk(yield) {
			return false
		}
	}
	return true
}

// BodyOf gives the block of a loop or a stable block, and nil for a chain.
func BodyOf(statement Statement) *Block {
	switch s := statement.(type) {
	case *Loop:
		return s.Body
	case *Stable:
		return s.Body
	}
	return nil
}

// Statement is a *Chain, a *Loop or a *Stable.
type Statement interface{ Range() Span }

// Range gives the span itself, so that whatever embeds one is a Statement.
func (s Span) Range() Span { return s }

// Chain is "[name =] source | call | call". It starts from a stream, or from
// its first call.
type Chain struct {
	Span
	Name   Text       // empty when the chain has none
	Source *StreamRef // nil when Calls[0] starts the chain
	Calls  []*Call
}

// Loop is "loop { ... }".
type Loop struct {
	Span
	Body *Block
}

// Stable is "[name =] stable(args) { ... }".
type Stable struct {
	Span
	Name    Text
	Keyword Text // the word "stable"
	Args    []*Arg
	Body    *Block
}

// StreamRef is "name" or "name.port".
type StreamRef struct {
	Span
	Name, Port Text
}

// Call is one use of an operator.
type Call struct {
	Span
	Name Text
	Args []*Arg
}

// Arg is "[label:] tokens".
type Arg struct {
	Span
	Label Text // empty for a positional argument
	Text  Text
}
