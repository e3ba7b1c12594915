package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// result is one trial on one input.
type result struct {
	name         string
	dfgen, plain time.Duration
}

func (r result) ratio() float64 { return float64(r.dfgen) / float64(r.plain) }

// settings is the parsed command line.
type settings struct {
	only          string
	workers, runs int
	least         time.Duration // A sample repeats its job for this long.
	folder        string
	progress      func(format string, args ...any)
}

// measure runs the chosen trials that suit a size.
func (s settings) measure(of size) (results []result, _ error) {
	s.folder = must(os.MkdirTemp(s.folder, "")) // Another size's files must not match a pattern.
	for _, keys := range []spread{anyKeys, fewKeys, manyKeys, denseKeys, skewedKeys} {
		d := newData(of, keys, s.workers, s.folder)
		for _, t := range trials {
			name := strings.TrimSuffix(t.name+", "+string(keys), ", ")
			suits := slices.Contains(t.keys, keys) || t.keys == nil && keys == anyKeys
			if !suits || of.every < of.rows && !t.inEpochs || !strings.Contains(name, s.only) {
				continue
			}
			r, err := s.compare(t, d)
			if err != nil {
				return nil, fmt.Errorf("%s: %s: %w", of.title, name, err)
			}
			r.name = name
			s.progress("%s: %v, plain Go %v", name, r.dfgen, r.plain)
			results = append(results, r)
		}
	}
	return results, nil
}

// compare has the two sides take turns, and gives their medians.
func (s settings) compare(t trial, d *data) (result, error) {
	if t.prepare != nil {
		t.prepare(d)
		defer func() { d.wide = nil }()
	}
	var dfgen, plain []time.Duration
	for run := range s.runs {
		var got, want uint64
		dfgen = append(dfgen, s.sample("dfgen", func() { got = t.run(d) }))
		if t.written != nil && run == 0 {
			got = t.written(d)
		}
		plain = append(plain, s.sample("plain", func() { want = t.plain(d) }))
		if t.written != nil && run == 0 {
			want = t.written(d)
		}
		if got != want {
			return result{}, fmt.Errorf("dfgen's checksum is %d, and plain Go's %d", got, want)
		}
	}
	return result{dfgen: median(dfgen), plain: median(plain)}, nil
}

func (t trial) run(d *data) (checksum uint64) {
	check(t.dataflow(d, func(term uint64) { checksum += term }).Run(context.Background(), flow.Workers(d.workers)))
	d.background.Wait()
	return checksum
}

// sample gives the mean time of a job. In a profile it has the label side.
func (s settings) sample(side string, job func()) (mean time.Duration) {
	runtime.GC() // Neither side pays for the other's garbage.
	pprof.Do(context.Background(), pprof.Labels("side", side), func(context.Context) {
		start, jobs := time.Now(), time.Duration(0)
		for ; jobs == 0 || time.Since(start) < s.least; jobs++ {
			job()
		}
		mean = time.Since(start) / jobs
	})
	return mean
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// check ends the survey on an error, so that the plain loops can be as short as a script's.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
