//go:build integration && linux

package machines

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/dfgen/dfgen/internal/services"
)

// kubelet stands in for a node and for the cluster's DNS. It runs a pod's image as a
// program, on a host of its own, and gives names to what the Service's endpoints list.
type kubelet struct {
	*lan
	kubeconfig, scratch string
	created             chan pod
}

// pod has the fields that the manifest uses.
type pod struct {
	Metadata struct {
		Name                string
		Labels, Annotations map[string]string
	}
	Spec struct {
		Containers []struct {
			Image string
			Args  []string
			Env   []struct {
				Name, Value string
				ValueFrom   struct{ FieldRef struct{ FieldPath string } }
			}
			VolumeMounts []struct{ Name, MountPath string }
		}
		Volumes []struct {
			Name   string
			Secret struct{ SecretName string }
		}
	}
}

type endpointSlice struct {
	Metadata  struct{ Labels map[string]string }
	Endpoints []struct {
		Hostname   string
		Addresses  []string
		Conditions struct{ Ready bool }
	}
}

type runningPod struct {
	*process
	name  string
	index int
}

func newKubelet(j *job, kubeconfig string) *kubelet {
	k := &kubelet{lan: j.newLAN(), kubeconfig: kubeconfig, scratch: j.TempDir(), created: make(chan pod, 100)}
	seen := map[string]bool{}
	watch(k, "pods", func(p pod) {
		if !seen[p.Metadata.Name] {
			seen[p.Metadata.Name] = true
			k.created <- p
		}
	})
	watch(k, "endpointslices", func(s endpointSlice) {
		names := map[string]string{}
		for _, e := range s.Endpoints {
			if e.Conditions.Ready {
				names[e.Hostname+"."+s.Metadata.Labels["kubernetes.io/service-name"]] = e.Addresses[0]
			}
		}
		if err := k.name(names); err != nil {
			k.Error(err)
		}
	})
	return k
}

func (k *kubelet) kubectl(arguments ...string) *exec.Cmd {
	cmd := exec.Command(services.Variable(k, "DFGEN_TEST_KUBECTL"), append([]string{"--kubeconfig", k.kubeconfig, "--cache-dir", k.scratch}, arguments...)...)
	cmd.Dir = k.scratch
	return cmd
}

func watch[T any](k *kubelet, kind string, take func(T)) {
	from, to := io.Pipe()
	var reader sync.WaitGroup
	reader.Go(func() {
		for objects := json.NewDecoder(from); ; {
			var object T
			if objects.Decode(&object) != nil {
				return
			}
			take(object)
		}
	})
	k.Cleanup(func() {
		k.must(to.Close())
		reader.Wait()
	})
	cmd := k.kubectl("get", kind, "--watch", "--output=json")
	cmd.Stdout = to
	k.start(k.newHost(), cmd)
}

func (k *kubelet) report(pod, status string) {
	k.output(k.kubectl("patch", "pod", pod, "--subresource=status", "--type=merge", "--patch", `{"status": {`+status+`}}`))
}

var (
	fieldPath = regexp.MustCompile(`^metadata\.(labels|annotations)\['(.*)'\]$`)
	reference = regexp.MustCompile(`\$\$|\$\(\w+\)`)
)

// runNext waits for a new pod, and runs it. It never reports one ready.
func (k *kubelet) runNext() *runningPod {
	var p pod
	select {
	case p = <-k.created:
	case <-time.After(patience):
		k.Fatal("no pod was created")
	}
	container, variables := p.Spec.Containers[0], map[string]string{}
	cmd := exec.Command(container.Image)
	for _, v := range container.Env {
		if field := fieldPath.FindStringSubmatch(v.ValueFrom.FieldRef.FieldPath); field != nil {
			v.Value = map[string]map[string]string{"labels": p.Metadata.Labels, "annotations": p.Metadata.Annotations}[field[1]][field[2]]
		}
		if mount, volume := container.VolumeMounts[0], p.Spec.Volumes[0]; v.Value == mount.MountPath && mount.Name == volume.Name {
			v.Value = k.unpack(volume.Secret.SecretName)
		}
		cmd.Env, variables[v.Name] = append(cmd.Env, v.Name+"="+v.Value), v.Value
	}
	for _, argument := range container.Args {
		cmd.Args = append(cmd.Args, reference.ReplaceAllStringFunc(argument, func(text string) string {
			if text == "$$" {
				return "$"
			}
			return variables[strings.Trim(text, "$()")]
		}))
	}
	index, err := strconv.Atoi(variables["JOB_COMPLETION_INDEX"])
	k.must(err)
	on := k.add()
	k.report(p.Metadata.Name, fmt.Sprintf(`"phase": "Running", "podIP": %q, "podIPs": [{"ip": %[1]q}]`, on.address))
	return &runningPod{k.start(on, cmd), p.Metadata.Name, index}
}

func (k *kubelet) unpack(name string) (dir string) {
	var secret struct{ Data map[string][]byte }
	k.must(json.Unmarshal([]byte(k.output(k.kubectl("get", "secret", name, "--output=json"))), &secret))
	dir = k.TempDir()
	for file, content := range secret.Data {
		k.must(os.WriteFile(filepath.Join(dir, file), content, 0o600))
	}
	return dir
}
