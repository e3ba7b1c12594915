package planner_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/planner"
)

const editedGo = `package shop

import "github.com/dfgen/dfgen/runtime/flow"

type Order struct {
	// Item is what was bought.
	Item  string
	Price int
}

func (o Order) Taxed() int { return o.Price }

type Relay struct{}

func (Relay) Data(_ *flow.Op, o Order, out *flow.Out[int]) { out.Emit(o.Price) }
`

const editedSource = `package shop

import "strconv"

// Cheap keeps what costs less.
pipeline Cheap(most int) {
	out = in | filter(it.Price < most)
}

operator Relay {
	data -> out
}

dataflow Sales(orders []Order, show func(int)) {
	all = input(orders) | Cheap(9)
	parsed = all | map(strconv.Atoi(it.Item))
	parsed.failed | map(func(f flow.Failed[Order]) Order { return f.Record }) | Relay() | sink(show)
	byItem = all | key(it.Item)
	loop {
		again = merge(parsed, again) | feedback(limit: 2)
	}
	byItem | sum(it.Price) | sink(show(it.Value)) // the end
	safe = stable(retries: 1) {
		kept = all | map(it.Price)
	}
	merge(kept) | sink(show)
	safe.failed | discard()
}
`

type editing struct {
	*planner.Workspace
	path string
}

func newEditing(t *testing.T) editing {
	t.Parallel()
	m := newModule(t)
	m.write("shop.go", editedGo)
	return editing{planner.NewWorkspace(m.dir), filepath.Join(m.dir, "shop.df")}
}

func (e editing) unsaved(text string) map[string][]byte {
	return map[string][]byte{e.path: []byte(text)}
}

func TestDescribe(t *testing.T) {
	e := newEditing(t)
	// What is known must not depend on the rest being right.
	for _, source := range []string{editedSource, editedSource + "dataflow Broken() {\n\tinput(", strings.Replace(editedSource, "it.Value", "it.Nope", 1)} {
		a, err := e.Analyze(t.Context(), e.unsaved(source))
		must(t, err)
		if (len(a.Mistakes) == 0) != (source == editedSource) {
			t.Errorf("got the mistakes: %v", a.Mistakes)
		}
		for place, want := range map[string]string{
			"^all = ":         "stream all of Order||shop.df:15:2",
			"^byItem | sum":   "stream byItem of Order, keyed by string||shop.df:18:2",
			"parsed.^failed":  "stream parsed.failed of flow.Failed[Order]||shop.df:16:2",
			"parsed, ^again":  "stream again of int||shop.df:20:3",
			"= ^in ":          "stream in of Order||shop.df:6:10",
			"^Cheap(9)":       "pipeline Cheap(most int)\n// gives Order|Cheap keeps what costs less.|shop.df:6:10",
			"^Relay()":        "operator Relay\n// gives int||shop.df:10:10",
			"operator ^Relay": "type Relay struct{}||shop.go:13:6",
			"^data ->":        "func (Relay).Data(_ *flow.Op, o Order, out *flow.Out[int])||shop.go:15:14",
			"(^limit":         "feedback()\n// gives int\n// .rest gives int|Adds one to the innermost coordinate of each record's time.|-",
			"key(^it":         "var it Order|The record.|-",
			"key(it.It^em":    "field Item string|Item is what was bought.|shop.go:7:2",
			"< ^most":         "var most int||shop.df:6:16",
			"input(^orders":   "var orders []Order||shop.df:14:16",
			"[]^Order,":       "type Order struct{Item string; Price int}||shop.go:5:6",
			"return ^f":       "var f flow.Failed[Order]||shop.df:17:27",
			"^safe.failed":    "stream safe||shop.df:23:2",
			"merge(^kept":     "stream kept of int||shop.df:24:3",
			"^stable(":        "stable { ... }\n// .failed gives flow.Failed[flow.Time]|Rolls back and repeats the work on a timestamp that meets a transient fault.|-",
			"the ^end":        "||-",
		} {
			offset := strings.Index(source, strings.Replace(place, "^", "", 1)) + strings.Index(place, "^")
			d := a.Describe(e.path, offset)
			if got := fmt.Sprintf("%s|%s|%s", d.Code, d.Doc, filepath.Base(d.Definition.String())); got != want {
				t.Errorf("at %s got\n%s\nwant\n%s", place, got, want)
			}
		}
	}
}

func TestComplete(t *testing.T) {
	e := newEditing(t)
	const lastLine = "byItem | sum(it.Price) | sink(show(it.Value)) // the end"
	// A name after "!" must not be offered, and "..." allows others than those listed.
	for line, want := range map[string]string{
		"all | map(it.^) | sink(show)":            "Item Price Taxed",
		"all | map(it.Pr^":                        "Item Price Taxed",
		"byItem | count() | sink(show(it.^":       "Key Value",
		"all | top(it.^, it.Price)":               "",
		"all | map(it.^, nope: 1)":                "Item Price Taxed",
		"parsed.failed | map(it.Record.^)":        "Item Price Taxed",
		"all | sink(func(o Order) { show(o.^) })": "Item Price Taxed",
		"all | sink(func(o Order) { x := 1; ^ })": "o x show Order len ...",
		"all | map(strconv.^)":                    "Atoi !lower ...",
		"all | map(^)":                            "it now orders strconv flow Order concurrency: !all !_dfgen ...",
		"all | map(\"it.^\")":                     "",
		"all | ^":                                 "map count Cheap Relay merge !input ...",
		"all | fi^ | discard()":                   "filter !input ...",
		"^":                                       "all parsed input merge loop !count ...",
		"parsed.^":                                "failed",
		"byItem | join(^)":                        "all byItem over: within: !it ...",
		"merge(all, again.^)":                     "rest",
		"byItem | count(over: ^)":                 "epoch all",
		"safe.^":                                  "failed",
		"stable(retries: 1, ^) {}":                "backoff: timeout: !retries: ...",
		"// all | ^":                              "",
		"}\ndata^\ndataflow Other() {":            "dataflow pipeline ...",
	} {
		before, after, _ := strings.Cut(strings.Replace(editedSource, lastLine, line, 1), "^")
		var got []string
		for _, c := range e.Complete(t.Context(), e.unsaved(before+after), e.path, len(before)) {
			got = append(got, strings.TrimSpace(c.Name))
		}
		listed, isPartial := strings.CutSuffix(want, " ...")
		if !isPartial && strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", line, got, want)
		}
		for name := range strings.FieldsSeq(listed) {
			if name, unwanted := strings.CutPrefix(name, "!"); slices.Contains(got, name) == unwanted {
				t.Errorf("%s: wrong about %s in %v", line, name, got)
			}
		}
	}
}

// Load never plans a file with a syntax error, so the passes meet such trees only here.
func TestHalfWrittenFiles(t *testing.T) {
	e := newEditing(t)
	for offset := strings.Index(editedSource, "// Cheap"); offset < len(editedSource); offset += 3 {
		restOfLine := offset + strings.Index(editedSource[offset:], "\n")
		for _, typed := range []string{editedSource[:offset], editedSource[:offset] + editedSource[restOfLine:]} {
			e.Complete(t.Context(), e.unsaved(typed), e.path, offset)
			a, err := e.Analyze(t.Context(), e.unsaved(typed))
			must(t, err)
			if a.Describe(e.path, offset); strings.Count(typed, "(") != strings.Count(typed, ")") && len(a.Mistakes) == 0 {
				t.Fatalf("found no mistake in:\n%s", typed)
			}
		}
	}
}
