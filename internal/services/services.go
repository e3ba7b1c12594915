//go:build integration

// Package services gives tests the real servers that .ci/services provides.
// A name is that of a file in .ci/servers.
package services

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Address gives the address of the shared instance of a server. Other packages' tests are using it
// too, so a test must choose names of its own there, and [Start] another if it means to disturb it.
func Address(t testing.TB, name string) string {
	t.Helper()
	return Variable(t, "DFGEN_TEST_"+strings.ToUpper(name))
}

// Dir gives the directory of the shared instance of a server.
func Dir(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(Variable(t, "DFGEN_TEST_ROOT"), name)
}

// Variable gives an environment variable that .ci/services exports, and fails the test without it.
func Variable(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Fatalf("%s is not set: run this test under .ci/services, with the server that it needs", name)
	}
	return value
}

// A Server is an instance that belongs to one test. It keeps its address and its data when it is
// started again. Its methods return once they have taken effect. They report a failure with
// t.Error, so any goroutine may call them, one at a time.
type Server struct {
	Address string
	Dir     string // where its data is

	t            testing.TB
	script, name string
}

// Start starts a new, empty instance of a server, which is killed when the test ends.
func Start(t testing.TB, name string) *Server {
	t.Helper()
	if !slices.Contains(strings.Fields(Variable(t, "DFGEN_TEST_SERVERS")), name) {
		t.Fatalf("this test needs %s, which .ci/services was not asked for", name)
	}
	// Under the root, .ci/services finds it even if the test's process dies.
	dir, err := os.MkdirTemp(Variable(t, "DFGEN_TEST_ROOT"), name+"-")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{Dir: dir, t: t, script: Variable(t, "DFGEN_TEST_SERVICES"), name: name}
	t.Cleanup(func() {
		s.Kill()
		if err := os.RemoveAll(dir); err != nil {
			t.Error(err)
		}
	})
	if s.Address = s.control("start"); s.Address == "" {
		t.FailNow()
	}
	return s
}

// Start starts the server again, unless it is running, and waits until it takes requests.
func (s *Server) Start() { s.control("start") }

// Stop shuts the server down in good order.
func (s *Server) Stop() { s.control("stop") }

// Kill ends the server's processes without warning.
func (s *Server) Kill() { s.control("kill") }

// Restart stops the server and starts it again.
func (s *Server) Restart() {
	s.Stop()
	s.Start()
}

func (s *Server) control(verb string) string {
	var complaint bytes.Buffer
	cmd := exec.Command(s.script, "--control", s.name, s.Dir, verb)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		s.t.Errorf("%s %s: %v\n%s", verb, s.name, err, &complaint)
	}
	return strings.TrimSpace(string(out))
}
