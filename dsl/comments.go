package dsl

import (
	"cmp"
	"go/build/constraint"
	"slices"
)

// doc gives the comment group that ends on the line above the current token.
func (p *parser) doc() []Comment {
	next := p.position(p.current().start)
	end, _ := slices.BinarySearchFunc(p.comments, next.Offset, func(c Comment, offset int) int {
		return cmp.Compare(c.Pos.Offset, offset)
	})
	if end == 0 || p.comments[end-1].End.Line != next.Line-1 {
		return nil
	}
	// A comment on the previous token's line belongs to that token.
	takenLine := 0
	if p.cursor > 0 {
		takenLine = p.position(p.previous().end).Line
	}
	start := end
	for line := next.Line; start > 0; start-- {
		c := p.comments[start-1]
		if c.End.Line < line-1 || c.Pos.Line <= takenLine {
			break
		}
		line = c.Pos.Line
	}
	return append([]Comment(nil), p.comments[start:end]...)
}

// buildConstraint gives the //go:build line. Generated code carries it over, so
// one that Go would refuse is reported here.
func (p *parser) buildConstraint() string {
	line := ""
	for _, c := range p.comments {
		if !constraint.IsGoBuild(c.Value) {
			continue
		}
		switch _, err := constraint.Parse(c.Value); {
		case c.Pos.Offset > p.tokens[0].start:
			p.errorAt(c.Pos.Offset, "a //go:build line must come before the package clause").Note("move it to the top of the file")
		case line != "":
			p.errorAt(c.Pos.Offset, "a file can have only one //go:build line").Note(`join the conditions with "&&"`)
		case err != nil:
			p.errorAt(c.Pos.Offset, "malformed //go:build line: %v", err).Note(`write it as Go does, as in "//go:build linux && !race"`)
		default:
			line = c.Value
		}
	}
	return line
}
