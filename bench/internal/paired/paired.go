// Package paired times a program with and without a feature.
package paired

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// Work readies a program to be timed again and again, until stop.
type Work func(workers int) (run Trial, stop func() error)

// Trial is one timing. Those of a pair must give the same checksum.
type Trial func() (took time.Duration, checksum uint64, err error)

// Comparison is one program without a feature and with it.
type Comparison struct {
	Name          string
	Without, With Work
}

// Heading starts the Markdown table whose rows [Comparison.Print] gives.
const Heading = "| Workload | Workers | Pairs | Without, s | With, s | Cost | 95% interval |\n| --- | ---: | ---: | ---: | ---: | ---: | ---: |\n"

// Print times the two, and prints their row.
func (c Comparison) Print(workers, leastPairs int, leastTime time.Duration) (err error) {
	plain, stopPlain := c.Without(workers)
	featured, stopFeatured := c.With(workers)
	defer func() { err = errors.Join(err, stopPlain(), stopFeatured()) }()
	times, err := Time(plain, featured, leastPairs, leastTime)
	if err != nil {
		return err
	}
	ratio, low, high := times.Ratio()
	fmt.Printf("| %s | %d | %d | %.3g | %.3g | %+.1f%% | %+.1f to %+.1f |\n",
		c.Name, workers, len(times.With), Median(times.Without), Median(times.With), 100*(ratio-1), 100*(low-1), 100*(high-1))
	return nil
}

// Times has the seconds of each pair.
type Times struct{ Without, With []float64 }

// Time runs two trials in pairs, in which they go first in turn.
func Time(without, with Trial, leastPairs int, leastTime time.Duration) (t Times, err error) {
	for start := time.Now(); len(t.With) < leastPairs || time.Since(start) < leastTime; {
		seconds, err := timePair([2]Trial{without, with}, len(t.With)%2)
		if err != nil {
			return t, err
		}
		t.Without, t.With = append(t.Without, seconds[0]), append(t.With, seconds[1])
	}
	return t, nil
}

// Ratio gives With over Without, and its 95% interval. A machine's speed drifts,
// so it is the median of the pairs' ratios and not a ratio of medians.
func (t Times) Ratio() (median, low, high float64) {
	ratios := make([]float64, len(t.With))
	for i := range ratios {
		ratios[i] = t.With[i] / t.Without[i]
	}
	low, high = medianBounds(ratios)
	return Median(ratios), low, high
}

func timePair(sides [2]Trial, first int) (seconds [2]float64, err error) {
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

// Median gives the middle value.
func Median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

// medianBounds gives about a 95% confidence interval for the median: the number of
// values below the true one is binomial. With fewer than nine, it is their range.
func medianBounds(values []float64) (low, high float64) {
	sorted, n := slices.Sorted(slices.Values(values)), float64(len(values))
	outside := max(int((n-1.96*math.Sqrt(n)-1)/2), 0)
	return sorted[outside], sorted[len(sorted)-1-outside]
}
