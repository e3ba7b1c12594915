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

// layouts is how many orders of its functions each build is linked in. Where the linker
// puts them moves a timing by several percent, which one pair of programs would show as a cost.
const layouts = 8

// buildBoth builds this program in a directory, without the counters and with them.
func buildBoth(dir string) (without, with []string, err error) {
	overlay, err := writeOverlay(dir)
	if err != nil {
		return nil, nil, err
	}
	if without, err = build(filepath.Join(dir, "without"), overlay); err == nil {
		with, err = build(filepath.Join(dir, "with"), "")
	}
	return without, with, err
}

func build(stem, overlay string) (programs []string, err error) {
	for layout := range layouts {
		seed := strconv.Itoa(layout + 1)
		said, err := exec.Command("go", "build", "-overlay="+overlay, "-ldflags=-w -randlayout="+seed, "-o", stem+seed, module+"/bench/watching").CombinedOutput()
		if err != nil {
			return nil, fmt.Errorf("%w: %s", err, said)
		}
		programs = append(programs, stem+seed)
	}
	return programs, nil
}

// inProcess times a workload in a new process, of each of some programs in turn.
func inProcess(programs []string, workload string) paired.Work {
	return func(workers int) (paired.Trial, func() error) {
		trials := 0
		return func() (took time.Duration, checksum uint64, err error) {
			trials++
			said, err := exec.Command(programs[trials%len(programs)], "-trial", workload, "-workers", strconv.Itoa(workers)).Output()
			if err == nil {
				_, err = fmt.Sscan(string(said), &took, &checksum)
			}
			return took, checksum, err
		}, func() error { return nil }
	}
}
