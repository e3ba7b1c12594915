//go:build integration && linux

package machines

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/dfgen/dfgen/internal/services"
)

func TestSparkRestartsTheStage(t *testing.T) {
	t.Parallel()
	j, scratch, bin := newJob(t, patience), t.TempDir(), services.Variable(t, "DFGEN_TEST_SPARK")
	launcher := filepath.Join(scratch, "launch.py")
	j.must(os.WriteFile(launcher, []byte(j.dfgen("deploy", "spark")), 0o644))
	submit := exec.Command(filepath.Join(bin, "spark-submit"), append([]string{
		"--master", "local[3]", "--driver-memory", "512m", "--driver-java-options", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
		"--conf", "spark.ui.enabled=false", "--conf", "spark.driver.host=127.0.0.1", "--conf", "spark.local.dir=" + scratch,
		launcher, "--processes", "3", j.program,
	}, j.arguments...)...)
	submit.Dir = scratch
	submit.Env = append(submit.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "PATH="+bin+":"+os.Getenv("PATH"))

	var spark *process
	j.cause(joined, func() { spark = j.start(j.newHost(), submit) }, 0, 1, 2)
	j.proceed()
	survivors := append(j.pids(0), j.pids(2)...)
	j.cause(joined, func() { j.must(syscall.Kill(j.pids(1)[0], syscall.SIGKILL)) }, 0, 1, 2)
	// Left to themselves, they would wait a quarter of an hour for their peer.
	for _, pid := range survivors {
		j.await("the first attempt's processes are gone", func() bool {
			command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // a dead process has none
			return !strings.Contains(string(command), j.dir)
		})
	}
	j.proceed()
	j.release()
	spark.exits(0)
	j.check()
}
