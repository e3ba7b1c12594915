package lsp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner"
)

// features answer a request about an offset in an open document. Their results are sent as JSON.
var features = map[string]func(*server, context.Context, *document, int) any{
	"textDocument/hover":      (*server).hover,
	"textDocument/definition": (*server).definition,
	"textDocument/completion": (*server).complete,
	"textDocument/formatting": (*server).format,
}

func (s *server) describe(ctx context.Context, d *document, offset int) planner.Description {
	return s.analyze(ctx, s.folders[d.dir]).Describe(d.path, offset)
}

// markdownSyntax is what could make a comment show as anything but its text.
var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>#&|~]")

func (s *server) hover(ctx context.Context, d *document, offset int) any {
	described := s.describe(ctx, d, offset)
	if described.Code == "" {
		return nil
	}
	fence := "```"
	for strings.Contains(described.Code, fence) {
		fence += "`"
	}
	doc := cmp.Or(described.Manual, markdownSyntax.ReplaceAllString(described.Doc, `\$0`))
	return hover{markup{"markdown", fence + "go\n" + described.Code + "\n" + fence + "\n" + doc}}
}

func (s *server) definition(ctx context.Context, d *document, offset int) any {
	pos := s.describe(ctx, d, offset).Definition
	if !pos.IsValid() {
		return nil
	}
	target := s.document(pos.Filename)
	return location{target.uri, target.word(pos)}
}

func (s *server) complete(ctx context.Context, d *document, offset int) any {
	items := []completionItem{}
	if d.dir == "" {
		return items
	}
	f := s.folders[d.dir]
	f.noticeDisk() // completing would take in the change, and leave the diagnostics as they are
	for i, c := range f.workspace.Complete(ctx, s.unsaved(d.dir), d.path, offset) {
		items = append(items, completionItem{c.Name, itemKinds[c.Kind], c.Detail, c.Doc, fmt.Sprintf("%05d", i)})
	}
	return items
}

// format leaves a file with a syntax error alone. Its diagnostics say why.
func (s *server) format(_ context.Context, d *document, _ int) any {
	formatted, err := dsl.Format(d.path, d.text)
	if err != nil || bytes.Equal(formatted, d.text) {
		return []textEdit{}
	}
	return []textEdit{{d.whole(), string(formatted)}}
}
