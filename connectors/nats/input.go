package nats

import (
	"context"
	"errors"
	"slices"

	"github.com/dfgen/dfgen/connectors/nats/internal/link"
)

// Input gives streams' messages. Each stream is a split, read in order, whose cursor is the stream sequence.
type Input struct {
	server   Server
	streams  []string
	subjects []string
	ends     bool
	skipLost bool
}

// Read is an input that starts at the oldest message of each stream, and then waits for more.
// The run stops if a message is removed before it has been read, or the stream is made anew.
func Read(server Server, stream string, more ...string) Input {
	return Input{server: server, streams: append([]string{stream}, more...)}
}

// Subjects leaves out the messages that match no pattern. They still cross
// the network, since only an unbroken sequence shows that none was lost.
func (in Input) Subjects(patterns ...string) Input {
	in.subjects = patterns
	return in
}

// UntilEnd ends each split with the message that was its stream's last when it was first read.
func (in Input) UntilEnd() Input {
	in.ends = true
	return in
}

// SkipLost goes on past messages that were removed before they were read.
func (in Input) SkipLost() Input {
	in.skipLost = true
	return in
}

// Splits gives a body for each stream, which connects when it is first called.
func (in Input) Splits(context.Context) (splits []*Split, _ error) {
	for i, stream := range in.streams {
		s := &Split{reading: reading{Input: in, stream: stream, link: link.Link{Settings: link.Settings(in.server)}}}
		if slices.Contains(in.streams[:i], stream) {
			return nil, explain(s.reading.work(), errors.New("the input names it twice"))
		}
		for _, pattern := range in.subjects {
			if err := checkSubject(pattern, true); err != nil {
				return nil, explain(s.reading.work(), err)
			}
		}
		splits = append(splits, s)
	}
	return splits, nil
}
