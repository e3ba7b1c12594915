//go:build integration

// Package editors_test drives the language server from a real Neovim.
package editors_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestNeovim(t *testing.T) {
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	module, home := filepath.Join(t.TempDir(), "my módule"), t.TempDir()
	run := func(dir string, command ...string) string {
		cmd := exec.CommandContext(ctx, command[0], command[1:]...)
		cmd.Dir, cmd.WaitDelay = dir, time.Second
		cmd.Env = append(cmd.Environ(), "XDG_STATE_HOME="+home, "XDG_DATA_HOME="+home)
		said, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, said)
		}
		return string(said)
	}
	run(here, "go", "tool", "dfgen", "init", module)
	run(module, "go", "tool", "dfgen", "version") // so that Neovim does not wait for the build
	// It starts outside the module, which the set-up must find.
	said := run(home, "nvim", "--clean", "--headless", "-n", "-u", filepath.Join(here, "neovim/dfgen.lua"),
		"-l", filepath.Join(here, "testdata/session.lua"), filepath.Join(module, "wordcount.df"))
	if !strings.Contains(said, "the session ended well") {
		t.Errorf("Neovim said:\n%s", said)
	}
}
