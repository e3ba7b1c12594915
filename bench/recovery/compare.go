package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// work readies a program to be timed again and again, until stop.
type work func(workers int) (run trial, stop func() error)

type trial func() (took time.Duration, checksum uint64, err error)

// comparison is one program without recovery and with it.
type comparison struct {
	name          string
	without, with work
	shares        time.Duration // of the time that -for gives
}

// print times the two in pairs, in which they go first in turn. A machine's speed
// drifts, so the cost is the median of the pairs' ratios and not a ratio of medians.
func (c comparison) print(workers int) (err error) {
	plain, stopPlain := c.without(workers)
	recovering, stopRecovering := c.with(workers)
	defer func() { err = errors.Join(err, stopPlain(), stopRecovering()) }()
	var without, with, costs []float64
	for start := time.Now(); len(costs) < *runs || time.Since(start) < c.shares**duration; {
		seconds, err := timePair([2]trial{plain, recovering}, len(costs)%2)
		if err != nil {
			return err
		}
		without, with, costs = append(without, seconds[0]), append(with, seconds[1]), append(costs, 100*(seconds[1]/seconds[0]-1))
	}
	low, high := medianBounds(costs)
	fmt.Printf("| %s | %d | %d | %.3g | %.3g | %+.1f%% | %+.1f to %+.1f |\n",
		c.name, workers, len(costs), median(without), median(with), median(costs), low, high)
	return nil
}

func timePair(sides [2]trial, first int) (seconds [2]float64, err error) {
	var checksums [2]uint64
	for _, side := range []int{first, 1 - first} {
		var took time.Duration
		if took, checksums[side], err = sides[side](); err != nil {
			return seconds, err
		}
		seconds[side] = took.Seconds()
	}
	if checksums[0] != checksums[1] {
		err = fmt.Errorf("the checksums are %d and %d", checksums[0], checksums[1])
	}
	return seconds, err
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// medianBounds gives about a 95% confidence interval for the median: the number of
// values below the true one is binomial. With fewer than nine, it is their range.
func medianBounds(values []float64) (low, high float64) {
	sorted, n := slices.Sorted(slices.Values(values)), float64(len(values))
	outside := max(int((n-1.96*math.Sqrt(n)-1)/2), 0)
	return sorted[outside], sorted[len(sorted)-1-outside]
}
