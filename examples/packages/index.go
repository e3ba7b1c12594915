package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Package is a stanza of the index. Its relations are as written there.
type Package struct {
	Name, Depends, Provides string
}

// Mention is a name that a package needs, or answers to.
type Mention struct{ Name, By string }

// Needs lists every alternative of every dependency.
func (p Package) Needs() []Mention { return p.mentions(p.Depends) }

// Offers lists the package's own name, and those that it provides.
func (p Package) Offers() []Mention { return p.mentions(p.Name + "," + p.Provides) }

// mentions takes the names from a list such as "libc6 (>= 2.34), perl:any | mawk".
func (p Package) mentions(list string) (found []Mention) {
	for relation := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '|' }) {
		name := strings.TrimSpace(relation)
		if end := strings.IndexAny(name, " \t(:"); end >= 0 {
			name = name[:end]
		}
		if name != "" {
			found = append(found, Mention{name, p.Name})
		}
	}
	return found
}

// Index is an input body that reads a package index, a stanza at a time.
type Index struct {
	lines  *bufio.Scanner
	number int
}

// NewIndex reads the format of apt's Packages files.
func NewIndex(text io.Reader) *Index {
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, file.MaxLineBytes)
	return &Index{lines: lines}
}

// Next gives the next package.
func (x *Index) Next(c *flow.Control) (p Package, err error) {
	var field *string // that an indented line would continue
	for x.lines.Scan() {
		x.number++
		line := x.lines.Text()
		key, value, isField := strings.Cut(line, ":")
		switch {
		case strings.TrimSpace(line) == "":
			if p != (Package{}) {
				return p, x.check(p)
			}
		case line[0] == ' ' || line[0] == '\t':
			if field != nil {
				*field += line
			}
		case !isField:
			return p, fmt.Errorf("line %d of the index is %.40q, and not a field", x.number, line)
		default:
			field = p.add(key, strings.TrimSpace(value))
		}
	}
	if err := x.lines.Err(); err != nil {
		return p, err
	}
	if p == (Package{}) {
		c.Stop()
		return p, nil
	}
	return p, x.check(p)
}

func (x *Index) check(p Package) error {
	if p.Name == "" {
		return fmt.Errorf("the stanza that ends at line %d of the index has no Package field", x.number)
	}
	return nil
}

// add keeps a field that matters, and gives its place.
func (p *Package) add(key, value string) *string {
	switch strings.ToLower(key) {
	case "package":
		p.Name = value
	case "depends", "pre-depends":
		p.Depends += "," + value
		return &p.Depends
	case "provides":
		p.Provides = value
		return &p.Provides
	}
	return nil
}
