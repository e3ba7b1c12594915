package main

import "testing"

const drawnProgram = `
-- drawn.df --
package lib

pipeline Halves() {
	out = in | map(float64(it) / 2)
}

dataflow Drawn(numbers []int, show func(float64)) {
	start = input(numbers) | filter(it < 9)
	loop {
		next = merge(start, next) | key(it % 2) | sum(it) | map(it.Value) | feedback(limit: 3)
	}
	next.rest | Halves() | sink(show)
}
`

func TestGraph(t *testing.T) {
	p := newPackage(t, drawnProgram)
	svg := p.dfgen("graph")
	p.wantIn("the SVG", svg, "<svg ", `data-site="drawn.df:10:45: sum"`, "<tspan>start</tspan> = filter(it &lt; 9)<",
		">int, keyed by int<", ">loop<", ">pipeline Halves<", ">pre-aggregated, then by key<", ">time + (0, 1)<", ">.rest: int<")
	for _, name := range []string{"a.svg", "a.dot", "a.mmd"} {
		p.wantEqual("standard output", p.dfgen("graph", "-o", name), "")
	}
	p.wantEqual("the file", p.read("a.svg"), svg)
	p.wantIn("the DOT", p.read("a.dot"), "digraph {", "subgraph cluster1 {", "chain2 -> chain1 []")
	p.wantIn("the Mermaid", p.read("a.mmd"), `
	chain0["input(numbers)<br>int<br>start = filter(it #60; 9)<br>int"]:::input
`, `
	subgraph group1 ["loop"]
		chain1["merge(start, next)<br>key(it #37; 2)<br>int, keyed by int"]:::stateless
		chain2["sum(it)<br>`, `
	chain0 --> chain1
	chain2 --> chain1
	chain1 -.->|"pre#45;aggregated, then by key"| chain2
`)
	p.wantOutputs()
}

func TestGraphUsage(t *testing.T) {
	p := newPackage(t, drawnProgram)
	p.write("lib.df", library)
	p.wantIn("complaint", p.refuses(2, "graph"), "say which to draw with -dataflow: Drawn, Echo")
	p.wantIn("complaint", p.refuses(2, "graph", "-dataflow", "echo"), "there is no dataflow echo, only Drawn, Echo")
	p.wantIn("complaint", p.refuses(2, "graph", "-o", "a.png"), "cannot draw .png files")
	p.wantIn("complaint", p.refuses(2, "graph", "-format", "png"), "there is no format png")
	p.wantIn("complaint", p.refuses(2, "graph", "-format", "dot", "-o", "lib.df"), "would replace the source")
	p.wantIn("the picture", p.dfgen("graph", "-dataflow", "Echo", "-format", "dot"), "dataflow Echo")
}

func TestGraphOfStableBlocks(t *testing.T) {
	p := newPackage(t, `
-- a.df --
package lib

dataflow Serve(numbers []int, show func(int)) {
	all = input(numbers)
	serve = stable(retries: 3) {
		doubled = all | map(it * 2)
		stable { total = doubled | sum(it) }
	}
	total | sink(show)
	serve.failed | discard()
}
`)
	p.wantIn("the Mermaid", p.dfgen("graph", "-format", "mermaid"), `
	subgraph group1 ["serve = stable(retries#58; 3)"]
		chain1["serve = stable"]:::stateful
		chain3["doubled = map(it #42; 2)<br>int"]:::stateless
		subgraph group2 ["stable"]
			chain4["total = sum(it)<br>int"]:::stateful
		end
	end
	chain1 -->|".failed#58; flow.Failed#91;flow.Time#93;"| chain2
	chain0 -.->|"to worker 0"| chain3
	chain3 -.->|"pre#45;aggregated, then to worker 0"| chain4
	chain4 -.->|"to worker 0"| chain5
`)
}
