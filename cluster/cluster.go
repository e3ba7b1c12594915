// Package cluster spreads a run over several processes, on one machine or many.
//
// Something else starts the processes and replaces those that fail: a Kubernetes
// Indexed Job, a Spark barrier stage or a script. This package only connects them,
// over gRPC. See docs/cluster.md.
package cluster

import (
	"cmp"
	"log/slog"
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// Join is the option to Run that makes this process one of several. Each of them
// runs the same program, and learns its place from [Peers] or else the environment:
//
//	DFGEN_PEERS  every process's host:port, in order, with commas between
//	DFGEN_INDEX  which of them this is, from 0; failing that, JOB_COMPLETION_INDEX
//	DFGEN_TLS    the directory for [Certificates]
//
// Given neither peers nor an index, the process logs that it is alone and does all
// the work. Given only one of them, Run fails.
func Join(options ...Option) flow.Option {
	n := newNetwork(options)
	if n.alone() {
		n.log.Info("running alone, since " + peersVariable + " is not set")
		return flow.Option{}
	}
	return flow.Across(n)
}

// Option changes how a process joins the others. The zero value changes nothing.
type Option struct {
	apply func(*network)
}

// Peers gives every process's host:port, in the same order and spelling in each,
// and says which of them this is. It listens there if the host is an IP address
// or localhost, and otherwise on that port of every interface.
func Peers(index int, addresses ...string) Option {
	addresses = slices.Clone(addresses)
	return Option{func(n *network) { n.index, n.addresses, n.misplaced = index, addresses, listed(addresses) }}
}

// Certificates turns on mutual TLS, which is required unless all peers are on loopback.
// The directory holds tls.crt, tls.key and ca.crt, which are read for each connection.
// A peer's certificate must be signed by ca.crt, and bear the first DNS name of tls.crt.
func Certificates(dir string) Option {
	return Option{func(n *network) { n.certificates = certificates(dir) }}
}

// LostAfter sets how long a peer may be silent before it counts as lost. The default
// is 20 seconds. A peer that is merely busy is not silent.
func LostAfter(silence time.Duration) Option {
	return Option{func(n *network) { n.lostAfter = silence }}
}

// GiveUpAfter sets how long to wait for the other processes, at the start and
// after each loss. The default is 15 minutes.
func GiveUpAfter(wait time.Duration) Option {
	return Option{func(n *network) { n.giveUpAfter = wait }}
}

// Logger is told of waiting, joining and losses. The default is [slog.Default].
func Logger(logger *slog.Logger) Option {
	return Option{func(n *network) { n.log = logger }}
}

func newNetwork(options []Option) *network {
	n := &network{lostAfter: 20 * time.Second, giveUpAfter: 15 * time.Minute}
	n.readEnvironment()
	for _, option := range options {
		if option.apply != nil {
			option.apply(n)
		}
	}
	n.log = cmp.Or(n.log, slog.Default())
	return n
}
