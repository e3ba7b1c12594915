package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/dfgen/dfgen/planner"
)

// explain prints the plan of every dataflow in the packages.
func explain(ctx context.Context, patterns []string, asJSON bool) error {
	folders, err := findFolders(ctx, patterns)
	if err != nil {
		return err
	}
	files, err := plan(ctx, folders)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return errNoSources(patterns)
	}
	dataflows := []*planner.Explanation{}
	for _, file := range files {
		for _, p := range file.Plans {
			dataflows = append(dataflows, p.Explain())
		}
	}
	if asJSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(map[string][]*planner.Explanation{"dataflows": dataflows})
	}
	texts := make([]string, len(dataflows))
	for i, dataflow := range dataflows {
		texts[i] = strings.TrimSpace(dataflow.String()) + "\n"
	}
	_, err = fmt.Print(strings.Join(texts, "\n"))
	return err
}
