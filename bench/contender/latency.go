package main

import (
	"context"
	"time"

	"github.com/dfgen/dfgen/bench/internal/workload"
	"github.com/dfgen/dfgen/runtime/flow"
)

// latency times each epoch's total from when its last record was due, however late that was read.
func latency(args workload.Args) (checksum uint64, _ error) {
	epochs := workload.PacedEpochs(args.Rate)
	plan := timetable{time.Now().Add(workload.PacedDelay), float64(args.Rate), epochs * workload.PacedEpoch}
	splits := make([]*pacer, args.Workers)
	for i := range splits {
		splits[i] = &pacer{timetable: plan, next: uint64(i), step: uint64(args.Workers)}
	}
	delays := make([]time.Duration, epochs)
	err := paced(splits, func(t flow.Time, total uint64) {
		checksum += workload.Mix(total + t.Epoch())
		if args.Rate > 0 {
			delays[t.Epoch()] = plan.since((t.Epoch()+1)*workload.PacedEpoch - 1)
		}
	}).Run(context.Background(), flow.Workers(args.Workers))
	*args.Latency = workload.Percentiles(delays)
	return checksum, err
}

// timetable has record i due i/rate seconds after start. With no rate, all are due at once.
type timetable struct {
	start   time.Time
	rate    float64
	records uint64
}

// due gives how many records are due by now.
func (t *timetable) due() uint64 {
	if t.rate == 0 {
		return t.records
	}
	return uint64(max(time.Since(t.start).Seconds()*t.rate+1, 0))
}

func (t *timetable) since(record uint64) time.Duration {
	return time.Since(t.start) - time.Duration(float64(record)/t.rate*float64(time.Second))
}

// pacer is an input body that gives every step-th record, each once it is due.
type pacer struct {
	timetable
	next, step uint64
	ready      uint64   // Records below this are due, and in the current epoch.
	_          [64]byte // Keeps the workers' pacers on different cache lines.
}

func (p *pacer) Next(c *flow.Control) uint64 {
	if p.next >= p.ready && !p.refill(c) {
		return 0
	}
	p.next += p.step
	return p.next - p.step
}

// refill ends the epoch if all its records are given, and reports whether the next record is due. It polls, as the peer does.
func (p *pacer) refill(c *flow.Control) bool {
	if p.next >= p.records {
		c.Stop()
		return false
	}
	epoch := p.next / workload.PacedEpoch
	c.Advance(epoch)
	if p.ready = min(p.due(), (epoch+1)*workload.PacedEpoch); p.next >= p.ready {
		c.Idle(0)
		return false
	}
	return true
}
