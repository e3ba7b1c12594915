//go:build integration

// Package browser drives headless Chromium for tests. It speaks the DevTools
// protocol over a pipe, so it opens no port and adds nothing to users' module graphs.
package browser

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// patience is how long a test may take in all. Only one that fails waits for it.
const patience = 3 * time.Minute

// Browser is a running Chromium. One goroutine uses it at a time.
type Browser struct {
	commands, messages *os.File
	reader             *bufio.Reader
	lastID             int
	complaints         map[string][]string // by session
}

// fields are a command's parameters.
type fields map[string]any

type message struct {
	ID        int
	SessionID string
	Method    string
	Params    json.RawMessage
	Result    json.RawMessage
	Error     *struct{ Message string }
}

// Start runs $CHROMIUM, or the chromium on the path, until the test ends.
func Start(t *testing.T) *Browser {
	t.Helper()
	theirCommands, commands, err := os.Pipe()
	check(t, err)
	messages, theirMessages, err := os.Pipe()
	check(t, err)
	flags := strings.Fields(`--headless --remote-debugging-pipe --no-first-run --hide-scrollbars --disable-gpu --disable-quic
		--disable-background-networking --disable-component-update --disable-sync --no-proxy-server`)
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it does not start as root otherwise
	}
	profile, err := os.MkdirTemp("", "chromium")
	check(t, err)
	ctx, kill := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, cmp.Or(os.Getenv("CHROMIUM"), "chromium"), append(flags, "--user-data-dir="+profile)...)
	cmd.ExtraFiles = []*os.File{theirCommands, theirMessages}
	t.Cleanup(func() {
		_ = commands.Close() // at which Chromium quits
		time.AfterFunc(10*time.Second, kill)
		_, _ = cmd.Wait(), messages.Close()
		_ = os.RemoveAll(profile) // t.TempDir would fail the test if a child process were still writing
	})
	err = cmd.Start()
	_, _ = theirCommands.Close(), theirMessages.Close()
	if err != nil {
		t.Fatalf("this test needs Chromium, on the path or in $CHROMIUM: %v", err)
	}
	return &Browser{commands: commands, messages: messages, reader: bufio.NewReader(messages), complaints: map[string][]string{}}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// call sends a command, and reads up to its answer.
func call[Result any](p *Page, method string, params fields) (result Result) {
	p.t.Helper()
	b := p.browser
	b.lastID++
	envelope := fields{"id": b.lastID, "method": method, "params": params}
	if p.session != "" {
		envelope["sessionId"] = p.session
	}
	command, err := json.Marshal(envelope)
	check(p.t, err)
	_, err = b.commands.Write(append(command, 0))
	check(p.t, err)
	check(p.t, b.messages.SetReadDeadline(time.Now().Add(patience)))
	for {
		text, err := b.reader.ReadBytes(0)
		if err != nil {
			p.t.Fatalf("Chromium did not answer %s: %v", method, err)
		}
		var m message
		check(p.t, json.Unmarshal(text[:len(text)-1], &m))
		switch {
		case m.Method == "Runtime.exceptionThrown" || m.Method == "Audits.issueAdded":
			b.complaints[m.SessionID] = append(b.complaints[m.SessionID], string(m.Params))
		case m.ID == b.lastID && m.Error != nil:
			p.t.Fatalf("%s: %s", method, m.Error.Message)
		case m.ID == b.lastID:
			check(p.t, json.Unmarshal(m.Result, &result))
			return result
		}
	}
}
