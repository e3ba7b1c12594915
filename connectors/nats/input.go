package nats

import (
	"context"
	"fmt"

	"github.com/dfgen/dfgen/connectors/nats/internal/link"
)

// Input gives a stream's messages in order, as one split whose cursor is the stream sequence.
type Input struct {
	server   Server
	stream   string
	subjects []string
	ends     bool
	skipLost bool
}

// Read is an input that starts at the oldest message of a stream, and then waits for more.
// The run stops if a message is removed before it has been read, or the stream is made anew.
func Read(server Server, stream string) Input { return Input{server: server, stream: stream} }

// Subjects leaves out the messages that match no pattern. They still cross
// the network, since only an unbroken sequence shows that none was lost.
func (in Input) Subjects(patterns ...string) Input {
	in.subjects = patterns
	return in
}

// UntilEnd ends the input with the message that was the stream's last when it was first read.
func (in Input) UntilEnd() Input {
	in.ends = true
	return in
}

// SkipLost goes on past messages that were removed before they were read.
func (in Input) SkipLost() Input {
	in.skipLost = true
	return in
}

func (in Input) work() string { return fmt.Sprintf("nats: reading stream %q", in.stream) }

// Splits gives the one body, which connects when it is first called.
func (in Input) Splits(context.Context) ([]*Split, error) {
	for _, pattern := range in.subjects {
		if err := checkSubject(pattern, true); err != nil {
			return nil, explain(in.work(), err)
		}
	}
	return []*Split{{reading: reading{Input: in, link: link.Link{Settings: link.Settings(in.server)}}}}, nil
}
