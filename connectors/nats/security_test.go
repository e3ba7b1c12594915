//go:build integration

package nats_test

import (
	"path/filepath"
	"testing"

	client "github.com/nats-io/nats.go"

	"github.com/dfgen/dfgen/internal/services"
	"github.com/dfgen/dfgen/runtime/flow"
)

func (s stream) with(options ...client.Option) stream {
	s.server.Options = options
	return s
}

func TestTLSCarriesARunAndItsRefusalsAreNotWaitedOut(t *testing.T) {
	from := shared(t).add("", 1, 1000)
	to, dir := from.another(), services.Dir(t, "nats")
	certificate, key := filepath.Join(dir, "certificate.pem"), filepath.Join(dir, "key.pem")
	trust, identity := client.RootCAs(certificate), client.ClientCert(certificate, key)

	for want, options := range map[string][]client.Option{"unknown authority": {identity}, "certificate required": {trust}} {
		refused(t, to.relay(t.Context(), from.with(options...).input().UntilEnd(), ignore), want)
		refused(t, to.with(options...).relay(t.Context(), from.input().UntilEnd(), ignore), want)
	}
	must(t, to.with(trust, identity).relay(t.Context(), from.with(trust, identity).input().UntilEnd(), ignore, flow.Checkpoints(t.TempDir(), window)))
	to.has(1000)
}
