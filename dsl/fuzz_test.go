package dsl_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/dsl"
)

// FuzzParse checks what Parse promises of any input, however broken.
func FuzzParse(f *testing.F) {
	f.Add(string(readFile(f, "testdata/tour.df")))
	for _, m := range mistakes(f) {
		f.Add(m.src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		file, err := dsl.Parse("a.df", []byte(src))
		c := treeChecker{t, strings.ReplaceAll(strings.TrimPrefix(src, "\uFEFF"), "\r\n", "\n")}
		c.node(reflect.ValueOf(file), 0, len(c.src))
		list, ok := errors.AsType[dsl.Diagnostics](err)
		if ok != (err != nil) || len(list) > dsl.MaxErrors+1 {
			t.Fatalf("got the error %T: %[1]v", err)
		}
		for _, d := range list {
			c.position(d.Pos)
			if len(d.Notes) == 0 {
				t.Errorf("%v gives no advice", d)
			}
		}
		// Without an error, no declaration may have been dropped.
		if err == nil {
			c.covered(file)
		}
	})
}

type treeChecker struct {
	*testing.T
	src string
}

func (c treeChecker) position(pos dsl.Pos) {
	if pos.Filename != "a.df" || pos.Offset < 0 || pos.Offset > len(c.src) {
		c.Fatalf("%#v is outside the file", pos)
	}
	// go/token starts no line at the very end of a file.
	before := c.src[:max(0, min(pos.Offset, len(c.src)-1))]
	if pos.Line != 1+strings.Count(before, "\n") || pos.Column != pos.Offset-strings.LastIndex(before, "\n") {
		c.Fatalf("%#v has the wrong line or column", pos)
	}
}

// node checks that v and all below it lie between the offsets from and to.
func (c treeChecker) node(v reflect.Value, from, to int) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		c.node(v.Elem(), from, to)
	case reflect.Slice:
		for i := range v.Len() {
			c.node(v.Index(i), from, to)
		}
	case reflect.Struct:
		if node, ok := v.Interface().(dsl.Statement); ok && !v.IsZero() {
			span := node.Range()
			c.position(span.Pos)
			c.position(span.End)
			if span.Pos.Offset < from || span.End.Offset < span.Pos.Offset || span.End.Offset > to {
				c.Fatalf("the span of %+v is not within offsets %d to %d", node, from, to)
			}
			from, to = span.Pos.Offset, span.End.Offset
			c.content(node, c.src[from:to])
		}
		for field, value := range v.Fields() {
			switch {
			case field.Name == "Body" && value.IsNil():
				c.Fatalf("%+v has no body", v)
			case field.Name == "Doc":
				c.node(value, 0, from)
			case !field.Anonymous:
				c.node(value, from, to)
			}
		}
	}
}

func (c treeChecker) content(node dsl.Statement, source string) {
	switch node := node.(type) {
	case dsl.Text:
		if node.Value != source {
			c.Fatalf("%q spans %q", node.Value, source)
		}
		if ref, ok := dsl.ParseStreamRef(node); ok {
			c.position(ref.Pos)
			c.position(ref.End)
		}
	case dsl.Chain:
		if node.Source == nil && len(node.Calls) == 0 {
			c.Fatalf("the chain %q is empty", source)
		}
	}
}

// covered checks that the tree accounts for all of the source but the header's punctuation.
func (c treeChecker) covered(file *dsl.File) {
	rest := []byte(c.src)
	for _, list := range reflect.ValueOf(*file).Fields() {
		if list.Kind() == reflect.Slice {
			for _, item := range list.Seq2() {
				span := item.Interface().(dsl.Statement).Range()
				clear(rest[span.Pos.Offset:span.End.Offset])
			}
		}
	}
	clear(rest[:file.Package.End.Offset])
	if left := strings.Trim(strings.ReplaceAll(string(rest), "import", ""), "\x00 \t\n;()"); left != "" {
		c.Fatalf("the tree leaves out %q", left)
	}
}
