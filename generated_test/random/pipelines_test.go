package random

import (
	"fmt"
	"regexp"
)

// staysInline matches a call that ends its chain, or names another stream.
var staysInline = regexp.MustCompile(`^(sink|discard)\(|\bs\d+\b`)

// wrapInPipelines moves some operators with one input and one output into
// pipelines, at times nested. That must not change what they mean.
func (b *builder) wrapInPipelines() {
	outputs := map[*statement]int{}
	for _, s := range b.streams {
		outputs[s.statement]++
	}
	for _, s := range b.streams {
		if s.head == nil || s.call == "" || outputs[s.statement] > 1 || staysInline.MatchString(s.call) {
			continue
		}
		for b.oneIn(10) {
			name := fmt.Sprintf("%sPipeline_%d", b.name(), len(b.operators))
			b.operators = append(b.operators, fmt.Sprintf("pipeline %s(log *kit.Log) {\n\tout = in | %s\n}", name, s.call))
			s.call = name + "(log)"
		}
	}
}
