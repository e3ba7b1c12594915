package random

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

// program is a dataflow twice over: as text to compile, and as streams that each
// say what they mean.
type program struct {
	seed      uint64
	scale     int // multiplies the numbers of records and keys
	top       *scope
	durable   bool
	pinned    bool     // it has state or results that belong to a worker
	operators []string // declarations
	streams   []*stream
	sites     []*stream              // what each sink or inspect should see
	uses      []string               // the names of the productions that made it
	want      map[int][]kit.Sighting // by number of workers
}

// scope is the dataflow's block, or a loop or a stable block in it.
type scope struct {
	outer       *scope
	coordinates int
	statements  []*statement
	header      string
	inner       []*scope
	finals      []*stream // read from .final, so that the loop itself must not read them

	isStable bool
	stable   *stable // the outermost block that it is, or is in
	timesOut bool    // it, or one round it, has a timeout
}

// loop gives the scope that a stable block takes its times from.
func (s *scope) loop() *scope {
	for s.isStable {
		s = s.outer
	}
	return s
}

// shared gives the number of coordinates that a stream keeps on its way from one
// scope to another.
func (s *scope) shared(other *scope) int {
	for s, other = s.loop(), other.loop(); s != other; {
		if s.coordinates > other.coordinates {
			s = s.outer.loop()
		} else {
			other = other.outer.loop()
		}
	}
	return s.coordinates
}

// statement is "name = head | call". An input has no head, and an alias no call.
type statement struct {
	name  string
	scope *scope
	head  *stream
	call  string
	// joinable lets the statement go unnamed, in the chain of its only reader.
	joinable bool
	readers  int
	named    bool // it is read other than by a chain that continues it
}

// stream is one output of a statement.
type stream struct {
	*statement
	port    string // "" for the first, or like ".rest"
	keyed   bool
	read    bool
	meaning func(*evaluation) bag
}

// mention gives a stream's name, for an argument.
func (s *stream) mention() string {
	s.noteReader(nil)
	return s.name + s.port
}

func (s *stream) noteReader(in *scope) {
	s.read = true
	s.readers++
	s.named = s.named || s.port != "" || in != s.scope
}

func (s *statement) joined() bool { return s.joinable && s.readers == 1 && !s.named }

func (s *statement) chain() string {
	var parts []string
	if s.head != nil && s.head.joined() {
		parts = append(parts, s.head.chain())
	} else if s.head != nil {
		parts = append(parts, s.head.name+s.head.port)
	}
	if s.call != "" {
		parts = append(parts, s.call)
	}
	return strings.Join(parts, " | ")
}

func (s *scope) lines() []string {
	var lines []string
	for _, statement := range s.statements {
		if statement.readers == 0 {
			lines = append(lines, statement.chain())
		} else if !statement.joined() {
			lines = append(lines, statement.name+" = "+statement.chain())
		}
	}
	for _, inner := range s.inner {
		lines = append(lines, block(inner.header, inner.lines())...)
	}
	return lines
}

func block(header string, lines []string) []string {
	indented := []string{header + " {"}
	for _, line := range lines {
		indented = append(indented, "\t"+line)
	}
	return append(indented, "}")
}

func (p *program) name() string { return fmt.Sprint("Seed", p.seed) }

// text gives the program's .df file.
func (p *program) text() string {
	header := "dataflow " + p.name() + "(log *kit.Log)"
	if p.top.coordinates == 2 {
		header += " time(system, event)"
	}
	if p.durable {
		header = "durable " + header
	}
	parts := slices.Concat([]string{"package batch", `import "` + kitPath + `"`}, p.operators)
	return strings.Join(append(parts, strings.Join(block(header, p.top.lines()), "\n")), "\n\n") + "\n"
}
