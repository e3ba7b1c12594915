package main

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// disk has a file named slow, whose first reads hang until it is closed or the disk is mended.
type disk struct {
	fstest.MapFS
	hangs   int32
	opened  atomic.Int32
	hanging chan struct{}
	mended  chan struct{}
}

func newDisk(hangs int32) *disk {
	files := fstest.MapFS{"slow": {Data: []byte("at last")}, "docs/quick": {Data: []byte("at once")}}
	return &disk{MapFS: files, hangs: hangs, hanging: make(chan struct{}, hangs), mended: make(chan struct{})}
}

func (d *disk) Open(name string) (fs.File, error) {
	f, err := d.MapFS.Open(name)
	if name == "slow" && d.opened.Add(1) <= d.hangs {
		closed := make(chan struct{})
		return &hungFile{f, d, closed, sync.OnceFunc(func() { close(closed) })}, nil
	}
	return f, err
}

type hungFile struct {
	fs.File
	disk   *disk
	closed chan struct{}
	close  func()
}

func (f *hungFile) Read(into []byte) (int, error) {
	select {
	case f.disk.hanging <- struct{}{}:
	default:
	}
	select {
	case <-f.closed:
		return 0, fs.ErrClosed
	case <-f.disk.mended:
		return f.File.Read(into)
	}
}

func (f *hungFile) Close() error {
	f.close()
	return nil
}

// start gives a function that fetches a path and checks the answer.
func start(t *testing.T, files fs.FS, limit time.Duration) (expect func(path string, status int, body string)) {
	requests, ended := make(chan Request), make(chan error)
	server := httptest.NewServer(Listener(requests))
	server.Client().Timeout = time.Minute
	go func() { ended <- Serve(requests, files, limit).Run(t.Context(), flow.Workers(2)) }()
	t.Cleanup(func() {
		server.Close()
		<-ended
	})
	return func(path string, status int, body string) {
		response, err := server.Client().Get(server.URL + path)
		if err != nil {
			t.Error(err)
			return
		}
		defer func() { _ = response.Body.Close() }()
		if got, err := io.ReadAll(response.Body); err != nil || response.StatusCode != status || string(got) != body {
			t.Errorf("%s: got %d %q, %v; want %d %q", path, response.StatusCode, got, err, status, body)
		}
	}
}

func TestFilesAreServedAndOthersRefused(t *testing.T) {
	expect := start(t, newDisk(0), time.Minute)
	expect("/docs/quick", http.StatusOK, "at once")
	for _, path := range []string{"/missing", "/docs", "/", "/../docs/quick"} {
		expect(path, http.StatusNotFound, "Not Found\n")
	}
}

func TestARequestThatTimesOutIsRedone(t *testing.T) {
	d := newDisk(1)
	start(t, d, 300*time.Millisecond)("/slow", http.StatusOK, "at last")
	if opened := d.opened.Load(); opened < 2 {
		t.Errorf("the file was opened %d times", opened)
	}
}

func TestARequestThatAlwaysTimesOutIsRefused(t *testing.T) {
	expect := start(t, newDisk(3), 200*time.Millisecond)
	expect("/slow", http.StatusGatewayTimeout, "Gateway Timeout\n")
	expect("/docs/quick", http.StatusOK, "at once")
}

func TestASlowRequestHoldsUpNoOther(t *testing.T) {
	d := newDisk(1)
	expect := start(t, d, time.Hour)
	var slow sync.WaitGroup
	slow.Go(func() { expect("/slow", http.StatusOK, "at last") })
	<-d.hanging
	for range 500 {
		expect("/docs/quick", http.StatusOK, "at once")
	}
	close(d.mended)
	slow.Wait()
}
