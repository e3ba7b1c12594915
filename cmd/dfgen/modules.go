package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// module is one that the user is working on, and not a dependency.
type module struct{ Path, Dir string }

// goCommand runs go in a directory, and gives its output.
func goCommand(ctx context.Context, dir string, arguments ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", arguments...)
	var complaint bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &complaint
	output, err := cmd.Output()
	if err != nil {
		// Wrapping it would make its exit status ours.
		return nil, fmt.Errorf("go %s: %s\n%s", strings.Join(arguments, " "), err.Error(), bytes.TrimSpace(complaint.Bytes()))
	}
	return output, nil
}

var needsNoQuotes = regexp.MustCompile(`^[\w@=+:./-]+$`)

// goCommandLine writes a go command for the user to paste into a shell.
func goCommandLine(arguments []string) string {
	line := "go"
	for _, argument := range arguments {
		if !needsNoQuotes.MatchString(argument) {
			argument = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
		}
		line += " " + argument
	}
	return line
}

// mainModules lists the working directory's module, or those of its workspace.
func mainModules(ctx context.Context) ([]module, error) {
	listed, err := goCommand(ctx, "", "list", "-m", "-json=Path,Dir")
	if err != nil {
		return nil, err
	}
	var modules []module
	for decoder := json.NewDecoder(bytes.NewReader(listed)); decoder.More(); {
		var m module
		if err := decoder.Decode(&m); err != nil {
			return nil, fmt.Errorf("go list -m: %w", err)
		}
		if m.Dir != "" { // outside any module, go lists a made-up one
			modules = append(modules, m)
		}
	}
	return modules, nil
}

func hasRoot(modules []module, dir string) bool {
	return slices.ContainsFunc(modules, func(m module) bool { return m.Dir == dir })
}

func isModuleRoot(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "go.mod"))
	return err == nil
}

// moduleRoot gives the directory of the go.mod that governs dir, or "".
func moduleRoot(dir string) string {
	for !isModuleRoot(dir) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
	return dir
}
