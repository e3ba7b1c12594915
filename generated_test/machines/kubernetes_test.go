//go:build integration && linux

package machines

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/dfgen/dfgen/internal/services"
)

func TestKubernetesReplacesOneIndex(t *testing.T) {
	t.Parallel()
	j := newJob(t, patience)
	k := newKubelet(j, services.Start(t, "kubernetes").Address)

	// The help's own commands make the Secret.
	for line := range strings.Lines(j.dfgen("deploy", "kubernetes", "-help")) {
		if words := strings.Fields(line); len(words) > 0 && words[0] == "kubectl" {
			j.output(k.kubectl(words[1:]...))
		} else if len(words) > 0 && words[0] == "openssl" {
			cmd := exec.Command(words[0], words[1:]...)
			cmd.Dir = k.scratch
			j.output(cmd)
		}
	}
	apply := k.kubectl("apply", "--validate=strict", "--warnings-as-errors", "-f", "-")
	apply.Stdin = strings.NewReader(j.dfgen(append([]string{
		"deploy", "kubernetes", "-name", "hops", "-image", j.program, "-processes", "3", "--"}, j.arguments...)...))
	j.output(apply)

	var pods [3]*runningPod
	for range pods {
		pod := k.runNext()
		pods[pod.index] = pod
	}
	j.proceed()
	j.cause(joined, func() {
		pods[1].kill()
		k.report(pods[1].name, `"phase": "Failed"`)
		if pods[1] = k.runNext(); pods[1].index != 1 {
			t.Fatalf("index %d was replaced", pods[1].index)
		}
	}, 0, 1, 2)
	j.proceed()
	j.release()
	for _, pod := range pods {
		pod.exits(0)
	}

	// Process 0's success is enough.
	k.report(pods[0].name, `"phase": "Succeeded"`)
	j.output(k.kubectl("wait", "job/hops", "--for=condition=Complete", "--timeout="+patience.String()))
	j.check()
}
