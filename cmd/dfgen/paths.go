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

func startOf(path string) dsl.Pos { return dsl.Pos{Filename: path, Line: 1, Column: 1} }

// withRelativePaths prints diagnostics for the working directory.
func withRelativePaths(mistakes dsl.Diagnostics) string { return shortener(mistakes)(mistakes.Error()) }

// shortener gives a function that makes the paths in diagnostics' text relative.
// It finds them by the directories that they start with.
func shortener(mistakes dsl.Diagnostics) func(string) string {
	const separator = string(filepath.Separator)
	var dirs []string
	if here, err := os.Getwd(); err == nil {
		dirs = append(dirs, here)
	}
	for _, mistake := range mistakes {
		dirs = append(dirs, filepath.Dir(mistake.Pos.Filename))
	}
	slices.Sort(dirs)
	dirs = slices.DeleteFunc(slices.Compact(dirs), func(dir string) bool { return !filepath.IsAbs(dir) })
	starts := make([]*regexp.Regexp, len(dirs))
	for i, dir := range dirs {
		starts[i] = regexp.MustCompile(`(^|[\s(])` + regexp.QuoteMeta(dir+separator))
	}
	return func(text string) string {
		for i, dir := range slices.Backward(dirs) {
			short := strings.TrimPrefix(relative(dir)+separator, "."+separator)
			text = starts[i].ReplaceAllString(text, "${1}"+strings.ReplaceAll(short, "$", "$$"))
		}
		return text
	}
}
