//go:build integration && linux

package machines

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gocloud.dev/blob"

	"github.com/dfgen/dfgen/internal/services"
	"github.com/dfgen/dfgen/internal/services/s3test"
)

// What the program logs.
const (
	joined  = "joined the other processes"
	waiting = "waiting for other processes"
)

// patience only bounds a test that has failed.
const patience = 4 * time.Minute

// job is one answer in the making, which any number of processes work on.
type job struct {
	*testing.T
	dir       string // has the logs, and the parts of hops
	bucket    *blob.Bucket
	folder    string // in the bucket; has the checkpoints, and the parts of views
	program   string
	arguments []string
	stage     int // the next to be permitted
}

func newJob(t *testing.T, lostAfter time.Duration) *job {
	// The name must pass through YAML, Kubernetes' expansion and Spark unchanged.
	j := &job{T: t, dir: filepath.Join(t.TempDir(), `it's "$(DFGEN_TLS)": $$ #é`), folder: rand.Text()}
	j.must(os.Mkdir(j.dir, 0o755))
	var err error
	j.program, err = os.Executable()
	j.must(err)
	j.bucket, err = s3test.Open(t.Context(), services.Address(t, "s3"))
	j.must(err)
	j.arguments = []string{asProgram, j.dir, services.Address(t, "s3"), j.folder, lostAfter.String()}
	t.Cleanup(func() {
		for _, log := range j.glob("log-*") {
			if t.Failed() {
				lines := slices.Collect(strings.Lines(j.read(log)))
				t.Logf("%s:\n%s", filepath.Base(log), strings.Join(lines[max(len(lines)-30, 0):], ""))
			}
		}
	})
	return j
}

func (j *job) must(err error) {
	j.Helper()
	if err != nil {
		j.Fatal(err)
	}
}

func (j *job) glob(pattern string) []string {
	paths, err := filepath.Glob(filepath.Join(j.dir, pattern))
	j.must(err)
	return paths
}

func (j *job) read(path string) string {
	content, err := os.ReadFile(path)
	j.must(err)
	return string(content)
}

func (j *job) output(cmd *exec.Cmd) string {
	j.Helper()
	var complaint strings.Builder
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		j.Fatalf("%s: %v\n%s", cmd, err, &complaint)
	}
	return string(out)
}

func (j *job) dfgen(arguments ...string) string {
	return j.output(exec.Command("go", append([]string{"tool", "dfgen"}, arguments...)...))
}

func (j *job) await(what string, done func() bool) {
	j.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) || j.Failed() {
			j.Fatal("gave up waiting until " + what)
		}
	}
}

// pids gives the processes that have had an index.
func (j *job) pids(index int) (pids []int) {
	for _, log := range j.glob(fmt.Sprintf("log-%d-*", index)) {
		pid, err := strconv.Atoi(log[strings.LastIndex(log, "-")+1:])
		j.must(err)
		pids = append(pids, pid)
	}
	return pids
}

// logged counts the times that the processes with an index have said something.
func (j *job) logged(index int, text string) (times int) {
	for _, log := range j.glob(fmt.Sprintf("log-%d-*", index)) {
		times += strings.Count(j.read(log), text)
	}
	return times
}

// cause acts, and waits until each of some indexes has said something once more.
func (j *job) cause(text string, act func(), indexes ...int) {
	j.Helper()
	before := map[int]int{}
	for _, index := range indexes {
		before[index] = j.logged(index, text)
	}
	act()
	for _, index := range indexes {
		j.await(fmt.Sprintf("process %d logs %q", index, text), func() bool { return j.logged(index, text) > before[index] })
	}
}

// permit lets the next stage begin.
func (j *job) permit() {
	j.must(os.WriteFile(permit(j.dir, j.stage), nil, 0o644))
	j.stage++
}

// proceed permits a stage, and returns when each sink has published more.
func (j *job) proceed() {
	j.Helper()
	hops, views := len(j.glob("hops-*")), len(j.viewKeys())
	j.permit()
	j.await("there is more output", func() bool { return len(j.glob("hops-*")) > hops && len(j.viewKeys()) > views })
}

// release lets the run finish.
func (j *job) release() { j.must(os.WriteFile(permit(j.dir, stages), nil, 0o644)) }

func (j *job) viewKeys() (keys []string) {
	const all = 1000
	objects, _, err := j.bucket.ListPage(j.Context(), blob.FirstPageToken, all, &blob.ListOptions{Prefix: j.folder + "/views-"})
	j.must(err)
	for _, object := range objects {
		keys = append(keys, object.Key)
	}
	return keys
}

func (j *job) answers() map[string][]string {
	var hops, views strings.Builder
	for _, part := range j.glob("hops-*") {
		hops.WriteString(j.read(part))
	}
	for _, key := range j.viewKeys() {
		j.must(j.bucket.Download(j.Context(), key, &views, nil))
	}
	return map[string][]string{"hops": slices.Sorted(strings.Lines(hops.String())), "views": slices.Sorted(strings.Lines(views.String()))}
}

// check compares the answers with those of one process, which nothing disturbs.
func (j *job) check() {
	j.Helper()
	alone := newJob(j.T, patience)
	alone.release()
	alone.output(alone.command())
	wanted := alone.answers()
	for name, got := range j.answers() {
		if want := wanted[name]; !slices.Equal(got, want) || len(want) < 1000 {
			j.Errorf("%s differs, with %d lines of which %d are distinct; one process gives %d", name, len(got), len(slices.Compact(got)), len(want))
		}
	}
}
