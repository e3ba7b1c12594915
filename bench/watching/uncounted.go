package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dfgen/dfgen/bench/internal/paired"
)

const module = "github.com/dfgen/dfgen"

// removals take out what a run does for inspections even when nothing watches it.
var removals = []struct{ file, pattern, replacement string }{
	{"engine/tally.go", `t\.given \+= uint64\(records\)`, ""},
	{"engine/queue.go", `q\.(arrived|taken) \+= .*`, ""},
	{"engine/sender.go", `l\.sent \+= .*`, ""},
	{"engine/fiber.go", `n\.calls\+\+`, ""},
	{"engine/stride.go", `return records > max\(s\.most, 1\)`, "return false"},
	{"keyed/table.go", `t\.count\(.*`, ""},
	{"ops/rank.go", `(before :=|r\.others [+-]=) .*`, ""},
	{"ops/split.go", `in\.node\.Drawing = .*`, ""},
}

// writeOverlay gives a file for "go build -overlay" that makes the removals.
func writeOverlay(dir string) (string, error) {
	root, err := exec.Command("go", "list", "-f", "{{.Dir}}", "-m", module).Output()
	if err != nil {
		return "", err
	}
	replaced := map[string]string{}
	for i, r := range removals {
		original, pattern := filepath.Join(strings.TrimSpace(string(root)), "runtime", r.file), regexp.MustCompile(r.pattern)
		source, err := os.ReadFile(original)
		if err != nil {
			return "", err
		}
		if !pattern.Match(source) {
			return "", fmt.Errorf("%s no longer has %s", original, pattern)
		}
		replaced[original] = filepath.Join(dir, strconv.Itoa(i)+".go")
		if err := os.WriteFile(replaced[original], pattern.ReplaceAll(source, []byte(r.replacement)), 0o600); err != nil {
			return "", err
		}
	}
	overlay := filepath.Join(dir, "overlay.json")
	text, err := json.Marshal(struct{ Replace map[string]string }{replaced})
	if err != nil {
		return "", err
	}
	return overlay, os.WriteFile(overlay, text, 0o600)
}

// buildBoth builds this program in a directory, without the counters and with them.
func buildBoth(dir string) (without, with string, err error) {
	overlay, err := writeOverlay(dir)
	if err != nil {
		return "", "", err
	}
	without, with = filepath.Join(dir, "without"), filepath.Join(dir, "with")
	for program, overlay := range map[string]string{without: overlay, with: ""} {
		if said, err := exec.Command("go", "build", "-overlay="+overlay, "-o", program, module+"/bench/watching").CombinedOutput(); err != nil {
			return "", "", fmt.Errorf("%w: %s", err, said)
		}
	}
	return without, with, nil
}

// inProcess times a workload in a new process of a program.
func inProcess(program, workload string) paired.Work {
	return func(workers int) (paired.Trial, func() error) {
		return func() (took time.Duration, checksum uint64, err error) {
			said, err := exec.Command(program, "-trial", workload, "-workers", strconv.Itoa(workers)).Output()
			if err == nil {
				_, err = fmt.Sscan(string(said), &took, &checksum)
			}
			return took, checksum, err
		}, func() error { return nil }
	}
}
