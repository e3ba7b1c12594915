package kafka_test

import (
	"io"
	"testing"
	"time"

	"github.com/dfgen/dfgen/connectors/kafka"
)

func TestJSONHasDurationsAndErrorsAsFilesDo(t *testing.T) {
	type call struct {
		Took time.Duration
		Err  error
	}
	m, err := kafka.ToJSON("", call{time.Second, io.EOF})
	if err != nil || string(m.Value) != `{"Took":1000000000,"Err":"EOF"}` {
		t.Fatalf("wrote %s, %v", m.Value, err)
	}
	if got, err := kafka.JSON[struct{ Took time.Duration }](m); err != nil || got.Took != time.Second {
		t.Errorf("read %v, %v", got, err)
	}
}
