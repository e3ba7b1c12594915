package nats

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	client "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// How a sink checks a message, and keeps it until it is published.

// ownHeaderBytes is room for the headers that the sink adds.
const ownHeaderBytes = 200

// longestSubject leaves room in the server's default max_control_line of 4,096 bytes.
const longestSubject = 3900

type limits struct {
	subjects []string
	size     int64
	checked  string // the last subject that passed
}

func limitsOf(config jetstream.StreamConfig, maxPayload int64) *limits {
	if config.MaxMsgSize > 0 {
		maxPayload = min(maxPayload, int64(config.MaxMsgSize))
	}
	return &limits{subjects: config.Subjects, size: maxPayload - ownHeaderBytes}
}

func (l *limits) check(m *Message) error {
	if m.Subject != l.checked || l.checked == "" {
		if err := checkSubject(m.Subject, false); err != nil {
			return err
		}
		if len(m.Subject) > longestSubject {
			return fmt.Errorf("the subject %.50q... has over %d bytes", m.Subject, longestSubject)
		}
		if !matchesAny(l.subjects, m.Subject) {
			return fmt.Errorf("the subject %.200q is not among the stream's, %q", m.Subject, l.subjects)
		}
		l.checked = m.Subject
	}
	headers := 0
	for name, values := range m.Header {
		if isServers(name) {
			continue
		}
		if name == "" || strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r) }) {
			return fmt.Errorf("a message for %q has a header with the invalid name %.200q", m.Subject, name)
		}
		for _, value := range values {
			if strings.ContainsAny(value, "\r\n") {
				return fmt.Errorf("a message for %q has a line break in its header %s", m.Subject, name)
			}
			headers += len(name) + len(value) + len(": \r\n")
		}
	}
	if limit := 1<<16 - 1 - ownHeaderBytes; headers > limit {
		return fmt.Errorf("a message for %q has %d bytes of headers, and the limit is %d", m.Subject, headers, limit)
	}
	if size := int64(headers + len(m.Data)); size > l.size {
		return fmt.Errorf("a message for %q has %d bytes, and the limit is %d", m.Subject, size, l.size)
	}
	return nil
}

// isServers tells the headers that are orders to a server. In a message that was read, they were meant for another stream.
func isServers(name string) bool { return strings.HasPrefix(name, "Nats-") }

// appendMessage adds the subject, the data, a name and a value for each header, and an empty name. Each follows its length.
func appendMessage(to []byte, m *Message) []byte {
	to = appendField(appendField(to, m.Subject), m.Data)
	for name, values := range m.Header {
		for _, value := range values {
			if !isServers(name) {
				to = appendField(appendField(to, name), value)
			}
		}
	}
	return appendField(to, "")
}

func appendField[F string | []byte](to []byte, field F) []byte {
	return append(binary.AppendUvarint(to, uint64(len(field))), field...)
}

// readMessage gives nil at the end.
func readMessage(from *bufio.Reader) (m *client.Msg, err error) {
	if _, err := from.Peek(1); err == io.EOF {
		return nil, nil
	}
	field := func() (data []byte) {
		var size uint64
		if err == nil {
			size, err = binary.ReadUvarint(from)
		}
		if err == nil {
			data = make([]byte, size)
			_, err = io.ReadFull(from, data)
		}
		return data
	}
	m = &client.Msg{Subject: string(field()), Data: field(), Header: client.Header{}}
	for name := field(); len(name) > 0 && err == nil; name = field() {
		m.Header.Add(string(name), string(field()))
	}
	if err != nil {
		return nil, fmt.Errorf("reading back prepared messages: %v", err) //nolint:errorlint // an EOF here must not pass for the server's
	}
	return m, nil
}
