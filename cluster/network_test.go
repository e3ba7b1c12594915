package cluster

import (
	"crypto/x509"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func setEnvironment(t *testing.T, values map[string]string) {
	for _, name := range []string{peersVariable, indexVariable, jobIndexVariable, tlsVariable} {
		t.Setenv(name, values[name])
	}
}

func TestPlaceComesFromTheEnvironment(t *testing.T) {
	addresses, dir := reserve(t, 2), issue(t, newAuthority(t), "job")
	list := addresses[0] + ", " + addresses[1] + "\n"
	setEnvironment(t, map[string]string{peersVariable: list, jobIndexVariable: "1", tlsVariable: dir})
	second := open(t)
	t.Setenv(indexVariable, "0")
	first := open(t)
	if first.Index() != 0 || second.Index() != 1 || !slices.Equal(first.addresses, addresses) || string(first.certificates) != dir {
		t.Fatalf("got %+v and %+v", first.network, second.network)
	}
	wantConnected(t, joinAll(t, first, second)...)
}

func TestNoEnvironmentMeansAlone(t *testing.T) {
	setEnvironment(t, nil)
	var log diary
	Join(log.option(), Option{})
	log.await(t, "running alone, since DFGEN_PEERS is not set")
}

// These stop short of Open, so that a guard which failed would reach no address.
func TestBadSettingsAreRefused(t *testing.T) {
	authority := newAuthority(t)
	without := func(file string) Option {
		dir := issue(t, authority, "job")
		must(t, os.WriteFile(filepath.Join(dir, file), nil, 0o600))
		return Certificates(dir)
	}
	alone := map[string]string{peersVariable: "127.0.0.1:1", indexVariable: "0"}
	for want, c := range map[string]struct {
		environment map[string]string
		option      Option
	}{
		"process 2 of several, but DFGEN_PEERS": {environment: map[string]string{jobIndexVariable: "2"}},
		"DFGEN_INDEX must say which":            {environment: map[string]string{peersVariable: "127.0.0.1:1"}},
		`"" is not a host and a port`:           {environment: map[string]string{peersVariable: "127.0.0.1:1,", indexVariable: "0"}},
		"the list of peers is empty":            {option: Peers(0)},
		"numbered 0 to 0":                       {option: Peers(1, "127.0.0.1:1")},
		"this is process -1":                    {option: Peers(-1, "127.0.0.1:1")},
		`":1" is not a host`:                    {option: Peers(0, ":1")},
		`"[::1]:0" is not a host`:               {option: Peers(0, "[::1]:0")},
		"listed twice":                          {option: Peers(0, "[::1]:1", "[::1]:1")},
		"0.0.0.0:1 is not a loopback address":   {option: Peers(0, "0.0.0.0:1")},
		"b.invalid:1 is not a loopback address": {option: Peers(0, "localhost:1", "b.invalid:1")},
		"LostAfter needs":                       {alone, LostAfter(0)},
		"GiveUpAfter needs":                     {alone, GiveUpAfter(0)},
		"tls.crt and tls.key in":                {alone, without("tls.key")},
		"ca.crt has no certificate":             {alone, without("ca.crt")},
		"for both server and client use":        {alone, Certificates(issue(t, authority, "job", x509.ExtKeyUsageServerAuth))},
	} {
		setEnvironment(t, c.environment)
		n := newNetwork([]Option{c.option})
		if n.alone() {
			t.Errorf("%s: it would run alone", want)
		}
		wantFatal(t, n.check(), want)
	}
}

func TestATakenPortIsAnError(t *testing.T) {
	place := Peers(0, reserve(t, 1)...)
	open(t, place)
	_, err := newNetwork([]Option{place}).Open(t.Context())
	wantFatal(t, err, "process 0", "cannot take its place")
}
