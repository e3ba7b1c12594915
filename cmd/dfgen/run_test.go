//go:build unix

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
)

const echoProgram = `
-- echo/echo.df --
package main

import (
	"fmt"

	"github.com/dfgen/dfgen/connectors/file"
)

dataflow Echo() {
	input(file.Lines("/dev/stdin")) | sink(func(line string) { fmt.Println("read", line) })
}
-- echo/main.go --
package main

import (
	"context"
	"fmt"
	"os"
)

func main() {
	here, _ := os.Getwd()
	fmt.Printf("%q in %s\n", os.Args[1:], here)
	fmt.Fprintln(os.Stderr, "ended with", Echo().Run(context.Background()))
	os.Exit(3)
}
`

func TestRunPassesEverythingThrough(t *testing.T) {
	p := newPackage(t, echoProgram)
	scratch := t.TempDir()
	p.stdin, p.env = "one\ntwo\n", []string{"TMPDIR=" + scratch}
	for _, arguments := range [][]string{{"-h", "--help", "", " two words ", "-json", "--", "run"}, {"--", "x"}} {
		stdout, stderr := p.exits(3, dfgenBinary, append([]string{"run", "echo"}, arguments...)...)
		p.wantEqual("standard output", stdout, fmt.Sprintf("%q in %s\nread one\nread two\n", arguments, p.dir))
		p.wantEqual("standard error", stderr, "ended with <nil>\n")
	}
	p.wantEqual("files", strings.Join(p.files(), " "), "echo/echo.df echo/echo_df.go echo/main.go")
	if left, err := os.ReadDir(scratch); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
	p.goCommand("vet", "./...")
}

func TestRunFromOutsideTheModule(t *testing.T) {
	p := newPackage(t, sumProgram)
	elsewhere := place{T: t, dir: t.TempDir()}
	p.wantEqual("output", elsewhere.dfgen("run", p.dir), "12\n")
}

func TestRunPassesSignalsOn(t *testing.T) {
	p := newPackage(t, sumProgram+`-- wait.go --
package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func init() {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, syscall.SIGUSR1)
	fmt.Println("ready")
	select {
	case <-caught:
	case <-time.After(time.Minute):
		os.Exit(9)
	}
}
`)
	for sent, want := range map[syscall.Signal]string{syscall.SIGUSR1: "12\nstatus 0", syscall.SIGTERM: "status 143"} {
		cmd := p.command(dfgenBinary, "run", ".")
		pipe, err := cmd.StdoutPipe()
		p.must(err)
		p.must(cmd.Start())
		stdout := bufio.NewReader(pipe)
		_, err = stdout.ReadString('\n')
		p.must(err)
		p.must(cmd.Process.Signal(sent))
		rest, err := io.ReadAll(stdout)
		p.must(err)
		_ = cmd.Wait() // its status is checked next
		p.wantEqual("after "+sent.String(), fmt.Sprintf("%sstatus %d", rest, cmd.ProcessState.ExitCode()), want)
	}
}

func TestRunReportsWhatCannotBeBuilt(t *testing.T) {
	p := newPackage(t, "")
	p.write("lib/lib.df", library)
	_, complaint := p.exits(1, dfgenBinary, "run", "lib")
	p.wantIn("complaint", complaint, "no main packages", "dfgen: cannot build lib")

	p.in("app").extract(sumProgram)
	p.replace("app/main.go", "panic(err)", "panic(undeclared)")
	_, complaint = p.exits(1, dfgenBinary, "run", "app")
	p.wantIn("complaint", complaint, "\napp/main.go:12:9: undefined: undeclared", "dfgen: cannot build app")
}
