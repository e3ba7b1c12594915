// Package lsp serves .df files to editors, by the Language Server Protocol.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
	"sync"

	"go.lsp.dev/jsonrpc2"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner"
)

// server answers one request at a time, and checks what has changed between them.
type server struct {
	conn    jsonrpc2.Conn
	version string
	changed chan struct{}
	exited  chan struct{}

	mu        sync.Mutex
	phase     phase
	documents map[string]*document // those that are open, by path
	folders   map[string]*folder   // by their documents' dir
}

type phase int

const (
	starting phase = iota
	serving
	shutDown
)

// Serve talks to one editor until it leaves. It is an error to leave without a shutdown request.
func Serve(ctx context.Context, editor io.ReadWriteCloser, version string) error {
	s := &server{
		conn: jsonrpc2.NewConn(jsonrpc2.NewStream(editor)), version: version,
		changed: make(chan struct{}, 1), exited: make(chan struct{}, 1),
		documents: map[string]*document{}, folders: map[string]*folder{},
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.conn.Go(ctx, s.handle)
	go s.watch(ctx)
	select {
	case <-s.conn.Done():
	case <-s.exited:
	}
	cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phase != shutDown {
		return errors.Join(errors.New("the editor left without a shutdown request"), s.conn.Err())
	}
	return nil
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (s *server) handle(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err = survive(func() error {
		var p params
		if raw := request.Params(); len(raw) > 0 {
			if err := json.Unmarshal(raw, &p); err != nil {
				return jsonrpc2.NewError(jsonrpc2.InvalidParams, err.Error())
			}
		}
		if request.IsCall() {
			result, err = s.answer(ctx, request.Method(), &p)
			return err
		}
		s.notice(request.Method(), &p)
		return nil
	})
	if !request.IsCall() {
		return nil, nil // an error would end the connection
	}
	return result, err
}

// survive keeps a fault that a half-written program brings out from ending the server.
func survive(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			slog.Error("a fault in dfgen", "panic", fault, "stack", string(debug.Stack()))
			err = fmt.Errorf("a fault in dfgen: %v", fault)
		}
	}()
	return work()
}

func (s *server) answer(ctx context.Context, method string, p *params) (any, error) {
	switch {
	case s.phase == starting && method == "initialize":
		s.phase = serving
		return initializeResult{
			capabilities{TextDocumentSync: syncWholeText, Completion: completionOptions{[]string{"."}}, Hover: true, Definition: true, Formatting: true},
			serverInfo{"dfgen", s.version},
		}, nil
	case s.phase == starting:
		return nil, jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "initialize must come first")
	case s.phase == shutDown:
		return nil, jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has shut down")
	case method == "shutdown":
		s.phase = shutDown
		return nil, nil
	}
	d := s.documents[newDocument(p.TextDocument.URI).path]
	switch feature := features[method]; {
	case feature == nil:
		return nil, jsonrpc2.ErrMethodNotFound
	case d == nil:
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s is not open", p.TextDocument.URI)
	default:
		return feature(s, ctx, d, d.offset(p.Position)), nil
	}
}

func (s *server) notice(method string, p *params) {
	d := newDocument(p.TextDocument.URI)
	d.version = p.TextDocument.Version
	switch {
	case method == "exit":
		signal(s.exited)
		return
	case s.phase != serving:
		return
	case method == "textDocument/didOpen":
		d.text, s.documents[d.path] = dsl.Normalize([]byte(p.TextDocument.Text)), d
	case method == "textDocument/didChange" && len(p.ContentChanges) > 0:
		d.text, s.documents[d.path] = dsl.Normalize([]byte(p.ContentChanges[len(p.ContentChanges)-1].Text)), d
	case method == "textDocument/didClose":
		delete(s.documents, d.path)
	default:
		return
	}
	if s.folders[d.dir] == nil {
		s.folders[d.dir] = &folder{dir: d.dir, workspace: planner.NewWorkspace(d.dir)}
	}
	s.folders[d.dir].invalidate()
	signal(s.changed)
}

// document gives a file as the editor sees it.
func (s *server) document(path string) *document {
	if d := s.documents[path]; d != nil {
		return d
	}
	return readDocument(path)
}
