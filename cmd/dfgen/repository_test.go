package main

import (
	"encoding/xml"
	"testing"
)

// The project's own programs use every operator, so they bring out what a picture cannot show.
func TestEveryDataflowOfTheProjectCanBeDrawn(t *testing.T) {
	t.Parallel()
	plans, err := plansIn(t.Context(), []string{projectDir + "/generated_test/...", projectDir + "/examples/..."})
	if err != nil {
		t.Fatal(err)
	}
	for _, plan := range plans {
		graph := plan.Picture()
		svg, err := graph.SVG()
		if err == nil {
			err = xml.Unmarshal(svg, new(struct{}))
		}
		if err != nil || len(graph.Chains) == 0 {
			t.Errorf("%s has %d chains: %v", plan.Name, len(graph.Chains), err)
		}
	}
}
