package checkpoint_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/dfgen/dfgen/runtime/checkpoint"
)

const holderVariable = "DFGEN_TEST_LOCK_DIR"

func TestALockDiesWithItsProcess(t *testing.T) {
	if dir := os.Getenv(holderVariable); dir != "" {
		unlock, err := checkpoint.Dir(dir).Lock(t.Context())
		fmt.Println(err)
		_, _ = io.Copy(io.Discard, os.Stdin)
		_ = unlock()
		return
	}
	dir := t.TempDir()
	holder := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	holder.Env = append(os.Environ(), holderVariable+"="+dir)
	_, inErr := holder.StdinPipe()
	out, outErr := holder.StdoutPipe()
	if err := errors.Join(inErr, outErr, holder.Start()); err != nil {
		t.Fatal(err)
	}
	if line, err := bufio.NewReader(out).ReadString('\n'); line != "<nil>\n" {
		t.Fatalf("the holder says %q, %v", line, err)
	}
	wantLocked(t, dir)
	if err := holder.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = holder.Wait() // it was killed
	for range 2 {
		unlock, err := checkpoint.Dir(dir).Lock(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		wantLocked(t, dir) // within one process too
		if err := unlock(); err != nil {
			t.Fatal(err)
		}
	}
}

func wantLocked(t *testing.T, dir string) {
	t.Helper()
	if _, err := checkpoint.Dir(dir).Lock(t.Context()); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("a second lock gave %v", err)
	}
}

func TestAFailedWriteLeavesTheFileAsItWas(t *testing.T) {
	ctx, store := t.Context(), checkpoint.Dir(t.TempDir())
	if err := store.Write(ctx, "a", strings.NewReader("old")); err != nil {
		t.Fatal(err)
	}
	if err := store.Write(ctx, "a", iotest.TimeoutReader(strings.NewReader("new"))); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("got %v", err)
	}
	names, _ := store.List(ctx)
	if data, err := store.Read(ctx, "a"); string(data) != "old" || len(names) != 1 {
		t.Errorf("got %q, %v among %v", data, err, names)
	}
	if err := errors.Join(store.Remove(ctx, "a"), store.Remove(ctx, "a")); err != nil {
		t.Error(err)
	}
	if _, err := store.Read(ctx, "a"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestAPathThatIsNoDirectoryIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("file", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"", "file", filepath.Join("file", "below")} {
		if _, err := checkpoint.Dir(path).Lock(t.Context()); err == nil {
			t.Errorf("%q was locked", path)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("left %v", entries)
	}
}
