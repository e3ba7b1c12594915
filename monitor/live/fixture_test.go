package live_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/dfgen/dfgen/monitor/live"
	"github.com/dfgen/dfgen/monitor/live/internal/sample"
	"github.com/dfgen/dfgen/picture"
	"github.com/dfgen/dfgen/runtime/flow"
)

// line makes up the status of n operators in a row, each of which waits a minute for the first.
func line(n int) flow.Status {
	s := flow.Status{
		Dataflow: "Line", Started: time.Unix(1, 0), Elapsed: 100 * time.Second, Workers: make([]flow.WorkerStatus, 2),
		Picture: &picture.Graph{Groups: []picture.Group{{Kind: picture.Dataflow}}},
	}
	path := make([]int, n)
	for i := range n {
		step := picture.Step{Site: fmt.Sprintf("line.df:%d:2: count", i+1), Stream: fmt.Sprint("s", i), Call: "count()", Role: picture.Stateful}
		if path[i] = i; i > 0 {
			s.Picture.Edges = append(s.Picture.Edges, picture.Edge{From: i - 1, To: i, Queued: true})
		}
		s.Picture.Chains = append(s.Picture.Chains, picture.Chain{Steps: []picture.Step{step}})
		s.Operators = append(s.Operators, flow.OperatorStatus{
			Site: step.Site, ID: step.Site, Stream: step.Stream, Role: step.Role,
			Workers: make([]flow.Figures, 2), Frontier: []flow.Time{flow.At(7)}, Waiting: i > 0,
			Hold: &flow.Hold{Kind: flow.HeldByCapability, For: time.Minute, Path: path[:i+1], Brief: fmt.Sprintf("s0 holds s%d back.", i)},
		})
	}
	return s
}

func handlerFor(s flow.Status) http.Handler { return live.HandlerOf(func() flow.Status { return s }) }

// served is a real run with a page of its own.
type served struct {
	flow.Feed[int]
	url   string
	ended chan struct{}
	err   error
}

// urls picks URLs out of a log.
type urls chan string

func (u urls) Write(text []byte) (int, error) {
	if url := regexp.MustCompile(`http://\S+/`).Find(text); url != nil {
		u <- string(url)
	}
	return len(text), nil
}

func serve(t *testing.T, address string, show func(int) error) *served {
	t.Helper()
	logged := make(urls, 1)
	defer log.SetOutput(log.Writer())
	log.SetOutput(logged)
	s := &served{ended: make(chan struct{})}
	go func() {
		defer close(s.ended)
		s.err = sample.Sums(&s.Feed, show).Run(t.Context(), flow.Workers(2), live.Serve(address))
	}()
	t.Cleanup(func() { <-s.ended })
	select {
	case s.url = <-logged:
	case <-s.ended:
		t.Fatal(s.err)
	}
	return s
}

func ignore(int) error { return nil }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ask sends a request, under another host name if one is given.
func ask(t *testing.T, method, url, host string) *http.Response {
	t.Helper()
	request, err := http.NewRequestWithContext(context.Background(), method, url, nil)
	must(t, err)
	request.Host = host
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Do(request)
	must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}
