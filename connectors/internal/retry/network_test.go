package retry

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"testing"
)

func TestAFailureOfTLSIsNotWaitedOut(t *testing.T) {
	down := &net.OpError{Op: "dial", Err: syscall.ECONNREFUSED}
	if !Unreachable(fmt.Errorf("connecting: %w", errors.Join(down, io.EOF))) || Unreachable(nil) {
		t.Error("an outage is mistaken")
	}
	for _, refusal := range []error{
		&tls.CertificateVerificationError{Err: x509.UnknownAuthorityError{}},
		x509.CertificateInvalidError{Reason: x509.Expired},
		&net.OpError{Op: "remote error", Err: tls.AlertError(116)},
	} {
		if Unreachable(refusal) || Unreachable(fmt.Errorf("connecting: %w", errors.Join(down, refusal))) {
			t.Errorf("%v is taken for an outage", refusal)
		}
	}
}
