package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
)

// editor talks to "dfgen lsp" in plain JSON. The tests in editors/ use a real one.
type editor struct {
	place
	server    *exec.Cmd
	conn      jsonrpc2.Conn
	published chan string
}

func (p place) startEditor() editor {
	e := editor{place: p, server: p.command(dfgenBinary, "lsp", "--stdio"), published: make(chan string, 100)}
	e.server.Stdin = nil
	requests, err := e.server.StdinPipe()
	replies, other := e.server.StdoutPipe()
	p.must(errors.Join(err, other, e.server.Start()))
	e.conn = jsonrpc2.NewConn(jsonrpc2.NewStream(struct {
		io.Reader
		io.WriteCloser
	}{replies, requests}))
	e.conn.Go(p.Context(), func(_ context.Context, request *jsonrpc2.Request) (any, error) {
		e.published <- string(request.Params())
		return nil, nil
	})
	return e
}

func (e editor) call(method, params string) string {
	var result json.RawMessage
	if _, err := e.conn.Call(e.Context(), method, json.RawMessage(params), &result); err != nil {
		return err.Error()
	}
	return string(result)
}

func (e editor) notify(method, params string) {
	e.must(e.conn.Notify(e.Context(), method, json.RawMessage(params)))
}

func (e editor) open(address, text string) {
	quoted, err := json.Marshal(text)
	e.must(err)
	e.notify("textDocument/didOpen", fmt.Sprintf(`{"textDocument": {"uri": %q, "version": 1, "text": %s}}`, address, quoted))
}

// await skips publications until one for the address has all the parts.
func (e editor) await(address string, parts ...string) {
	e.Helper()
	parts = append(parts, `"`+address+`"`)
	for {
		select {
		case published := <-e.published:
			if !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(published, part) }) {
				return
			}
			e.Log("skipped", published)
		case <-e.conn.Done(): // at the latest when its command times out
			e.Fatal("the server never published", parts)
		}
	}
}

func TestLanguageServer(t *testing.T) {
	p := newPackage(t, "-- other.df --\npackage lib\n\npipeline Twice() {\n\tout = in | map(it * 2)\n}\n")
	e, address, other := p.startEditor(), uri.File(p.path("new.df")).String(), uri.File(p.path("other.df")).String()
	at := fmt.Sprintf(`{"textDocument": {"uri": %q}, "position": {"line": 2, "character": 16}}`, address)
	p.wantIn("too early", e.call("textDocument/hover", at), "initialize must come first")
	p.wantIn("capabilities", e.call("initialize", `{"capabilities": {}}`), `"hoverProvider":true`)
	p.wantIn("not open", e.call("textDocument/hover", at), "is not open")
	p.wantIn("unknown", e.call("textDocument/rename", at), "method not found")
	e.notify("textDocument/didOpen", `{"textDocument": 7}`)

	const source = "package lib\r\ndataflow F(𝒳 []string) {\r\n\tinput(𝒳) | Twice() | discard()\r\n}"
	e.open(address, source)
	e.await(other, `"start":{"line":3,"character":16}`, `new.df:3:16: Twice is used here"`)
	p.wantEqual("definition", e.call("textDocument/definition", at),
		`{"uri":"`+other+`","range":{"start":{"line":2,"character":9},"end":{"line":2,"character":14}}}`)
	e.open(address, strings.Replace(source, "string", "int", 1))
	e.await(other, `"diagnostics":[]`)
	p.wantIn("hover", e.call("textDocument/hover", at), `pipeline Twice()\n// gives int`)
	p.wantIn("an operator's entry", e.call("textDocument/hover", strings.Replace(at, `"character": 16`, `"character": 26`, 1)), "Drops every record", "```df")

	e.open(address, "package lib\nimport \"no/such\"\n")
	e.await(address, `cannot find package \"no/such\"`)
	e.notify("textDocument/didClose", at)
	e.await(address, `"diagnostics":[]`)

	e.open("untitled:1", "package")
	e.await("untitled:1", "expected the name of a package")
	p.wantEqual("shutdown", e.call("shutdown", "null"), "null")
	e.notify("exit", "null")
	p.must(e.server.Wait())
	p.wantOutputs()
}

func TestLanguageServerOutsideAnyModule(t *testing.T) {
	p := newDirectory(t, "")
	e, address := p.startEditor(), uri.File(p.path("a.df")).String()
	e.call("initialize", "{}")
	e.open(address, library)
	e.await(address, "go.mod")
	p.must(makeModule(p.dir, userPath))
	e.await(address, `"diagnostics":[]`)
	e.notify("exit", "null")
	p.wantEqual("an exit with no shutdown", fmt.Sprint(e.server.Wait()), "exit status 1")
}
