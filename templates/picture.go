package templates

import (
	"github.com/dave/jennifer/jen"

	"github.com/dfgen/dfgen/picture"
)

// picture prints a line for each group, operator and edge.
func (p *printer) picture(g *picture.Graph) *jen.Statement {
	name := func(name string) *jen.Statement { return p.qualified(modulePath+"picture", "picture", name) }
	list := func(key, element string, elements []jen.Code) jen.Code {
		return entry(key, jen.Index().Add(name(element), lines(elements...)))
	}
	var groups, chains, edges []jen.Code
	for _, group := range g.Groups {
		groups = append(groups, jen.Values(nonZero("Kind", string(group.Kind)), nonZero("Label", group.Label), nonZero("Parent", group.Parent)).Op(","))
	}
	for _, chain := range g.Chains {
		var steps []jen.Code
		for _, step := range chain.Steps {
			steps = append(steps, jen.Values(
				nonZero("Site", step.Site), nonZero("Role", string(step.Role)), nonZero("Stream", step.Stream),
				nonZero("Call", step.Call), nonZero("Type", step.Type), p.texts("Summaries", step.Summaries),
			).Op(","))
		}
		chains = append(chains, jen.Values(nonZero("Group", chain.Group), list("Steps", "Step", steps)).Op(","))
	}
	for _, edge := range g.Edges {
		edges = append(edges, jen.Values(
			entry("From", jen.Lit(edge.From)), entry("To", jen.Lit(edge.To)),
			nonZero("Label", edge.Label), p.flag("Queued", edge.Queued), nonZero("Exchange", edge.Exchange),
		).Op(","))
	}
	return name("Graph").Add(lines(
		jen.Add(list("Groups", "Group", groups)).Op(","),
		jen.Add(list("Chains", "Chain", chains)).Op(","),
		jen.Add(list("Edges", "Edge", edges)).Op(","),
	))
}

func nonZero[T int | string](key string, value T) jen.Code {
	if value == *new(T) {
		return jen.Null()
	}
	return entry(key, jen.Lit(value))
}

func (p *printer) texts(key string, texts []string) jen.Code {
	if len(texts) == 0 {
		return jen.Null()
	}
	return entry(key, jen.Index().Add(p.predeclared("string")).ValuesFunc(func(list *jen.Group) {
		for _, text := range texts {
			list.Lit(text)
		}
	}))
}
