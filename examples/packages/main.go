// Packages prints what depends on a Debian package or, if none is named, the
// packages that the most others depend on. A package depends on each alternative
// in its Depends and Pre-Depends, and on whatever provides one.
//
//	go tool dfgen run ./examples/packages examples/packages/sample.txt libssl3
//	apt-cache dumpavail > Packages
//	go tool dfgen run ./examples/packages -top 20 Packages
package main

//go:generate go tool dfgen

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/dfgen/dfgen/monitor/bar"
	"github.com/dfgen/dfgen/runtime/flow"
)

// Link says that one package depends on another.
type Link struct{ User, Used string }

// Dependent is a package, and how many links lead from it to the one asked about.
type Dependent struct {
	Name  string
	Links int
}

func main() {
	log.SetFlags(0)
	top := flag.Int("top", 10, "how many central packages to print")
	flag.Parse()
	if flag.NArg() < 1 || flag.NArg() > 2 || *top < 1 {
		log.Fatal("usage: packages [-top N] INDEX [PACKAGE], with N at least 1")
	}
	if err := report(context.Background(), os.Stdout, flag.Arg(0), flag.Arg(1), *top, bar.Show()); err != nil {
		log.Fatal(err)
	}
}

func report(ctx context.Context, to io.Writer, index, name string, top int, options ...flow.Option) error {
	if name == "" {
		show := func(name string, dependents int64) { _, _ = fmt.Fprintf(to, "%d\t%s\n", dependents, name) }
		return Central(index, top, show).Run(ctx, options...)
	}
	listed := false
	err := Dependents(index, name, func(d Dependent) {
		if listed = true; d.Links > 0 {
			_, _ = fmt.Fprintf(to, "%d\t%s\n", d.Links, d.Name)
		}
	}).Run(ctx, options...)
	if err == nil && !listed {
		return fmt.Errorf("the index has no package %q", name)
	}
	return err
}
