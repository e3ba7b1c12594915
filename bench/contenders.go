package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// contender is a program that keeps the contract in README.md.
type contender struct {
	name     string
	variants []string
	dir      string     // Its source folder, where the commands below run.
	prepare  []string   // A command to run before the build, if any.
	build    []string   // The command that writes program.
	program  string     // Relative to dir.
	versions [][]string // Commands that each print a version.
}

// contenders starts with the one that the others are compared with.
var contenders = []contender{
	generated(goContender("dfgen", "contender", "plain")),
	{
		name:     "timely",
		variants: []string{"stock", "tuned"},
		dir:      "peers/timely",
		build:    []string{"cargo", "build", "--release", "--locked", "--target-dir", "target"},
		program:  "target/release/timely-peer",
		versions: [][]string{
			{"rustc", "--version"},
			{"cargo", "tree", "--locked", "--depth", "0", "--package", "timely"},
		},
	},
	goContender("Go", "peers/plaingo", "loop"),
}

func goContender(name, dir string, variants ...string) contender {
	const program = "bin/contender"
	return contender{
		name:     name,
		variants: variants,
		dir:      dir,
		build:    []string{"go", "build", "-o", program, "."},
		program:  program,
		versions: [][]string{{"go", "version"}},
	}
}

// generated has a contender's code generated first, since not all of it is checked in.
func generated(c contender) contender {
	c.prepare = []string{"go", "generate", "./..."}
	return c
}

// entrant is one variant of a contender: a column of the report.
type entrant struct {
	label   string
	variant string
	program string
	missing error // Why it cannot run here, if it cannot.
}

// buildAll builds every contender that this machine can, and gives their
// variants and the versions of their tools.
func buildAll(ctx context.Context, contenders []contender) (entrants []entrant, tools []string, _ error) {
	var absences []error
	for _, c := range contenders {
		missing := c.missing()
		for _, variant := range c.variants {
			entrants = append(entrants, entrant{c.name + " " + variant, variant, filepath.Join(c.dir, c.program), missing})
		}
		if missing != nil {
			absences = append(absences, missing)
			continue
		}
		log.Printf("building %s", c.name)
		for _, command := range [][]string{c.prepare, c.build} {
			if command == nil {
				continue
			}
			if _, err := output(ctx, c.dir, command...); err != nil {
				return nil, nil, fmt.Errorf("building %s: %w", c.name, err)
			}
		}
		for _, command := range c.versions {
			version, err := output(ctx, c.dir, command...)
			if err != nil {
				return nil, nil, err
			}
			if !slices.Contains(tools, version) {
				tools = append(tools, version)
			}
		}
	}
	if len(absences) == len(contenders) {
		return nil, nil, fmt.Errorf("no contender can be built; run this in the bench folder:\n%w", errors.Join(absences...))
	}
	return entrants, tools, nil
}

func (c contender) missing() error {
	if _, err := exec.LookPath(c.build[0]); err != nil {
		return fmt.Errorf("%s is not installed", c.build[0])
	}
	_, err := os.Stat(c.dir)
	return err
}
