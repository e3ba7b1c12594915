package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/dfgen/dfgen/planner"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:      "explain",
		Usage:     "show each dataflow's fused loops, exchanges and reachability table",
		ArgsUsage: "[packages]",
		Description: describe("Prints the plan that the generated code follows. Writes no file.",
			"dfgen explain",
			"dfgen explain -json ./..."),
		Flags:  []cli.Flag{jsonFlag()},
		Action: explain,
	}
}

func explain(ctx context.Context, cmd *cli.Command) error {
	plans, err := plansIn(ctx, cmd.Args().Slice())
	if err != nil {
		return err
	}
	dataflows := []*planner.Explanation{}
	for _, p := range plans {
		dataflows = append(dataflows, p.Explain())
	}
	if cmd.Bool("json") {
		return printJSON(map[string][]*planner.Explanation{"dataflows": dataflows})
	}
	texts := make([]string, len(dataflows))
	for i, dataflow := range dataflows {
		texts[i] = strings.TrimSpace(dataflow.String()) + "\n"
	}
	_, err = fmt.Print(strings.Join(texts, "\n"))
	return err
}

// plansIn gives the plan of every dataflow in the packages.
func plansIn(ctx context.Context, patterns []string) ([]*planner.Plan, error) {
	folders, err := findFolders(ctx, patterns)
	if err != nil {
		return nil, err
	}
	files, err := plan(ctx, folders)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, errNoSources(patterns)
	}
	var plans []*planner.Plan
	for _, file := range files {
		plans = append(plans, file.Plans...)
	}
	return plans, nil
}
