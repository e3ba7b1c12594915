package lsp

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner"
)

const (
	// typingPause is how long after a change its diagnostics are worked out.
	typingPause = 150 * time.Millisecond
	// diskPause is how often Go files are looked at. Not every editor can report their changes.
	diskPause = time.Second
)

// folder is a directory that has open documents.
type folder struct {
	dir         string
	workspace   *planner.Workspace
	analysis    *planner.Analysis // nil after a change
	failure     error
	isPublished bool
	marked      map[string]bool // the URIs that have diagnostics in the editor
}

func (f *folder) invalidate() { f.analysis, f.isPublished = nil, false }

func (s *server) unsaved(dir string) map[string][]byte {
	texts := map[string][]byte{}
	for path, d := range s.documents {
		if d.dir == dir {
			texts[path] = d.text
		}
	}
	return texts
}

func (s *server) analyze(ctx context.Context, f *folder) *planner.Analysis {
	f.noticeDisk()
	if f.analysis != nil {
		return f.analysis
	}
	f.analysis = new(planner.Analysis)
	f.failure = survive(func() (err error) {
		if f.dir != "" {
			f.analysis, err = f.workspace.Analyze(ctx, s.unsaved(f.dir))
			return err
		}
		for path, text := range s.unsaved("") {
			_, err := dsl.Parse(path, text)
			mistakes, _ := errors.AsType[dsl.Diagnostics](err)
			f.analysis.Mistakes = append(f.analysis.Mistakes, mistakes...)
		}
		return nil
	})
	return f.analysis
}

func (f *folder) noticeDisk() {
	if f.workspace.IsOutdated() {
		f.invalidate()
	}
}

func (s *server) watch(ctx context.Context) {
	timer := time.NewTimer(diskPause)
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.changed:
			timer.Reset(typingPause)
		case <-timer.C:
			s.refresh(ctx)
			timer.Reset(diskPause)
		}
	}
}

func (s *server) refresh(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for dir, f := range s.folders {
		if len(s.unsaved(dir)) == 0 {
			s.publish(ctx, f, nil)
			delete(s.folders, dir)
		} else if mistakes := s.analyze(ctx, f).Mistakes; !f.isPublished {
			s.publish(ctx, f, append(s.failures(f), mistakes...))
		}
	}
}

// failures shows why a package could not be loaded, at the top of each open document.
func (s *server) failures(f *folder) (list dsl.Diagnostics) {
	if f.failure != nil {
		for path := range s.unsaved(f.dir) {
			list.Add(dsl.Pos{Filename: path, Line: 1, Column: 1}, "%v", f.failure)
		}
	}
	return list
}

func (s *server) publish(ctx context.Context, f *folder, mistakes dsl.Diagnostics) {
	byURI, byPath := map[string]*publication{}, map[string]*document{}
	for address := range f.marked {
		byURI[address] = &publication{URI: address}
	}
	include := func(path string) *document {
		if byPath[path] == nil {
			d := s.document(path)
			byPath[path], byURI[d.uri] = d, &publication{URI: d.uri, Version: d.version}
		}
		return byPath[path]
	}
	for path := range s.unsaved(f.dir) {
		include(path)
	}
	f.marked, f.isPublished = map[string]bool{}, true
	for _, mistake := range mistakes {
		d := include(mistake.Pos.Filename)
		message := strings.Join(append([]string{mistake.Message}, mistake.Notes...), "\n")
		if f.dir != "" {
			message = strings.ReplaceAll(message, f.dir+string(filepath.Separator), "")
		}
		f.marked[d.uri] = true
		byURI[d.uri].Diagnostics = append(byURI[d.uri].Diagnostics, diagnostic{d.word(mistake.Pos), severityError, "dfgen", message})
	}
	for _, p := range byURI {
		_ = s.conn.Notify(ctx, "textDocument/publishDiagnostics", p) // a broken connection ends Serve
	}
}
