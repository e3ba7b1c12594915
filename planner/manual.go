package planner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The operator table as text: for the manual, for editors, and for messages.

// entry is the documentation of a kind. Its prose is Markdown, as are the docs of
// kinds and options, with links as they are from docs/operators.md.
type entry struct {
	gives   string // the type of the main output's records
	details string
	example string // a dataflow's statements, which the manual's tests run
	prints  string // the example's lines of output, with commas between them
}

// option is a labelled argument of a kind.
type option struct {
	usage string // as in "limit: n"
	doc   string // what it does, as sentences of which the first lacks only its subject
}

func (o option) label() string {
	label, _, _ := strings.Cut(o.usage, ":")
	return label
}

func labels(options []option) (list []string) {
	for _, o := range options {
		list = append(list, o.label())
	}
	return list
}

// Reference gives the manual's sections on the built-in operators, in Markdown.
func Reference() string {
	parts, sections := []string{"| Family | Operators |\n|---|---|"}, []string{}
	explainedAt := map[option]string{}
	for _, f := range families {
		var links []string
		sections = append(sections, "## "+f.title, f.intro)
		for _, k := range f.kinds {
			links = append(links, fmt.Sprintf("[`%s`](#%[1]s)", k.name))
			sections = append(sections, "### "+k.name, "`"+k.usage+"`"+k.results(), k.markdown(explainedAt))
		}
		parts[0] += fmt.Sprintf("\n| %s | %s |", f.title, strings.Join(links, ", "))
	}
	return paragraphs(append(parts, sections...)...) + "\n"
}

// results names a kind's outputs. An editor shows their actual types instead.
func (k *kind) results() (text string) {
	if k.entry.gives != "" {
		text = " → `" + k.entry.gives + "`"
	}
	if others := k.outputs[1:]; len(others) > 0 {
		text += ", with `." + strings.Join(others, "`, `.") + "`"
	}
	return text
}

// markdown gives a kind's entry. It refers to the options that are explained
// elsewhere, and records those that it explains.
func (k *kind) markdown(explainedAt map[option]string) string {
	var options []string
	for _, o := range k.options {
		if other := explainedAt[o]; other != "" {
			options = append(options, fmt.Sprintf("- `%s` is as for [`%s`](#%[2]s).", o.usage, other))
			continue
		}
		explainedAt[o] = k.name
		options = append(options, fmt.Sprintf("- `%s` %s", o.usage, untitle(o.doc)))
	}
	example := "```df\n" + strings.TrimSpace(k.entry.example) + "\n// Output: " + k.entry.prints + "\n```"
	return paragraphs(strings.TrimSpace(k.doc+" "+k.entry.details), strings.Join(options, "\n"), example)
}

// hover gives an entry that stands by itself, where the manual's links would lead nowhere.
func (f family) hover(k *kind) string {
	return withoutLinks(paragraphs(k.markdown(map[option]string{}), f.intro))
}

func (k *kind) summary() string { return plainText(k.doc) }

// manual tells in a line how an operator is written and what it does.
func (k *kind) manual() string {
	text := k.usage + " " + strings.TrimSuffix(untitle(k.summary()), ".")
	if len(k.options) > 0 {
		text += " (options: " + strings.Join(labels(k.options), ", ") + ")"
	}
	return text
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

var manualLink = regexp.MustCompile(`\[([^\[\]]+)\]\((\w+\.md)?#[\w-]+\)`)

func withoutLinks(markdown string) string { return manualLink.ReplaceAllString(markdown, "$1") }

func plainText(markdown string) string { return strings.ReplaceAll(withoutLinks(markdown), "`", "") }
