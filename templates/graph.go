package templates

import (
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/dfgen/dfgen/planner"
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// graph prints a plan's nodes and reachability table.
func (p *printer) graph(plan *planner.Plan) {
	name := plan.GraphVar.Hint
	p.file.Commentf("%s has the nodes of %s, and its reachability table. A row", name, plan.Name)
	p.file.Comment("lists the ports whose counts, and the earlier rows whose frontiers, can hold")
	p.file.Comment("back one input. A path keeps the first Keep coordinates of a time and adds Add.")
	p.file.Comment("The unwatched rows and the picture serve only to explain a run.")
	p.file.Var().Id(name).Op("=").Add(p.runtime("engine", "Graph"), p.graphFields(plan.Graph)).Line()
}

func (p *printer) graphFields(graph *engine.Graph) *jen.Statement {
	var nodes, ports []jen.Code
	for i, node := range graph.Nodes {
		fields := []jen.Code{entry("Site", jen.Lit(node.Site)), entry("Depth", jen.Lit(node.Depth))}
		fields = append(append(fields, p.locations("Inputs", node.Inputs)...), p.locations("Outputs", node.Outputs)...)
		fields = append(fields, entry("Step", jen.Lit(node.Step)), p.flag("Passage", node.Passage), p.flag("Timed", node.Timed))
		if node.Name != "" {
			fields = append(fields, entry("Name", jen.Lit(node.Name)), entry("Text", jen.Lit(node.Text)), entry("Shape", jen.Lit(node.Shape)))
		}
		if node.Sides != "" {
			fields = append(fields, entry("Sides", jen.Lit(node.Sides)))
		}
		if node.Copies {
			fields = append(fields, entry("Copies", p.predeclared("true")))
		}
		nodes = append(nodes, entry(strconv.Itoa(i), jen.Values(fields...)).Op(","))
	}
	for i, port := range graph.Table.Ports {
		fields := []jen.Code{entry("Name", jen.Lit(port.Name)), entry("Depth", jen.Lit(port.Depth)), p.flag("Initial", port.Initial)}
		ports = append(ports, entry(strconv.Itoa(i), jen.Values(fields...)).Op(","))
	}
	list := func(key, pkg, element string, elements []jen.Code) jen.Code {
		return entry(key, jen.Index().Add(p.runtime(pkg, element), lines(elements...))).Op(",")
	}
	fields := []jen.Code{
		entry("Name", jen.Lit(graph.Name)).Op(","),
		list("Nodes", "engine", "NodeSpec", nodes),
		entry("Table", p.runtime("progress", "Table").Add(lines(
			list("Ports", "progress", "Port", ports),
			list("Rows", "progress", "Row", p.rows(&graph.Table)),
		))).Op(","),
	}
	if len(graph.Unwatched) > 0 {
		fields = append(fields, list("Unwatched", "progress", "Row", p.briefRows(&graph.Table, graph.Unwatched)))
	}
	if graph.Durable {
		fields = append(fields, entry("Durable", p.predeclared("true")).Op(","))
	}
	var blocks []jen.Code
	for _, inner := range graph.Stable {
		blocks = append(blocks, p.graphFields(inner).Op(","))
	}
	if len(blocks) > 0 {
		fields = append(fields, jen.Comment("Inside each stable block. Its gate stands for all that has yet to enter."),
			entry("Stable", jen.Index().Op("*").Add(p.runtime("engine", "Graph"), lines(blocks...))).Op(","))
	}
	if len(graph.Picture.Groups) == 0 {
		return lines(append(fields, entry("Group", jen.Lit(graph.Group)).Op(","), entry("Host", jen.Lit(graph.Host)).Op(","))...)
	}
	return lines(append(fields, entry("Picture", p.picture(&graph.Picture)).Op(","))...)
}

func (p *printer) rows(table *progress.Table) (printed []jen.Code) {
	for _, row := range table.Rows {
		printed = append(printed, jen.Commentf("What holds back %s.", table.Ports[row.At].Name), lines(
			entry("At", jen.Lit(int(row.At))).Op(","),
			p.paths("Counts", table, row, row.Counts),
			p.paths("Frontiers", table, row, row.Frontiers),
		).Op(","))
	}
	return printed
}

// briefRows gives each row one line.
func (p *printer) briefRows(table *progress.Table, rows []progress.Row) (printed []jen.Code) {
	for _, row := range rows {
		list := func(key string, paths []progress.Path) jen.Code {
			if len(paths) == 0 {
				return jen.Null()
			}
			return entry(key, jen.Index().Add(p.runtime("progress", "Path")).ValuesFunc(func(list *jen.Group) {
				for _, path := range paths {
					list.Add(p.path(table, row, path))
				}
			}))
		}
		printed = append(printed, jen.Values(entry("At", jen.Lit(int(row.At))), list("Counts", row.Counts), list("Frontiers", row.Frontiers)).Op(","))
	}
	return printed
}

// flag gives nothing for false.
func (p *printer) flag(key string, set bool) jen.Code {
	if !set {
		return jen.Null()
	}
	return entry(key, p.predeclared("true"))
}

func entry(key string, value jen.Code) *jen.Statement { return jen.Id(key).Op(":").Add(value) }

// lines is a literal with an element on each line. Each brings its own comma, so
// that a comment can follow it.
func lines(elements ...jen.Code) *jen.Statement { return jen.Block(elements...) }

func (p *printer) locations(key string, list []progress.Location) []jen.Code {
	if len(list) == 0 {
		return nil
	}
	numbers := make([]jen.Code, len(list))
	for i, at := range list {
		numbers[i] = jen.Lit(int(at))
	}
	return []jen.Code{entry(key, jen.Index().Add(p.runtime("progress", "Location")).Values(numbers...))}
}

func (p *printer) paths(key string, table *progress.Table, row progress.Row, paths []progress.Path) jen.Code {
	if len(paths) == 0 {
		return jen.Null()
	}
	var elements []jen.Code
	for _, path := range paths {
		elements = append(elements, p.path(table, row, path).Op(",").Comment(planner.DescribePath(table, row, path)))
	}
	return entry(key, jen.Index().Add(p.runtime("progress", "Path"), lines(elements...))).Op(",")
}

func (p *printer) path(table *progress.Table, row progress.Row, path progress.Path) *jen.Statement {
	fields := []jen.Code{entry("From", jen.Lit(int(path.From))), entry("Keep", jen.Lit(path.Keep))}
	if path.Add != (lattice.Time{}) {
		var coords []jen.Code
		for _, c := range path.Add.Coords(table.Ports[row.At].Depth) {
			coords = append(coords, jen.Id(strconv.FormatUint(c, 10)))
		}
		fields = append(fields, entry("Add", p.runtime("lattice", "Of").Call(coords...)))
	}
	return jen.Values(fields...)
}
