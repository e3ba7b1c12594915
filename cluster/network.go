package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/dfgen/dfgen/runtime/peers"
)

const (
	peersVariable    = "DFGEN_PEERS"
	indexVariable    = "DFGEN_INDEX"
	jobIndexVariable = "JOB_COMPLETION_INDEX" // Kubernetes sets it in an Indexed Job's pods
	tlsVariable      = "DFGEN_TLS"

	leastSilence = 10 * time.Millisecond
)

// network is a process's settings, from which each run opens a member.
type network struct {
	index        int
	addresses    []string
	misplaced    error // why those two are no use
	certificates certificates
	lostAfter    time.Duration
	giveUpAfter  time.Duration
	log          *slog.Logger
}

func (n *network) readEnvironment() {
	n.certificates = certificates(os.Getenv(tlsVariable))
	list := strings.TrimSpace(os.Getenv(peersVariable))
	index := strings.TrimSpace(cmp.Or(os.Getenv(indexVariable), os.Getenv(jobIndexVariable)))
	if list == "" {
		if index != "" {
			n.misplaced = fmt.Errorf("this is process %s of several, but %s does not list them", index, peersVariable)
		}
		return
	}
	for address := range strings.SplitSeq(list, ",") {
		n.addresses = append(n.addresses, strings.TrimSpace(address))
	}
	var err error
	if n.index, err = strconv.Atoi(index); err != nil {
		n.misplaced = fmt.Errorf("%s must say which of %s this process is, from 0, but is %q", indexVariable, peersVariable, index)
		return
	}
	n.misplaced = listed(n.addresses)
}

func (n *network) alone() bool { return n.addresses == nil && n.misplaced == nil }

// listed says what is wrong with a list of peers, if anything.
func listed(addresses []string) error {
	if len(addresses) == 0 {
		return errors.New("the list of peers is empty")
	}
	seen := map[string]bool{}
	for _, address := range addresses {
		host, port, err := net.SplitHostPort(address)
		if number, bad := strconv.ParseUint(port, 10, 16); err != nil || bad != nil || host == "" || number == 0 {
			return fmt.Errorf("the peer %q is not a host and a port, such as 10.0.0.1:7700", address)
		}
		if seen[address] {
			return fmt.Errorf("the peer %s is listed twice", address)
		}
		seen[address] = true
	}
	return nil
}

func (n *network) check() error {
	switch {
	case n.misplaced != nil:
		return n.misplaced
	case n.index < 0 || n.index >= len(n.addresses):
		return fmt.Errorf("this is process %d, but the peers are numbered 0 to %d", n.index, len(n.addresses)-1)
	case n.lostAfter < leastSilence:
		return fmt.Errorf("LostAfter needs %v or more, not %v", leastSilence, n.lostAfter)
	case n.giveUpAfter <= 0:
		return fmt.Errorf("GiveUpAfter needs a positive time, not %v", n.giveUpAfter)
	case n.certificates != "":
		return n.certificates.check()
	}
	for _, address := range n.addresses {
		if ip, ok := numeric(address); !ok || !ip.Addr().IsLoopback() {
			return fmt.Errorf("%s is not a loopback address, so mutual TLS is required: set %s or use cluster.Certificates", address, tlsVariable)
		}
	}
	return nil
}

// numeric gives an address that needs no resolver, which is not trusted to keep localhost on loopback.
func numeric(address string) (netip.AddrPort, bool) {
	if port, ok := strings.CutPrefix(address, "localhost:"); ok {
		address = "127.0.0.1:" + port
	}
	ip, err := netip.ParseAddrPort(address)
	return ip, err == nil
}

// Open starts to listen.
func (n *network) Open(ctx context.Context) (peers.Member, error) {
	if err := n.check(); err != nil {
		return nil, err
	}
	// A new pod's own name may not resolve yet, or may still give its predecessor's address.
	_, port, _ := net.SplitHostPort(n.addresses[n.index])
	local := ":" + port
	if ip, ok := numeric(n.addresses[n.index]); ok {
		local = ip.String()
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", local)
	if err != nil {
		return nil, fmt.Errorf("%s cannot take its place: %w", n.name(n.index), err)
	}
	return newMember(n, listener), nil
}

// dial resolves a peer's name afresh, since a replaced process may have a new address.
func (n *network) dial(ctx context.Context, index int) (net.Conn, error) {
	address := n.addresses[index]
	if ip, ok := numeric(address); ok {
		address = ip.String()
	}
	return (&net.Dialer{Timeout: n.lostAfter}).DialContext(ctx, "tcp", address)
}

func (n *network) name(index int) string {
	return fmt.Sprintf("process %d (%s)", index, n.addresses[index])
}
