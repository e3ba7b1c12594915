package dsl_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/dfgen/dfgen/dsl"
)

func layouts(t testing.TB) []txtar.File {
	return txtar.Parse(readFile(t, "testdata/format/layout.txtar")).Files
}

func TestFormat(t *testing.T) {
	for pair := range slices.Chunk(layouts(t), 2) {
		windows := "\uFEFF" + strings.ReplaceAll(string(pair[0].Data), "\n", "\r\n")
		for _, src := range []string{string(pair[0].Data), windows} {
			if diff := cmp.Diff(string(pair[1].Data), checkFormat(t, src)); diff != "" {
				t.Errorf("%s (-want +got):\n%s", pair[0].Name, diff)
			}
		}
	}
}

func TestFormatRefusesSyntaxErrors(t *testing.T) {
	for src, want := range map[string]string{
		"package p\ndataflow F() {\n\ta | map(n: it +)\n}": "a.df:3:17: expected operand, found ')'",
		"package p\ndataflow F(a int, []b) {}":             "a.df:2:19: missing parameter name",
		"package p\ndataflow F() {\n\ta | count\n}":        `a.df:3:11: expected "(" after count`,
	} {
		if out, err := dsl.Format("a.df", []byte(src)); out != nil || err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %q and %v, want %s", out, err, want)
		}
	}
}

func TestFormatEveryFileInTheRepository(t *testing.T) {
	count := 0
	err := filepath.WalkDir("..", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && filepath.Ext(path) == ".df" {
			if count++; checkFormat(t, string(readFile(t, path))) == "" {
				t.Errorf("%s was refused", path)
			}
		}
		return err
	})
	if err != nil || count == 0 {
		t.Fatalf("read %d files: %v", count, err)
	}
}

var rounds = flag.Int("rounds", 70, "how many files TestFormatAnyLayout disturbs")

// Most of what a fuzzer tries does not parse. This puts layout between the tokens of what does.
func TestFormatAnyLayout(t *testing.T) {
	sources := []string{string(readFile(t, "testdata/tour.df"))}
	for _, f := range layouts(t) {
		sources = append(sources, string(f.Data))
	}
	noise := []string{" ", "\t", "\n", "\n\n\n", ";", ",", "/* a */", "/* b\n c */", "// d\n", "\n// e\n", "\n/* f */"}
	boundary := regexp.MustCompile(`\b|[(){},|\n]`)
	random := rand.New(rand.NewPCG(1, 2))
	for round := range *rounds {
		src := sources[round%len(sources)]
		for range 12 {
			places := boundary.FindAllStringIndex(src, -1)
			at := places[random.IntN(len(places))][random.IntN(2)]
			if changed := src[:at] + noise[random.IntN(len(noise))] + src[at:]; checkFormat(t, changed) != "" {
				src = changed
			}
		}
	}
}

func FuzzFormat(f *testing.F) {
	f.Add(string(readFile(f, "testdata/tour.df")))
	for _, file := range layouts(f) {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, src string) { checkFormat(t, src) })
}

// checkFormat gives the formatted source, which must be stable and mean the same, or "" if it is refused.
func checkFormat(t *testing.T, src string) string {
	once, err := dsl.Format("a.df", []byte(src))
	if err != nil {
		if strings.Contains(err.Error(), "fault in dfgen") {
			t.Fatalf("%v in:\n%s", err, src)
		}
		return ""
	}
	if twice, err := dsl.Format("a.df", once); err != nil || string(twice) != string(once) {
		t.Fatalf("formatting again gives %v, and (-once +twice):\n%s\nfrom:\n%s", err, cmp.Diff(string(once), string(twice)), src)
	}
	if diff := cmp.Diff(meaning(t, src), meaning(t, string(once))); diff != "" {
		t.Fatalf("the meaning changed (-before +after):\n%s\nfrom:\n%s\nto:\n%s", diff, src, once)
	}
	return string(once)
}

var word = regexp.MustCompile(`\pL+`)

// meaning lists all that is in a file but its layout.
func meaning(t *testing.T, src string) []string {
	file, err := dsl.Parse("a.df", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	var header []string // gofmt sorts imports, with their comments
	for _, spec := range file.Imports {
		header = append(header, spec.Name.Value+" "+spec.Path)
	}
	slices.Sort(header)
	header = slices.Compact(header)
	for _, c := range file.Comments {
		header = append(header, word.FindAllString(c.Value, -1)...)
	}
	slices.Sort(header)
	file.Imports, file.Comments, file.Constraint = nil, nil, strings.Join(word.FindAllString(file.Constraint, -1), " ")
	return flatten(t, header, "", reflect.ValueOf(file))
}

func flatten(t *testing.T, list []string, field string, v reflect.Value) []string {
	if v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		if v.IsNil() {
			return list
		}
		return flatten(t, list, field, v.Elem())
	}
	switch node := v.Interface().(type) {
	case dsl.Span, ast.EmptyStmt:
		return list
	case token.Pos:
		if field == "Ellipsis" || field == "Assign" {
			list = append(list, fmt.Sprint(field, node.IsValid()))
		}
		return list
	case ast.ParenExpr: // the tree has the grouping
		return flatten(t, list, field, reflect.ValueOf(node.X))
	case ast.BasicLit:
		if node.Kind != token.STRING && node.Kind != token.CHAR {
			node.Value = strings.TrimLeft(strings.ToLower(node.Value), "0_")
		}
		return append(list, node.Value)
	case ast.FieldList:
		return flatten(t, list, field, reflect.ValueOf(node.List))
	case dsl.Text:
		wrapper, isGo := map[string]string{"Params": "func(", "Text": "f("}[field]
		if !isGo {
			return append(list, field+" "+strings.TrimRight(node.Value, " \t"))
		}
		syntax, err := parser.ParseExprFrom(token.NewFileSet(), "", wrapper+node.Value+")", parser.SkipObjectResolution)
		if err != nil {
			t.Fatalf("%q was formatted, but is not Go: %v", node.Value, err)
		}
		return flatten(t, list, field, reflect.ValueOf(syntax))
	}
	switch v.Kind() {
	case reflect.Struct:
		list = append(list, field+" "+v.Type().Name()+" {")
		for f, value := range v.Fields() {
			list = flatten(t, list, f.Name, value)
		}
		return append(list, "}")
	case reflect.Slice:
		for _, item := range v.Seq2() {
			list = flatten(t, list, field, item)
		}
		return list
	}
	return append(list, fmt.Sprint(field, " ", v))
}
