package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/dsl"
)

// relative gives a path as seen from the working directory, if it can be.
func relative(path string) string {
	here, err := os.Getwd()
	if err != nil {
		return path
	}
	short, err := filepath.Rel(here, path)
	if err != nil {
		return path
	}
	return short
}

// withRelativePaths prints diagnostics for the working directory. Their notes
// hold paths as text, so paths are found by the directories that they start with.
func withRelativePaths(mistakes dsl.Diagnostics) string {
	const separator = string(filepath.Separator)
	var dirs []string
	if here, err := os.Getwd(); err == nil {
		dirs = append(dirs, here)
	}
	for _, mistake := range mistakes {
		dirs = append(dirs, filepath.Dir(mistake.Pos.Filename))
	}
	slices.Sort(dirs)
	text := mistakes.Error()
	for _, dir := range slices.Backward(slices.Compact(dirs)) {
		if !filepath.IsAbs(dir) {
			continue
		}
		short := strings.TrimPrefix(relative(dir)+separator, "."+separator)
		start := regexp.MustCompile(`(^|[\s(])` + regexp.QuoteMeta(dir+separator))
		text = start.ReplaceAllString(text, "${1}"+strings.ReplaceAll(short, "$", "$$"))
	}
	return text
}
