package live_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/dfgen/dfgen/monitor/live"
	"github.com/dfgen/dfgen/monitor/live/internal/sample"
	"github.com/dfgen/dfgen/runtime/flow"
)

func sums() *flow.Dataflow {
	feed := new(flow.Feed[int])
	if err := feed.Send(context.Background(), 1, 2, 3); err != nil {
		log.Fatal(err)
	}
	feed.Close()
	// input(feed) | sum(it) | sink(show)
	return sample.Sums(feed, func(sum int) error {
		_, err := fmt.Println("the sum is", sum)
		return err
	})
}

func ExampleServe() {
	// Port 0 picks a free port on loopback. The URL is logged.
	if err := sums().Run(context.Background(), live.Serve(":0")); err != nil {
		log.Fatal(err)
	}
	// Output: the sum is 6
}

func ExampleHandler() {
	monitor := new(flow.Monitor)
	mux := http.NewServeMux()
	mux.Handle("/debug/sums/", live.Handler(monitor))

	if err := sums().Run(context.Background(), flow.Watch(monitor)); err != nil {
		log.Fatal(err)
	}

	// The page outlasts the run, and shows how it ended.
	answer := httptest.NewRecorder()
	mux.ServeHTTP(answer, httptest.NewRequest("GET", "/debug/sums/", nil))
	fmt.Println(answer.Code, answer.Header().Get("Content-Type"))
	// Output:
	// the sum is 6
	// 200 text/html; charset=utf-8
}
