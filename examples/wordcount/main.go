// Wordcount prints the ten commonest words of the files that match a pattern,
// or else of Newton's Opticks, which comes with Go.
//
//	go tool dfgen run ./examples/wordcount
//	go tool dfgen run ./examples/wordcount 'docs/*.md'
package main

//go:generate go tool dfgen

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dfgen/dfgen/monitor/bar"
)

func main() {
	log.SetFlags(0)
	glob, err := pattern(os.Args[1:])
	if err != nil {
		log.Fatal(err)
	}
	show := func(word string, n int64) { fmt.Printf("%7d %s\n", n, word) }
	if err := WordCount(glob, show).Run(context.Background(), bar.Show()); err != nil {
		log.Fatal(err)
	}
}

// pattern gives the files that the command line asks for.
func pattern(args []string) (string, error) {
	switch len(args) {
	case 0:
		root, err := exec.Command("go", "env", "GOROOT").Output()
		if err != nil {
			return "", fmt.Errorf("finding the book that comes with Go: %w", err)
		}
		return filepath.Join(strings.TrimSpace(string(root)), "src", "testdata", "Isaac.Newton-Opticks.txt"), nil
	case 1:
		return args[0], nil
	default:
		return "", errors.New("usage: wordcount ['PATTERN']\nquote the pattern, so that the shell does not expand it")
	}
}
