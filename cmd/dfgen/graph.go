package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/dfgen/dfgen/picture"
	"github.com/dfgen/dfgen/planner"
)

func graphCommand() *cli.Command {
	return &cli.Command{
		Name:      "graph",
		Usage:     "draw a dataflow as SVG, DOT or Mermaid",
		ArgsUsage: "[package]",
		Description: describe("Shows streams and their types, loops, stable blocks, fused chains, exchanges and summaries.\nSVG needs no other program.",
			"dfgen graph -o words.svg",
			"dfgen graph -dataflow Hops -format mermaid ./routes"),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "o", Usage: "write to `FILE`, and not to standard output", TakesFile: true},
			&cli.StringFlag{Name: "format", Usage: "`svg`, dot or mermaid (default: by the file's extension, or svg)"},
			&cli.StringFlag{Name: "dataflow", Usage: "the `NAME` of the one to draw, if there are several"},
		},
		Action: atMost(1, graph),
	}
}

var (
	drawers = map[string]func(*picture.Graph) ([]byte, error){
		"svg":     (*picture.Graph).SVG,
		"dot":     func(g *picture.Graph) ([]byte, error) { return g.DOT(), nil },
		"mermaid": func(g *picture.Graph) ([]byte, error) { return g.Mermaid(), nil },
	}
	formatOf = map[string]string{"": "svg", ".svg": "svg", ".dot": "dot", ".gv": "dot", ".mmd": "mermaid", ".mermaid": "mermaid"}
)

func graph(ctx context.Context, cmd *cli.Command) error {
	path, format := cmd.String("o"), cmd.String("format")
	extension := strings.ToLower(filepath.Ext(path))
	if extension == sourceSuffix || extension == ".go" {
		return misuse("-o names the picture to write, which would replace the source %s", path)
	}
	if format == "" {
		if format = formatOf[extension]; format == "" {
			return misuse("graph cannot draw %s files; end the name in .svg, .dot or .mmd, or give -format", extension)
		}
	}
	if drawers[format] == nil {
		return misuse("there is no format %s; choose svg, dot or mermaid", format)
	}
	plans, err := plansIn(ctx, cmd.Args().Slice())
	if err != nil {
		return err
	}
	chosen, err := choose(plans, cmd.String("dataflow"))
	if err != nil {
		return err
	}
	drawn, err := drawers[format](chosen.Picture())
	switch {
	case err != nil:
		return fmt.Errorf("%w; -format dot has no limit", err)
	case path != "" && path != "-":
		return os.WriteFile(path, drawn, 0o666)
	}
	_, err = os.Stdout.Write(drawn)
	return err
}

func choose(plans []*planner.Plan, name string) (*planner.Plan, error) {
	var names []string
	for _, p := range plans {
		names = append(names, p.Name)
	}
	matches := slices.DeleteFunc(plans, func(p *planner.Plan) bool { return name != "" && p.Name != name })
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(names) == 0:
		return nil, errors.New("there is no dataflow to draw")
	case name == "":
		return nil, misuse("say which to draw with -dataflow: %s", strings.Join(names, ", "))
	case len(matches) == 0:
		return nil, misuse("there is no dataflow %s, only %s", name, strings.Join(names, ", "))
	}
	return nil, misuse("%d packages have a dataflow %s; name one of them", len(matches), name)
}
