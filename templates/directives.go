package templates

import (
	"bytes"
	"fmt"
	"go/scanner"
	"go/token"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/dfgen/dfgen/planner/code"
)

// Line directives make stack traces and profiles name the .df file for the
// user's own Go. Until the text is formatted, a marker stands for each.
const (
	marker     = "// dfgen-line-marker "
	markerBack = marker + "back"
)

// directives gives the markers to put before and after a step's own text.
func directives(step code.Step) (line, back []jen.Code) {
	for _, operand := range code.Operands(step) {
		code.Visit(operand, func(e code.Expr) {
			if pasted, ok := e.(code.Pasted); ok && line == nil {
				line, back = []jen.Code{jen.Comment(marker + filepath.Base(pasted.Pos.Filename) + ":" + strconv.Itoa(pasted.Pos.Line))}, []jen.Code{jen.Comment(markerBack)}
			}
		})
	}
	return line, back
}

func placeDirectives(text []byte, output string) []byte {
	// Scanning tells a marker from the same text in a raw string.
	file := token.NewFileSet().AddFile("", -1, len(text))
	var tokens scanner.Scanner
	tokens.Init(file, text, nil, scanner.ScanComments)
	markers := map[int]string{}
	pendingBack := 0
	for pos, kind, literal := tokens.Scan(); kind != token.EOF; pos, kind, literal = tokens.Scan() {
		line := file.PositionFor(pos, false).Line
		switch {
		case kind != token.COMMENT:
			pendingBack = 0
		case literal == markerBack:
			markers[line], pendingBack = literal, line
		case strings.HasPrefix(literal, marker):
			markers[line], markers[pendingBack] = literal, "" // no need to point back just before pointing away
		}
	}
	var out bytes.Buffer
	read, written := 0, 0
	for line := range bytes.Lines(text) {
		read++
		mark, marked := markers[read]
		switch {
		case !marked || !bytes.HasPrefix(bytes.TrimSpace(line), []byte(marker)):
			out.Write(line)
		case mark == "":
			continue
		case mark == markerBack:
			fmt.Fprintf(&out, "//line %s:%d\n", output, written+2)
		default:
			fmt.Fprintf(&out, "//line %s\n", strings.TrimPrefix(mark, marker))
		}
		written++
	}
	return out.Bytes()
}
