// Package nats connects dataflows to the streams of NATS JetStream. While the
// server cannot be reached, inputs and sinks wait for it.
package nats

import (
	"fmt"
	"strings"
	"time"

	client "github.com/nats-io/nats.go"
)

// Server says how to connect. Each input and sink makes a connection of its own.
type Server struct {
	// URL is one such as nats://host:4222, or several with commas between.
	URL string
	// Options are the client's own, for TLS and credentials. Those for reconnecting have no effect.
	Options []client.Option
	// Domain is the JetStream domain, if there is one.
	Domain string
}

// Message is what an input gives and a sink takes.
type Message struct {
	Subject string
	Header  client.Header
	Data    []byte
	// Sequence and Time are where and when the stream stored it. A sink ignores them.
	Sequence uint64
	Time     time.Time
}

// matches reports whether a pattern, in which * stands for a token and > for all that are left, covers a subject.
func matches(pattern, subject string) bool {
	for {
		want, wants, morePattern := strings.Cut(pattern, ".")
		token, tokens, moreSubject := strings.Cut(subject, ".")
		switch {
		case want == ">" && !morePattern:
			return true
		case want != "*" && want != token, morePattern != moreSubject:
			return false
		case !morePattern:
			return true
		}
		pattern, subject = wants, tokens
	}
}

func matchesAny(patterns []string, subject string) bool {
	for _, pattern := range patterns {
		if matches(pattern, subject) {
			return true
		}
	}
	return false
}

func checkSubject(subject string, wildcards bool) error {
	ended := false
	for token := range strings.SplitSeq(subject, ".") {
		if ended || token == "" || strings.ContainsAny(token, " \t\r\n\f") || !wildcards && (token == "*" || token == ">") {
			return fmt.Errorf("%.200q is not a valid subject", subject)
		}
		ended = token == ">"
	}
	return nil
}

func explain(work string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", work, err)
}
