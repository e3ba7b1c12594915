package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/dfgen/dfgen/bench/internal/paired"
	"github.com/dfgen/dfgen/runtime/flow"
)

const (
	fileBytes   = 64 << 10
	clients     = 4
	requestsPer = 50 // client, in one trial
)

type request struct {
	path  string
	reply chan []byte
}

type page struct {
	request
	body []byte
}

func read(_ context.Context, r request) (page, error) {
	body, err := os.ReadFile(r.path)
	return page{r, body}, err
}

func reply(p page) { p.reply <- p.body }

// serving starts a server. In each trial some clients fetch a file from it over
// HTTP, and the checksum is the bytes that they get.
func serving(path string, server func(chan request) *flow.Dataflow) paired.Work {
	return func(workers int) (paired.Trial, func() error) {
		requests := make(chan request)
		listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			r := request{path, make(chan []byte, 1)}
			requests <- r
			_, _ = w.Write(<-r.reply) // a client would miss the bytes
		}))
		var dataflow errgroup.Group
		dataflow.Go(func() error { return server(requests).Run(context.Background(), flow.Workers(workers)) })
		var transports [clients]http.Transport
		burst := func() (time.Duration, uint64, error) {
			var fetching errgroup.Group
			var total atomic.Uint64
			start := time.Now()
			for i := range transports {
				fetching.Go(func() error { return fetch(&http.Client{Transport: &transports[i]}, listener.URL, &total) })
			}
			err := fetching.Wait()
			return time.Since(start), total.Load(), err
		}
		return burst, func() error {
			listener.Close()
			close(requests)
			return dataflow.Wait()
		}
	}
}

func fetch(client *http.Client, url string, total *atomic.Uint64) error {
	for range requestsPer {
		response, err := client.Get(url)
		if err != nil {
			return err
		}
		size, err := io.Copy(io.Discard, response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil {
			return err
		}
		total.Add(uint64(size))
	}
	return nil
}
