package metrics_test

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/dfgen/dfgen/generated_test/watching"
	"github.com/dfgen/dfgen/monitor/metrics"
	"github.com/dfgen/dfgen/runtime/flow"
)

var quiet = slog.New(slog.DiscardHandler)

// scraper asks a real server, as Prometheus would.
type scraper struct {
	*testing.T
	server *httptest.Server
}

func serve(t *testing.T, monitors ...*flow.Monitor) scraper {
	registry, collector := prometheus.NewPedanticRegistry(), metrics.NewCollector(monitors...)
	registry.MustRegister(collector)
	server := httptest.NewServer(promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	t.Cleanup(func() {
		server.Close()
		if problems, err := testutil.CollectAndLint(collector); err != nil || len(problems) > 0 {
			t.Errorf("the linter found %v, %v", problems, err)
		}
	})
	return scraper{t, server}
}

// scrape sums each metric over workers. A key is the name, the dataflow, and any stream or kind of operator.
func (s scraper) scrape() map[string]float64 {
	response, err := s.server.Client().Get(s.server.URL)
	if err != nil || response.StatusCode != http.StatusOK {
		s.Fatal(response, err)
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		s.Fatal(err)
	}
	sums := map[string]float64{}
	for name, family := range families {
		for _, m := range family.GetMetric() {
			labels := map[string]string{}
			for _, label := range m.GetLabel() {
				labels[label.GetName()] = label.GetValue()
			}
			subject := labels["stream"]
			if subject == "" {
				subject = labels["operator"][strings.LastIndexByte(labels["operator"], ' ')+1:]
			}
			sums[strings.TrimSpace(name+" "+labels["dataflow"]+" "+subject)] += m.GetCounter().GetValue() + m.GetGauge().GetValue()
		}
	}
	return sums
}

// await scrapes until all the values are as wanted.
func (s scraper) await(want map[string]float64) {
	s.Helper()
	s.until(fmt.Sprint(want), func(got map[string]float64) bool {
		for key, value := range want {
			if found, has := got["dfgen_"+key]; !has || found != value {
				return false
			}
		}
		return true
	})
}

func (s scraper) until(what string, holds func(map[string]float64) bool) {
	s.Helper()
	for limit := time.Now().Add(time.Minute); !holds(s.scrape()); time.Sleep(time.Millisecond) {
		if time.Now().After(limit) {
			s.Fatalf("got %v, want %s", s.scrape(), what)
		}
	}
}

func TestARunIsScrapedFromStartToEnd(t *testing.T) {
	var m flow.Monitor
	s := serve(t, &m)
	if early := s.scrape(); len(early) > 0 {
		t.Errorf("before any run, got %v", early)
	}
	var a, b flow.Feed[int]
	out, done := make(chan int), make(chan error)
	check := func(n int) (int, error) {
		if n < 0 {
			return 0, errors.New("negative")
		}
		return n, nil
	}
	go func() {
		done <- watching.Totals(&a, &b, check, out).Run(t.Context(), flow.Workers(2), flow.Watch(&m), flow.Stalls(quiet, 20*time.Millisecond))
	}()
	if err := errors.Join(a.Send(t.Context(), 1, 2, -3), a.Advance(7), b.Advance(0)); err != nil {
		t.Fatal(err)
	}
	s.await(map[string]float64{
		"running Totals": 1, "joining Totals": 0, "stalled Totals": 0, "records_out_total Totals input": 3, "records_failed_total Totals checked": 1,
		"state_entries Totals counts": 2, "frontier_epoch Totals input": 7, "frontier_epoch Totals counts": 0,
	})
	b.Close()
	s.await(map[string]float64{"stalled Totals": 1, "frontier_epoch Totals counts": 7, "records_out_total Totals counts": 2})
	s.until("the sink has long been held", func(got map[string]float64) bool { return got["dfgen_held_seconds Totals sink"] > 0.02 })
	<-out
	<-out
	a.Close()
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	s.await(map[string]float64{"running Totals": 0, "failed Totals": 0, "records_in_total Totals sink": 2, "queued_records Totals sink": 0})
}
