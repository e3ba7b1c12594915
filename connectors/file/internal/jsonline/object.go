package jsonline

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/internal/columns"
)

var (
	errMissing = errors.New("is missing; if the value is optional, make its field a pointer")
	errTwice   = errors.New("is there twice")
)

// keptKeys bounds what an object remembers, in case keys are data.
const keptKeys = 4096

// fit is how well a key names a field.
type fit uint8

const (
	unnamed fit = iota
	alike       // by columns.Fold
	exact
)

type member struct {
	columns.Field
	read     readFunc
	optional bool
}

// key is a name that has been seen. Most records have the same keys in the same
// order, so each remembers which came next.
type key struct {
	spelled string // as it was written, with its quotes and colon
	member  int
	fit     fit
	next    *key
}

// filling is what one object has said of a member so far.
type filling struct {
	fit fit
	err error
}

// object reads JSON objects into one type of struct.
type object struct {
	scan    *scanner
	members []member
	keys    map[string]*key
	start   key
	stack   []filling // of the objects being read, since a type may contain itself
}

func (c *compiler) object(t reflect.Type) readFunc {
	o := &object{scan: c.scan, keys: map[string]*key{}}
	if t.NumField() == 0 {
		return o.read
	}
	fields, err := columns.Of(t, "json")
	if err != nil {
		c.invalid = err
	}
	for _, field := range fields {
		// A tag that leaves out a zero value when writing says that no key means zero.
		optional := field.Type.Kind() == reflect.Pointer || slices.Contains(field.Options, "omitempty") || slices.Contains(field.Options, "omitzero")
		o.members = append(o.members, member{field, c.compile(field.Type), optional})
	}
	return o.read
}

func (o *object) read(into unsafe.Pointer) error {
	s := o.scan
	if s.peek() != '{' {
		return s.mismatch("an object")
	}
	base := len(o.stack)
	o.stack = append(o.stack, make([]filling, len(o.members))...)
	last := &o.start
	for more := s.open('}'); more; more = s.more('}') {
		if last.next == nil || !s.literal(last.next.spelled) {
			if last.next = o.readKey(); last.next == nil {
				continue
			}
		}
		if last = last.next; last.fit == unnamed {
			s.skip()
			continue
		}
		m, state := &o.members[last.member], &o.stack[base+last.member]
		field := unsafe.Add(into, m.Offset)
		if state.fit >= last.fit {
			if s.skip(); state.fit == last.fit {
				state.err = errTwice
			}
			continue
		}
		if state.fit != unnamed {
			reflect.NewAt(m.Type, field).Elem().SetZero()
		}
		err := m.read(field) // which may move the stack
		o.stack[base+last.member] = filling{last.fit, err}
	}
	states := o.stack[base:]
	o.stack = o.stack[:base]
	for i, state := range states {
		if state.err != nil {
			return under(o.members[i].Column, state.err)
		}
		if state.fit == unnamed && !o.members[i].optional {
			return under(o.members[i].Column, errMissing)
		}
	}
	return nil
}

// readKey gives nil after a syntax error.
func (o *object) readKey() *key {
	s := o.scan
	start := s.next
	name := s.key()
	spelled := s.text[start:s.next]
	if s.want != "" {
		return nil
	}
	if known := o.keys[spelled]; known != nil {
		return known
	}
	k, folded := &key{spelled: strings.Clone(spelled)}, columns.Fold(name)
	for i, m := range o.members {
		if m.Column == name {
			k.member, k.fit = i, exact
		} else if k.fit == unnamed && columns.Fold(m.Column) == folded {
			k.member, k.fit = i, alike
		}
	}
	if len(o.keys) == keptKeys {
		clear(o.keys)
		o.start.next = nil
	}
	o.keys[k.spelled] = k
	return k
}
