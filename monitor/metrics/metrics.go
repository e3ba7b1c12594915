// Package metrics gives the status of dataflows to Prometheus.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/dfgen/dfgen/runtime/flow"
)

// NewCollector gives a collector that asks some monitors for their status at each
// scrape. Their dataflows must differ in name. To tell two runs of one apart, give each
// its own collector, and a label with [prometheus.WrapRegistererWith].
func NewCollector(monitors ...*flow.Monitor) prometheus.Collector { return collector(monitors) }

type collector []*flow.Monitor

func (collector) Describe(to chan<- *prometheus.Desc) {
	for _, f := range families {
		to <- f.desc
	}
}

func (c collector) Collect(to chan<- prometheus.Metric) {
	for _, m := range c {
		status := m.Status()
		if status.Dataflow == "" {
			continue
		}
		for _, f := range families {
			f.collect(&status, func(value float64, labels ...string) {
				metric, err := prometheus.NewConstMetric(f.desc, f.kind, value, append([]string{status.Dataflow}, labels...)...)
				if err != nil {
					metric = prometheus.NewInvalidMetric(f.desc, err)
				}
				to <- metric
			})
		}
	}
}
