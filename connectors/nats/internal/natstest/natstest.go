// Package natstest has dataflows that read and write NATS, for tests.
package natstest

//go:generate go tool dfgen

import (
	"context"
	"strconv"

	"github.com/dfgen/dfgen/connectors/nats"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Writer is a sink of messages.
type Writer interface {
	Write(context.Context, flow.Time, []nats.Message) error
}

// Number decodes a message.
func Number(m nats.Message) (int64, error) { return strconv.ParseInt(string(m.Data), 10, 64) }

// Message encodes a number.
func Message(subject string, n int64) nats.Message {
	return nats.Message{Subject: subject, Data: strconv.AppendInt(nil, n, 10)}
}
