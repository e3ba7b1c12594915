package dsl_test

import (
	"bytes"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/dsl"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustParse(t *testing.T, src string) *dsl.File {
	t.Helper()
	file, err := dsl.Parse("a.df", []byte(src))
	if err != nil {
		t.Fatalf("%s\ngave\n%v", src, err)
	}
	return file
}

// inDataflow puts statements on line 3 of a file.
func inDataflow(statements string) string {
	return "package p\ndataflow F() {\n" + statements + "\n}\n"
}

// outline prints each part of a tree that is set, one to a line, with its span.
func outline(out *strings.Builder, label string, v reflect.Value, depth int) {
	if v.IsZero() && v.Kind() != reflect.Uint64 {
		return
	}
	indent := strings.Repeat("  ", depth)
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		outline(out, label, v.Elem(), depth)
	case reflect.Slice:
		for i := range v.Len() {
			outline(out, label, v.Index(i), depth)
		}
	case reflect.Struct:
		where := ""
		if node, ok := v.Interface().(dsl.Statement); ok {
			s := node.Range()
			where = fmt.Sprintf(" %d:%d-%d:%d", s.Pos.Line, s.Pos.Column, s.End.Line, s.End.Column)
		}
		if text, ok := v.Interface().(dsl.Text); ok {
			fmt.Fprintf(out, "%s%s:%s %q\n", indent, label, where, text.Value)
			return
		}
		fmt.Fprintf(out, "%s%s: %s%s\n", indent, label, v.Type().Name(), where)
		for field, value := range v.Fields() {
			if !field.Anonymous {
				outline(out, field.Name, value, depth+1)
			}
		}
	default:
		fmt.Fprintf(out, "%s%s: %v\n", indent, label, v)
	}
}

func TestTreeAndPositions(t *testing.T) {
	var got strings.Builder
	outline(&got, "tour", reflect.ValueOf(mustParse(t, string(readFile(t, "testdata/tour.df")))), 0)
	if want := string(readFile(t, "testdata/tour.tree")); got.String() != want {
		t.Errorf("the tree differs from testdata/tour.tree:\n%s", &got)
	}
}

// shape prints a block on one line, with each argument in angle brackets.
func shape(block *dsl.Block) string {
	args := func(list []*dsl.Arg) (s string) {
		for _, arg := range list {
			s += arg.Label.Value + "<" + arg.Text.Value + ">"
		}
		return "(" + s + ")"
	}
	var statements []string
	for _, statement := range block.Statements {
		switch s := statement.(type) {
		case *dsl.Loop:
			statements = append(statements, "LOOP{"+shape(s.Body)+"}")
		case *dsl.Stable:
			statements = append(statements, s.Name.Value+"=STABLE"+args(s.Args)+"{"+shape(s.Body)+"}")
		case *dsl.Chain:
			text := s.Name.Value + "="
			if s.Source != nil {
				text += s.Source.Name.Value + "." + s.Source.Port.Value
			}
			for _, call := range s.Calls {
				text += "|" + call.Name.Value + args(call.Args)
			}
			statements = append(statements, text)
		}
	}
	return strings.Join(statements, " ")
}

func TestStatements(t *testing.T) {
	for src, want := range map[string]string{
		"x = y":                               "x=y.",
		"x = y; ; z = y.rest;":                "x=y. z=y.rest",
		"a\nb":                                "=a. =b.",
		"a // c\n\n/* d\n*/ | f() |\n\ng()":   "=a.|f()|g()",
		"a /* c\n*/ b":                        "=a. =b.",
		"map(f) | map(g)":                     "=|map(<f>)|map(<g>)",
		"größe = wörter":                      "größe=wörter.",
		"loop {}; stable {}; s = stable() {}": "LOOP{} =STABLE(){} s=STABLE(){}",

		// The language's own words are names wherever that is unambiguous.
		"loop = stable\nstable = loop":                "loop=stable. stable=loop.",
		"loop | f()\nstable.failed | f()":             "=loop.|f() =stable.failed|f()",
		"loop { x = loop }":                           "LOOP{x=loop.}",
		"stable = stable(n: 1) { loop = a }":          "stable=STABLE(n<1>){loop=a.}",
		"dataflow = operator.time\npipeline | loop()": "dataflow=operator.time =pipeline.|loop()",
		"durable = notify | time(time: time.Now)":     "durable=notify.|time(time<time.Now>)",

		"f(a,)":                                 "=|f(<a>)",
		"f(\na,\nb\n)":                          "=|f(<a><b>)",
		"f(a | b, c +\nd)":                      "=|f(<a | b><c +\nd>)",
		"f(g(a, b), m[a, b], T{a: 1, b: 2})":    "=|f(<g(a, b)><m[a, b]><T{a: 1, b: 2}>)",
		"f(s[a:b], k: s[:1])":                   "=|f(<s[a:b]>k<s[:1]>)",
		"f(/* a, */ x /* b) */ + y /* c */)":    "=|f(<x /* b) */ + y>)",
		"f(',', \")\", `,\ndataflow G() {`)":    "=|f(<','><\")\"><`,\ndataflow G() {`>)",
		"f(func() {\nvar (\na T\nb T\n)\n})":    "=|f(<func() {\nvar (\na T\nb T\n)\n}>)",
		"f(func() { for ; ; { a, b = b, a } })": "=|f(<func() { for ; ; { a, b = b, a } }>)",
		"f(map[a]struct {\npipeline P\n}{})":    "=|f(<map[a]struct {\npipeline P\n}{}>)",
	} {
		if got := shape(mustParse(t, inDataflow(src)).Dataflows[0].Body); got != want {
			t.Errorf("%q gave %q, want %q", src, got, want)
		}
	}
}

func TestNotifyIsContextual(t *testing.T) {
	file := mustParse(t, "package p\noperator O { notify -> notify; notify, a -> b; notify notify -> }")
	var got []string
	for _, path := range file.Operators[0].Paths {
		got = append(got, fmt.Sprintf("%v %s %d", path.Notify, path.Inputs[0].Value, len(path.Outputs)))
	}
	if want := []string{"false notify 1", "false notify 1", "true notify 0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParamsAreVerbatim(t *testing.T) {
	const params = " a, b int, // the ends (both)\n\tf func(int) (x, y int),\n"
	if got := mustParse(t, "package p\npipeline P("+params+") {}").Pipelines[0].Params.Value; got != params {
		t.Errorf("got %q, want %q", got, params)
	}
}

func TestByteOrderMarkAndCRLFChangeNothing(t *testing.T) {
	programs := [][]byte{readFile(t, "testdata/tour.df"), []byte(inDataflow("f(`a\nb`) /* c\nd */"))}
	for _, m := range mistakes(t) {
		programs = append(programs, []byte(m.src))
	}
	for _, clean := range programs {
		want, wantErr := dsl.Parse("a.df", clean)
		crlf := bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))
		for _, src := range [][]byte{crlf, slices.Concat([]byte("\uFEFF"), clean), slices.Concat([]byte("\uFEFF"), crlf)} {
			if got, err := dsl.Parse("a.df", src); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(err, wantErr) {
				t.Errorf("%q parses differently from %q", src, clean)
			}
		}
	}
}

func TestParseStreamRef(t *testing.T) {
	firstArg := func(arg string) dsl.Text {
		file := mustParse(t, inDataflow("\tmerge("+arg+")"))
		return file.Dataflows[0].Body.Statements[0].(*dsl.Chain).Calls[0].Args[0].Text
	}
	for arg, want := range map[string]string{
		"left":                 "left a.df:3:8,  -",
		"g.report":             "g a.df:3:8, report a.df:3:10",
		"g /* c */ .\n\t\tout": "g a.df:3:8, out a.df:4:3",
	} {
		text := firstArg(arg)
		ref, ok := dsl.ParseStreamRef(text)
		if !ok {
			t.Fatalf("%q is not read as a stream", arg)
		}
		got := fmt.Sprintf("%s %s, %s %s", ref.Name.Value, ref.Name.Pos, ref.Port.Value, ref.Port.Pos)
		if got != want || ref.Span != text.Span {
			t.Errorf("%q gave %s over %v, want %s over %v", arg, got, ref.Span, want, text.Span)
		}
	}
	for _, arg := range []string{"a.b.c", "f()", "a.b()", "1", `"a"`, "a + b", "a.", "a.type", "map", "&a", "a b"} {
		if ref, ok := dsl.ParseStreamRef(firstArg(arg)); ok || ref != nil {
			t.Errorf("%q is read as a stream", arg)
		}
	}
	if _, ok := dsl.ParseStreamRef(dsl.Text{}); ok {
		t.Error("empty text is read as a stream")
	}
}
