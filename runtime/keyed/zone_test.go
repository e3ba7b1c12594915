package keyed_test

import (
	"net/netip"
	"testing"
	"time"

	"github.com/dfgen/dfgen/runtime/keyed"
)

// A zone is a pointer, so a hash that it changed would differ between processes.
func TestZonesAreNoPartOfAHash(t *testing.T) {
	type stamp struct{ at time.Time }
	at, address := time.Unix(1e9, 0), netip.MustParseAddr("fe80::1")
	if keyed.Opaque(stamp{at}) != keyed.Opaque(stamp{at.UTC()}) || keyed.Opaque(address) != keyed.Opaque(address.WithZone("eth0")) {
		t.Error("a zone changed a hash")
	}
	if keyed.Opaque(stamp{at}) == keyed.Opaque(stamp{at.Add(1)}) || keyed.Opaque(address) == keyed.Opaque(address.Next()) {
		t.Error("different keys have one hash")
	}
}
