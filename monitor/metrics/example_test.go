package metrics_test

import (
	"context"
	"log"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"github.com/dfgen/dfgen/generated_test/watching"
	"github.com/dfgen/dfgen/monitor/metrics"
	"github.com/dfgen/dfgen/runtime/flow"
)

func ExampleNewCollector() {
	var monitor flow.Monitor
	registry := prometheus.NewRegistry() // promhttp.HandlerFor serves one
	registry.MustRegister(metrics.NewCollector(&monitor))

	countdown := watching.Rounds([]int{3, 5}, func(n int) int { return n - 1 })
	if err := countdown.Run(context.Background(), flow.Watch(&monitor)); err != nil {
		log.Fatal(err)
	}

	families, err := registry.Gather()
	for _, family := range families {
		if family.GetName() == "dfgen_input_read_records" {
			_, err = expfmt.MetricFamilyToText(os.Stdout, family)
		}
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// # HELP dfgen_input_read_records How much of a slice has been read.
	// # TYPE dfgen_input_read_records gauge
	// dfgen_input_read_records{dataflow="Rounds",operator="watching.df:46:10: input",stream="start"} 2
}
