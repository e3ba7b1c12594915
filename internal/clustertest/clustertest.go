// Package clustertest gives tests and benchmarks what processes need to join each other.
package clustertest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"
)

// Reserve gives a loopback address to listen on. Until it is released, a connection
// keeps the kernel from handing its port to anyone else.
func Reserve() (address string, release io.Closer, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, listener.Close()) }()
	caller, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return "", nil, err
	}
	called, err := listener.Accept()
	if err != nil {
		return "", nil, errors.Join(err, caller.Close())
	}
	return listener.Addr().String(), ends{caller, called}, nil
}

type ends [2]net.Conn

func (e ends) Close() error { return errors.Join(e[0].Close(), e[1].Close()) }

// Authority signs certificates.
type Authority struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

// NewAuthority makes one that is good for a day.
func NewAuthority() (*Authority, error) {
	return new(Authority).sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "test authority"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
}

// sign makes a key and its certificate. The zero Authority has that sign itself.
func (a *Authority) sign(template *x509.Certificate) (*Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	if a.key == nil {
		a = &Authority{template, key}
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	return &Authority{certificate, key}, err
}

// Issue writes the files for cluster.Certificates. With no uses given, any is allowed.
func (a *Authority) Issue(dir, name string, uses ...x509.ExtKeyUsage) error {
	leaf, err := a.sign(&x509.Certificate{DNSNames: []string{name}, ExtKeyUsage: uses})
	if err != nil {
		return err
	}
	key, err := x509.MarshalPKCS8PrivateKey(leaf.key)
	if err != nil {
		return err
	}
	write := func(file, kind string, der []byte) error {
		return os.WriteFile(filepath.Join(dir, file), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)
	}
	return errors.Join(write("ca.crt", "CERTIFICATE", a.certificate.Raw), write("tls.crt", "CERTIFICATE", leaf.certificate.Raw), write("tls.key", "PRIVATE KEY", key))
}
