package main

import (
	"fmt"
	"strings"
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

// Parse reads a stanza in the format of apt's Packages files.
func Parse(stanza string) (p Package, err error) {
	var field *string // that an indented line would continue
	for line := range strings.SplitSeq(stanza, "\n") {
		key, value, isField := strings.Cut(line, ":")
		switch {
		case strings.HasPrefix(line, " "), strings.HasPrefix(line, "\t"):
			if field != nil {
				*field += line
			}
		case !isField:
			return p, fmt.Errorf("the index has the line %.40q, which is not a field", line)
		default:
			field = p.add(key, strings.TrimSpace(value))
		}
	}
	if p.Name == "" {
		return p, fmt.Errorf("the stanza %.40q has no Package field", stanza)
	}
	return p, nil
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
