// Survey times each operator, body, sink and connector beside the plain Go that
// a user would write instead, and prints Markdown tables with the worst first.
// Run it in the bench folder; see README.md there.
package main

//go:generate go tool dfgen

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
	"time"
)

const (
	ratioGoal = 1.25
	startGoal = 100 * time.Microsecond
)

var sizes = map[string]size{"large": large, "epochs": epochs, "small": small}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatalf("survey: %v", err)
	}
}

func run() (err error) {
	s := settings{progress: log.Printf}
	parts := flag.String("parts", "large,epochs,small,start,generator", "the tables to make")
	profile := flag.String("profile", "", "write a CPU profile to this `file`, with the label side=dfgen or side=plain")
	flag.StringVar(&s.only, "only", "", "run only the cases whose name has this `text`")
	flag.IntVar(&s.workers, "workers", 1, "dfgen's workers")
	flag.IntVar(&s.runs, "runs", 3, "samples per median")
	flag.DurationVar(&s.least, "least", 5*time.Millisecond, "how long a sample repeats its job")
	flag.Parse()
	if s.runs < 1 || s.workers < 1 || flag.NArg() > 0 {
		return errors.New("-runs and -workers must be positive, and there are no arguments")
	}
	if s.folder, err = os.MkdirTemp("", "dfgen-survey-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(s.folder)) }()
	if *profile != "" {
		f := must(os.Create(*profile))
		check(pprof.StartCPUProfile(f))
		defer func() { pprof.StopCPUProfile(); check(f.Close()) }()
	}
	for part := range strings.SplitSeq(*parts, ",") {
		switch of, isSize := sizes[part]; {
		case isSize:
			err = s.printSize(of)
		case part == "start":
			s.printStart()
		case part == "generator":
			err = s.printGenerator()
		default:
			err = fmt.Errorf("-parts has no %q", part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s settings) printSize(of size) error {
	results, err := s.measure(of)
	if err != nil {
		return err
	}
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(b.ratio(), a.ratio()) })
	slow := 0
	fmt.Printf("## %s\n\n| Case | dfgen, ns a record | Plain Go | dfgen / plain |\n| --- | ---: | ---: | ---: |\n", of.title)
	for _, r := range results {
		fmt.Printf("| %s | %.1f | %.1f | %.2f |\n", r.name, float64(r.dfgen)/float64(of.rows), float64(r.plain)/float64(of.rows), r.ratio())
		if r.ratio() > ratioGoal {
			slow++
		}
	}
	fmt.Printf("\n%d of %d take more than %v times as long as plain Go. Workers: %d.\n\n", slow, len(results), ratioGoal, s.workers)
	return nil
}

// printStart times a keyed sum of ten records, from building the dataflow until Run returns.
func (s settings) printStart() {
	fmt.Printf("## A small dataflow from start to finish\n\n| Workers | Time | Under %v |\n| ---: | ---: | --- |\n", startGoal)
	for _, workers := range []int{1, 2} {
		d := newData(size{rows: 10, every: 10}, fewKeys, workers, s.folder)
		times := make([]time.Duration, 5*s.runs)
		for i := range times {
			times[i] = s.sample("dfgen", func() { trial{dataflow: sumByInteger}.run(d) })
		}
		fmt.Printf("| %d | %v | %s |\n", workers, median(times).Round(100*time.Nanosecond), verdict(median(times) < startGoal))
	}
	fmt.Println()
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**not met**"
}
