package inspect_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/dfgen/dfgen/runtime/checkpoint"
	"github.com/dfgen/dfgen/runtime/internal/journal"
)

// The command is tested here, because only the runtime can write checkpoints of known sizes.
func TestCommand(t *testing.T) {
	dir := t.TempDir()
	want := func(status int, pattern string, arguments ...string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "go", append([]string{"tool", "dfgen", "checkpoints"}, arguments...)...)
		said, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != status || !regexp.MustCompile(pattern).Match(said) {
			t.Errorf("got %v, and:\n%s\nwant status %d, and:\n%s", cmd.ProcessState, said, status, pattern)
		}
	}
	want(2, "needs the directory")
	want(1, "missing is not a directory", filepath.Join(dir, "missing"))
	want(1, "for a bucket, pass blob.Checkpoints to inspect.List", "s3://jobs/state")
	want(1, "there are no checkpoints in", dir)

	j, _, err := journal.Open(t.Context(), checkpoint.Dir(dir))
	must(t, err)
	manifest := journal.Manifest{Dataflow: "Sales", Workers: 1, Parts: []journal.Part{{Operator: "seen\x1b"}, {Operator: "totals"}}}
	var first, second journal.Delta
	first.Put(journal.Table{Part: 0}, []byte("k"), make([]byte, 9))
	second.Put(journal.Table{Part: 1}, []byte("k"), make([]byte, 99))
	must(t, errors.Join(j.Write(t.Context(), 1, manifest, []*journal.Delta{&first}), j.MarkCommitted(t.Context(), 1)))
	must(t, j.Write(t.Context(), 2, manifest, []*journal.Delta{&second}))
	want(0, `^ID +TIME +DATAFLOW +BYTES +STATE
1 +20\S+ +Sales +10 +whole, committed
2 +20\S+ +Sales +110 +whole

OPERATOR +BYTES IN 2
totals +100
"seen\\x1b" +10
$`, dir)
	must(t, j.Close())

	files, err := filepath.Glob(filepath.Join(dir, "*.checkpoint"))
	must(t, err)
	must(t, os.Truncate(files[len(files)-1], 30))
	want(1, `(?s)\n2 +- +- +- +.*damaged.*BYTES IN 1\n.*1 of 2 checkpoints cannot be restored`, dir)
	want(1, `(?s)"id": 1,.*"totals": 0.*"id": 2,.*"damage": "`, "-json", dir)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
