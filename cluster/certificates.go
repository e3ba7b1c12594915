package cluster

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// certificates is a directory laid out as Kubernetes mounts a TLS Secret, or "" for no TLS.
type certificates string

func (c certificates) path(name string) string { return filepath.Join(string(c), name) }

// load gives the settings for either end of a connection. Peers are known by a name
// that they share, because their hosts are often unknown until they are scheduled.
func (c certificates) load() (*tls.Config, error) {
	own, err := tls.LoadX509KeyPair(c.path("tls.crt"), c.path("tls.key"))
	if err != nil {
		return nil, fmt.Errorf("tls.crt and tls.key in %s: %w", c, err)
	}
	if len(own.Leaf.DNSNames) == 0 {
		return nil, fmt.Errorf("%s has no DNS name among its subject alternative names", c.path("tls.crt"))
	}
	text, err := os.ReadFile(c.path("ca.crt"))
	if err != nil {
		return nil, err
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s has no certificate in PEM form", c.path("ca.crt"))
	}
	name := own.Leaf.DNSNames[0]
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{own},
		ServerName:   name,
		RootCAs:      authorities,
		ClientCAs:    authorities,
		ClientAuth:   tls.RequireAndVerifyClientCert,
		// The authority may sign for other programs too.
		VerifyConnection:       func(state tls.ConnectionState) error { return state.PeerCertificates[0].VerifyHostname(name) },
		SessionTicketsDisabled: true,
	}, nil
}

// check fails at once on a certificate that every peer would refuse.
func (c certificates) check() error {
	config, err := c.load()
	if err != nil {
		return err
	}
	own := config.Certificates[0]
	intermediates := x509.NewCertPool()
	for _, der := range own.Certificate[1:] {
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return fmt.Errorf("%s: %w", c.path("tls.crt"), err)
		}
		intermediates.AddCert(certificate)
	}
	for _, usage := range []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth} {
		options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: intermediates, KeyUsages: []x509.ExtKeyUsage{usage}}
		if _, err := own.Leaf.Verify(options); err != nil {
			return fmt.Errorf("%s must be signed by ca.crt, for both server and client use: %w", c.path("tls.crt"), err)
		}
	}
	return nil
}

func (c certificates) forServer() credentials.TransportCredentials {
	if c == "" {
		return insecure.NewCredentials()
	}
	return credentials.NewTLS(&tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) { return c.load() }})
}

func (c certificates) forClient() (credentials.TransportCredentials, error) {
	if c == "" {
		return insecure.NewCredentials(), nil
	}
	config, err := c.load()
	if err != nil {
		return nil, err
	}
	return credentials.NewTLS(config), nil
}
