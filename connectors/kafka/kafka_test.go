package kafka_test

import (
	"io"
	"log"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/dfgen/dfgen/connectors/kafka"
)

func TestAWrongClusterIsRefusedWithoutConnecting(t *testing.T) {
	const nowhere = "127.0.0.1:0"
	for want, cluster := range map[string]kafka.Cluster{
		"not from kafka.Brokers": {},
		"must be given as":       kafka.Brokers(" , "),
		"with any password":      kafka.Brokers("me:secret@" + nowhere),
		"the sink sees to those": kafka.Brokers(nowhere, kgo.DisableIdempotentWrite()),
		"kgo.TransactionalID":    kafka.Brokers(nowhere, kgo.TransactionalID("mine")),
		"groups and topics":      kafka.Brokers(nowhere, kgo.ConsumerGroup("mine")),
	} {
		_, reading := kafka.Read(cluster, "in").Splits(t.Context())
		for _, err := range []error{reading, kafka.Write(cluster, "out", "name").Open(t.Context())} {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
				t.Errorf("got the error %v, want one that says %q", err, want)
			}
		}
	}
}

func TestAnUntrustedCertificateIsNotWaitedOut(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	_, err := kafka.Read(kafka.Brokers(server.Listener.Addr().String(), kgo.DialTLS()), "in").Splits(t.Context())
	if err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("got the error %v, want one about the certificate", err)
	}
}
