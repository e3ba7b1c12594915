// Gate runs one operator with a data input and a diagnostic input. The
// diagnostic input stays at epoch 0, which holds back every report and no total.
//
//	go tool dfgen run ./examples/gate
package main

//go:generate go tool dfgen

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/dfgen/dfgen/runtime/flow"
)

const sensorLimit = 100

func main() {
	log.SetFlags(0)
	epochs := [][]Reading{
		{{"boiler", 70}, {"pump", 12}, {"boiler", 75}},
		{{"boiler", 140}, {"pump", 15}},
		{{"boiler", 80}, {"pump", 11}, {"pump", 14}},
	}
	if err := run(context.Background(), os.Stdout, epochs, []string{"boiler", "pump"}); err != nil {
		log.Fatal(err)
	}
}

// monitor is the program's end of the dataflow's inputs and sinks.
type monitor struct {
	readings flow.Feed[Reading]
	queries  flow.Feed[string]
	totalled flow.Probe
	out      io.Writer
}

func run(ctx context.Context, out io.Writer, epochs [][]Reading, queries []string, options ...flow.Option) error {
	m := &monitor{out: out}
	fed := make(chan error, 1)
	go func() { fed <- m.feed(ctx, epochs, queries) }()
	err := Monitor(m, sensorLimit).Run(ctx, options...)
	return cmp.Or(err, <-fed)
}

// feed waits for each epoch's totals before it sends more, and asks its queries last.
func (m *monitor) feed(ctx context.Context, epochs [][]Reading, queries []string) error {
	defer m.readings.Close()
	defer m.queries.Close()
	for i, readings := range epochs {
		epoch := uint64(i)
		if err := m.readings.Send(ctx, readings...); err != nil {
			return err
		}
		if err := m.readings.Advance(epoch + 1); err != nil {
			return err
		}
		if err := m.totalled.Wait(ctx, flow.At(epoch)); err != nil {
			return err
		}
	}
	return m.queries.Send(ctx, queries...)
}

func (m *monitor) showTotal(t flow.Time, total Reading) error {
	_, err := fmt.Fprintf(m.out, "total  %v %s: %d\n", t, total.Sensor, total.Value)
	return err
}

func (m *monitor) showReport(t flow.Time, report string) error {
	_, err := fmt.Fprintf(m.out, "report %v %s\n", t, report)
	return err
}
