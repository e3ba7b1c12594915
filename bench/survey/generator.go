package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// growthGoal is how much longer ten times the operators may take: linear, with a fifth for noise.
const growthGoal = 12

// tenOperators is repeated to make a long dataflow. tenInGo does the same to xs.
const (
	tenOperators = `		| map(it + %d) | filter(it != 0) | map(it * 3) | map(it ^ it>>7) | filter(it != 1)
		| map(it + salt) | key(it & 1023) | sum(it) | map(it.Key + it.Value) | map(it >> 1)
`
	tenInGo = `	clear(sums)
	for _, x := range xs {
		if x += %d; x != 0 {
			if x = x*3 ^ x*3>>7; x != 1 {
				sums[(x+salt)&1023] += x + salt
			}
		}
	}
	xs = xs[:0]
	for key, sum := range sums {
		xs = append(xs, (key+sum)>>1)
	}
`
	longDataflow = "package main\n\ndataflow long(xs []uint64, add func(uint64)) {\n\tinput(xs)\n%s\t\t| sink(add)\n}\n"
	dfgenBody    = `	if err := long(xs, func(x uint64) { checksum += x }).Run(context.Background(), flow.Workers(1)); err != nil {
		panic(err)
	}
`
	dfgenImports = `"context"; "github.com/dfgen/dfgen/runtime/flow"`
	plainBody    = "\tsums := map[uint64]uint64{}\n%s\tfor _, x := range xs {\n\t\tchecksum += x\n\t}\n"
	longMain     = `package main

import ("fmt"; "time"; %s)

const salt = %d

func main() {
	xs, checksum, start := []uint64{1, 2, 3}, uint64(0), time.Now()
%s	fmt.Println(checksum, int64(time.Since(start)))
}
`
)

// program holds the times of one long program.
type program struct {
	generate, build, start time.Duration
	checksum               string
}

// printGenerator times the generator on an example, and on 100 and 1,000 operators.
func (s settings) printGenerator() error {
	generator, _, err := timed(".", "go", "tool", "-n", "dfgen")
	if err != nil {
		return err
	}
	example := make([]time.Duration, s.runs)
	for i := range example {
		if _, example[i], err = timed("..", generator, "check", "./examples/wordcount"); err != nil {
			return err
		}
	}
	fmt.Printf("## The generator\n\nAn example, warm, takes %v. Under a second: %s.\n\n", short(median(example)), verdict(median(example) < time.Second))

	salt := time.Now().UnixNano() // Keeps the programs out of the build cache.
	var dfgen, plain [2]program
	for i, operators := range []int{100, 1000} {
		df := fmt.Sprintf(longDataflow, repeat(tenOperators, operators/10))
		if dfgen[i], err = s.timeProgram(fmt.Sprintf(longMain, dfgenImports, salt, dfgenBody), df, generator); err != nil {
			return err
		}
		body := fmt.Sprintf(plainBody, repeat(tenInGo, operators/10))
		if plain[i], err = s.timeProgram(fmt.Sprintf(longMain, "", salt, body), "", ""); err != nil {
			return err
		}
		if dfgen[i].checksum != plain[i].checksum {
			return fmt.Errorf("%d operators: dfgen's checksum is %s, and plain Go's %s", operators, dfgen[i].checksum, plain[i].checksum)
		}
	}
	fmt.Print("| Step | 100 operators | 1,000 | Growth | Linear |\n| --- | ---: | ---: | ---: | --- |\n")
	printGrowth("generate", dfgen[0].generate, dfgen[1].generate)
	printGrowth("build", dfgen[0].build, dfgen[1].build)
	printGrowth("start and finish", dfgen[0].start, dfgen[1].start)
	fmt.Printf("\nPlain Go builds in %v and %v, and runs in %v and %v.\n",
		short(plain[0].build), short(plain[1].build), short(plain[0].start), short(plain[1].start))
	return nil
}

func printGrowth(step string, few, many time.Duration) {
	growth := float64(many) / float64(few)
	fmt.Printf("| %s | %v | %v | %.1fx | %s |\n", step, short(few), short(many), growth, verdict(growth <= growthGoal))
}

func short(d time.Duration) time.Duration {
	if d > 10*time.Millisecond {
		return d.Round(time.Millisecond)
	}
	return d.Round(time.Microsecond)
}

func repeat(format string, n int) string {
	var text []byte
	for i := range n {
		text = fmt.Appendf(text, format, i)
	}
	return string(text)
}

// timeProgram generates, builds and runs a program, in a folder of this module so that it can import dfgen.
func (s settings) timeProgram(source, df, generator string) (p program, err error) {
	dir := must(os.MkdirTemp(".", "long-"))
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	check(os.WriteFile(filepath.Join(dir, "main.go"), []byte(source), 0o644))
	if df != "" {
		check(os.WriteFile(filepath.Join(dir, "long.df"), []byte(df), 0o644))
		if _, p.generate, err = timed(dir, generator); err != nil {
			return p, err
		}
	}
	if _, p.build, err = timed(dir, "go", "build", "-o", "long"); err != nil {
		return p, err
	}
	starts := make([]time.Duration, s.runs)
	for i := range starts {
		line, _, err := timed(dir, "./long")
		if err != nil {
			return p, err
		}
		checksum, nanoseconds, _ := strings.Cut(line, " ")
		p.checksum, starts[i] = checksum, time.Duration(must(strconv.ParseInt(nanoseconds, 10, 64)))
	}
	p.start = median(starts)
	return p, nil
}

func timed(dir string, command ...string) (output string, took time.Duration, err error) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	start := time.Now()
	text, err := cmd.Output()
	if err != nil {
		return "", 0, fmt.Errorf("%s: %w", strings.Join(command, " "), err)
	}
	return strings.TrimSpace(string(text)), time.Since(start), nil
}
