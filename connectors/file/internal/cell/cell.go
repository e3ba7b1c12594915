// Package cell turns the text of one value into a Go value, as people spell it.
package cell

import (
	"encoding"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
)

// ErrEncoding is the error of text that is not UTF-8.
var ErrEncoding = errors.New(`is not UTF-8; name the file's encoding, as in file.Encoding("windows-1252")`)

// Options settle what a file cannot.
type Options struct {
	Decimal, Order Style
	Layout         string         // of times, if they are not in a common spelling
	Unit           time.Duration  // of times that are numbers
	Zone           *time.Location // of times that name none
}

// Func stores the value that a text spells. It keeps no part of the text. Its
// error reads on from the quoted text.
type Func func(text string, into unsafe.Pointer) error

// Parser makes the functions for the columns of one split.
type Parser struct {
	Options
	// PointAssumed says that the format leaves no doubt about a decimal point.
	PointAssumed bool
	// Survey, if the file can be read ahead, gives the style that it settles for a
	// column. Otherwise styles are learned from the values so far.
	Survey func(column int) (Style, error)
	// Surveying says that the parser is reading ahead, for another's Survey.
	Surveying bool

	columns []*column
	arena   []byte
}

// For gives the function for the next column, or nil if no text can spell its type.
func (p *Parser) For(t reflect.Type) Func {
	switch kind, _ := leaves.KindOf(t); kind {
	case leaves.String:
		return func(text string, into unsafe.Pointer) error { *(*string)(into) = p.Keep(text); return nil }
	case leaves.Int, leaves.Uint:
		return p.newColumn(numbers, p.Decimal).integer(t, kind == leaves.Int)
	case leaves.Float:
		return p.newColumn(numbers, p.Decimal).float(t)
	case leaves.Time:
		return p.newColumn(dates, p.Order).instant
	case leaves.Bool:
		return parseBool
	case leaves.Duration:
		return parseDuration
	case leaves.Bytes:
		return parseBytes
	case leaves.Error:
		return func(text string, into unsafe.Pointer) error { *(*error)(into) = errors.New(p.Keep(text)); return nil }
	case leaves.Text:
		if !reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
			return nil
		}
		return func(text string, into unsafe.Pointer) error {
			return notA(t, reflect.NewAt(t, into).Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text)))
		}
	default:
		return JSON(t)
	}
}

// JSON gives a function that leaves a value to encoding/json.
func JSON(t reflect.Type) Func {
	return func(text string, into unsafe.Pointer) error {
		return notA(t, json.Unmarshal([]byte(text), reflect.NewAt(t, into).Interface()))
	}
}

func notA(t reflect.Type, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("is not a %v: %w", t, err)
}

// arenaBytes is how much neighbouring strings share, and so the most that a short one keeps alive.
const arenaBytes = 1 << 10

// Keep copies text out of a buffer that will be used again.
func (p *Parser) Keep(text string) string {
	if len(text) > cap(p.arena)-len(p.arena) {
		if len(text) > arenaBytes/4 {
			return strings.Clone(text)
		}
		p.arena = make([]byte, 0, arenaBytes)
	}
	if text == "" {
		return ""
	}
	start := len(p.arena)
	p.arena = append(p.arena, text...)
	return unsafe.String(&p.arena[start], len(text))
}

func parseBool(text string, into unsafe.Pointer) error {
	switch text {
	case "true", "TRUE", "True", "t", "yes", "y", "1":
		*(*bool)(into) = true
	case "false", "FALSE", "False", "f", "no", "n", "0":
		*(*bool)(into) = false
	default:
		if lower := strings.ToLower(text); lower != text {
			return parseBool(lower, into)
		}
		return errors.New("is neither true nor false")
	}
	return nil
}

func parseDuration(text string, into unsafe.Pointer) (err error) {
	if *(*time.Duration)(into), err = time.ParseDuration(text); err != nil {
		return errors.New("is not a duration with a unit, such as 1h30m or 250ms")
	}
	return nil
}

func parseBytes(text string, into unsafe.Pointer) (err error) {
	if *(*[]byte)(into), err = base64.StdEncoding.DecodeString(text); err != nil {
		return errors.New("is not base64")
	}
	return nil
}

// Error quotes a value, or the start of a long one, before what is wrong with it.
func Error(text string, err error) error {
	const shown = 80
	if len(text) > shown {
		return fmt.Errorf("%.*q... %w", shown, text, err)
	}
	return fmt.Errorf("%q %w", text, err)
}

// LooksLikeFormula reports whether a spreadsheet would run a text. It looks past
// apostrophes, so that adding one can be undone.
func LooksLikeFormula(text string) bool {
	text = strings.TrimLeft(text, "'")
	return text != "" && strings.IndexByte("=+-@\t\r", text[0]) >= 0
}

// Null is how databases write that there is no value, even of text.
const Null = `\N`
