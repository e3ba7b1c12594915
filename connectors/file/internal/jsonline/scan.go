package jsonline

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/dfgen/dfgen/connectors/file/internal/swar"
)

// maxDepth bounds the nesting of a record.
const maxDepth = 1000

// scanner reads JSON's tokens from one line. Since no token has a line feed, that
// ends every loop. A syntax error puts it at the line feed.
type scanner struct {
	text    string // the line, its line feed, and perhaps more lines
	next    int
	depth   int
	scratch []byte

	want  string // what a syntax error lacked
	wrong int    // where it did
}

func (s *scanner) fail(want string) {
	if s.want == "" {
		s.want, s.wrong = want, s.next
	}
	s.next += strings.IndexByte(s.text[s.next:], '\n')
}

// peek gives the first byte of the next token.
func (s *scanner) peek() byte {
	for {
		if b := s.text[s.next]; b > ' ' || b != ' ' && b != '\t' && b != '\r' {
			return b
		}
		s.next++
	}
}

func (s *scanner) take(b byte) bool {
	found := s.peek() == b
	if found {
		s.next++
	}
	return found
}

// open takes the bracket that starts an object or an array, and reports whether it has members.
func (s *scanner) open(closing byte) bool {
	if s.depth == maxDepth {
		s.fail(fmt.Sprintf("no more than %d levels of nesting", maxDepth))
		return false
	}
	if s.next++; s.take(closing) {
		return false
	}
	s.depth++
	return true
}

// more takes what follows a member, and reports whether another does.
func (s *scanner) more(closing byte) bool {
	if s.take(',') {
		return true
	}
	if s.depth--; !s.take(closing) {
		s.fail("a comma or " + string(closing))
	}
	return false
}

// key reads a member's name and its colon.
func (s *scanner) key() string {
	if s.peek() != '"' {
		s.fail("a key in double quotes")
		return ""
	}
	name := s.string()
	if !s.take(':') {
		s.fail("a colon")
	}
	return name
}

// string reads the string that comes next. The result is good until the next call.
func (s *scanner) string() string {
	text, start, escaped := s.text, s.next, false
	for i := start + 1; ; i++ {
		for ; ; i += 8 {
			word := swar.Load(text, i)
			if marks := swar.Equal(word, swar.Each('"')) | swar.Equal(word, swar.Each('\\')) | swar.Below(word, ' '); marks != 0 {
				i += swar.First(marks)
				break
			}
		}
		switch b := text[i]; {
		case b == '"' && !escaped:
			s.next = i + 1
			return text[start+1 : i]
		case b == '"':
			var err error
			if s.scratch, err = jsontext.AppendUnquote(s.scratch[:0], text[start:i+1]); err != nil {
				s.fail("a string whose escapes are valid")
				return ""
			}
			s.next = i + 1
			return unsafe.String(unsafe.SliceData(s.scratch), len(s.scratch))
		case b == '\\' && text[i+1] != '\n':
			escaped = true
			i++
		case b < ' ':
			s.next = i
			s.fail("a closing quote")
			return ""
		}
	}
}

func isNumber(first byte) bool { return first-'0' <= 9 || first == '-' }

// number reads the number that comes next.
func (s *scanner) number() string {
	text, start := s.text, s.next
	i := start
	if text[i] == '-' {
		i++
	}
	end := skipDigits(text, i)
	valid := end > i && (text[i] != '0' || end == i+1)
	if text[end] == '.' {
		i = end + 1
		end = skipDigits(text, i)
		valid = valid && end > i
	}
	if text[end]|0x20 == 'e' {
		if i = end + 1; text[i] == '+' || text[i] == '-' {
			i++
		}
		end = skipDigits(text, i)
		valid = valid && end > i
	}
	if !valid {
		s.fail("a number")
		return ""
	}
	s.next = end
	return text[start:end]
}

func skipDigits(text string, i int) int {
	for text[i]-'0' <= 9 {
		i++
	}
	return i
}

func (s *scanner) literal(word string) bool {
	found := strings.HasPrefix(s.text[s.next:], word)
	if found {
		s.next += len(word)
	}
	return found
}

func (s *scanner) null() bool { return s.peek() == 'n' && s.literal("null") }

// skip checks the next value, and gives its text.
func (s *scanner) skip() string {
	first := s.peek()
	start := s.next
	switch {
	case first == '"':
		s.string()
	case isNumber(first):
		s.number()
	case first == '{':
		for more := s.open('}'); more; more = s.more('}') {
			s.key()
			s.skip()
		}
	case first == '[':
		for more := s.open(']'); more; more = s.more(']') {
			s.skip()
		}
	case !s.literal("true") && !s.literal("false") && !s.literal("null"):
		s.fail("a value")
	}
	return s.text[start:s.next]
}
