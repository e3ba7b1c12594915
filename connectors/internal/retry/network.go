package retry

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"slices"
)

// Unreachable reports whether an error is the network's, and so may pass. A failure of TLS is not,
// even if it comes joined to that of another address where nothing listens, as localhost's often does.
func Unreachable(err error) bool {
	if refusedByTLS(err) {
		return false
	}
	_, failed := errors.AsType[*net.OpError](err)
	_, unresolved := errors.AsType[*net.DNSError](err)
	return failed || unresolved || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// refusedByTLS looks at every error in a tree, where errors.As would stop at the first OpError.
func refusedByTLS(err error) bool {
	switch err := err.(type) { //nolint:errorlint // it unwraps
	case x509.UnknownAuthorityError, x509.HostnameError, x509.CertificateInvalidError:
		return true
	case *net.OpError:
		return err.Op == "remote error" || err.Op == "local error" // which are alerts
	case interface{ Unwrap() []error }:
		return slices.ContainsFunc(err.Unwrap(), refusedByTLS)
	case interface{ Unwrap() error }:
		return refusedByTLS(err.Unwrap())
	}
	return false
}
