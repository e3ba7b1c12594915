package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner"
	"github.com/dfgen/dfgen/templates"
)

// generate brings the folders' output up to date. It changes no file until all
// of it is known to be good.
func generate(ctx context.Context, folders []folder) error {
	outputs, err := compile(ctx, folders)
	if err != nil {
		return err
	}
	// Orphans go first: where names ignore case, one may be a new output's path.
	for _, f := range folders {
		for _, orphan := range f.orphans {
			if err := os.Remove(orphan); err != nil {
				return err
			}
		}
	}
	for _, o := range outputs {
		if err := writeOutput(o.File, o.code); err != nil {
			return fmt.Errorf("writing %s: %w", relative(o.Output), err)
		}
	}
	return nil
}

// compiled is a source, and the code that its output should hold.
type compiled struct {
	*planner.File
	code []byte
}

func compile(ctx context.Context, folders []folder) ([]compiled, error) {
	if err := checkOutputs(folders); err != nil {
		return nil, err
	}
	files, err := plan(ctx, folders)
	if err != nil {
		return nil, err
	}
	outputs := make([]compiled, len(files))
	for i, file := range files {
		outputs[i].File = file
		if outputs[i].code, err = templates.Render(file); err != nil {
			return nil, fmt.Errorf("%s: %w", relative(file.Source), err)
		}
	}
	return outputs, nil
}

// checkOutputs refuses to generate over the user's own files. It comes before
// planning, which would not see what they declare, and would blame the source.
func checkOutputs(folders []folder) error {
	var mistakes dsl.Diagnostics
	for _, f := range folders {
		for _, source := range f.sources {
			output := outputOf(source)
			free, err := mayReplace(output)
			if err != nil {
				return err
			}
			if !free {
				mistakes.Add(startOf(source),
					"this file's output would overwrite %s, which dfgen did not write", filepath.Base(output)).
					Note("rename one of the two")
			}
		}
	}
	return mistakes.Err()
}

// plan compiles the folders' sources, or gives the mistakes in all of them.
func plan(ctx context.Context, folders []folder) ([]*planner.File, error) {
	// Most of what loading allocates stays in use, so collecting often takes a third of the time and frees little.
	const lazyCollection = 400
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(lazyCollection)
	}
	units := map[string][]string{}
	for _, f := range folders {
		if len(f.sources) > 0 {
			units[f.unit] = append(units[f.unit], f.dir)
		}
	}
	var files []*planner.File
	var mistakes dsl.Diagnostics
	for _, unit := range slices.Sorted(maps.Keys(units)) {
		packages, err := planner.Load(ctx, units[unit])
		if found, ok := errors.AsType[dsl.Diagnostics](err); ok {
			mistakes = append(mistakes, found...)
		} else if errors.Is(err, planner.ErrNoRuntime) {
			return nil, fmt.Errorf("%w; to add it, run\n\t%s\n\tgo mod tidy", err, goCommandLine(addThisDfgen()))
		} else if err != nil {
			return nil, err
		}
		for _, p := range packages {
			files = append(files, p.Files...)
		}
	}
	if len(mistakes) > 0 {
		return nil, mistakes.Err()
	}
	noteSkipped(folders, files)
	return files, nil
}

// noteSkipped names the sources that were not planned, since their output may be stale.
func noteSkipped(folders []folder, planned []*planner.File) {
	for _, f := range folders {
		for _, source := range f.sources {
			if !slices.ContainsFunc(planned, func(file *planner.File) bool { return file.Source == source }) {
				fmt.Fprintf(os.Stderr, "dfgen: skipped %s: its //go:build line excludes it; set GOOS, GOARCH or GOFLAGS=-tags=... to match\n", relative(source))
			}
		}
	}
}
