package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dfgen/dfgen/internal/clustertest"
)

// entrant is one way to run a workload as several processes.
type entrant struct {
	name         string
	command      []string
	certificates string
	cores        []string // one for each process, unless they share them all
}

// run gives the longest of the processes' times, and the sums of their other figures.
func (e entrant) run(t task, processes int) (total report, err error) {
	peers := make([]string, processes)
	for i := range peers {
		address, release, err := clustertest.Reserve()
		if err != nil {
			return total, err
		}
		defer func() { _ = release.Close() }() // no reason to lose the figures
		peers[i] = address
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	all, ctx := errgroup.WithContext(ctx)
	reports := make([]report, processes)
	for i := range peers {
		all.Go(func() error {
			command := e.command
			if e.cores != nil {
				command = append([]string{"taskset", "--cpu-list", e.cores[i]}, command...)
			}
			cmd := exec.CommandContext(ctx, command[0], command[1:]...)
			cmd.Env = append(cmd.Environ(), "DFGEN_PEERS="+strings.Join(peers, ","), fmt.Sprint("DFGEN_INDEX=", i), "DFGEN_TLS="+e.certificates)
			cmd.Stderr = os.Stderr
			out, err := cmd.Output()
			if err != nil {
				return err
			}
			// Timely first prints lines of its own.
			return json.Unmarshal(out[max(bytes.LastIndexByte(out, '{'), 0):], &reports[i])
		})
	}
	if err := all.Wait(); err != nil {
		return total, fmt.Errorf("%s on %s: %w", e.name, t.name, err)
	}
	for _, r := range reports {
		total = report{total.Checksum + r.Checksum, max(total.Seconds, r.Seconds), total.Frames + r.Frames, total.Bytes + r.Bytes}
	}
	if total.Checksum != t.checksum {
		return total, fmt.Errorf("%s on %s: the checksum is %d, not %d", e.name, t.name, total.Checksum, t.checksum)
	}
	return total, nil
}
