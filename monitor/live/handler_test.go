package live_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/dfgen/dfgen/monitor/live"
	"github.com/dfgen/dfgen/runtime/flow"
)

func TestHandlerGoesUnderAnyPrefix(t *testing.T) {
	page, mux := live.Handler(new(flow.Monitor)), http.NewServeMux()
	mux.Handle("/a/b/", page)
	mux.Handle("/stripped/", http.StripPrefix("/stripped", page))
	mux.Handle("/slash/", http.StripPrefix("/slash/", page))
	mux.Handle("/", page)
	server := httptest.NewServer(mux)
	defer server.Close()
	for _, prefix := range []string{"", "/a/b", "/stripped", "/slash", "/other"} {
		for name, want := range map[string]string{"": "text/html", "/": "text/html", "/main.js": "javascript", "/picture.css": "text/css", "/status.json": "json"} {
			response := ask(t, "GET", server.URL+prefix+name, "")
			if got := response.Header.Get("Content-Type"); response.StatusCode != 200 || !strings.Contains(got, want) {
				t.Errorf("%s%s gives %s, %s", prefix, name, response.Status, got)
			}
			if at := response.Request.URL.Path; name == "" && prefix != "" && at != prefix+"/" {
				t.Errorf("%s leads to %s, where relative links do not work", prefix, at)
			}
			if policy := response.Header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
				t.Errorf("%s%s has the policy %q", prefix, name, policy)
			}
		}
	}
	if got := ask(t, "GET", server.URL+"/handler.go", "").StatusCode; got != http.StatusNotFound {
		t.Errorf("a file that is not the page's gives %d", got)
	}
	if got := ask(t, "POST", server.URL+"/status.json", "").StatusCode; got != http.StatusMethodNotAllowed {
		t.Errorf("POST gives %d", got)
	}
}

func report(s flow.Status, query string) []byte {
	answer := httptest.NewRecorder()
	handlerFor(s).ServeHTTP(answer, httptest.NewRequest("GET", "/status.json?"+query, nil))
	return answer.Body.Bytes()
}

func TestReportGrowsWithTheGraph(t *testing.T) {
	const query = "drawn=1000000000&chosen=99"
	small, big := report(line(100), query), report(line(1000), query)
	if len(big) > 11*len(small) || strings.Contains(string(big), `"svg"`) {
		t.Errorf("the reports have %d and %d bytes", len(small), len(big))
	}
}

func TestReportIgnoresAChoiceOfNothing(t *testing.T) {
	for _, chosen := range []string{"", "-1", "3", "x", "99999999999999999999"} {
		if got := string(report(line(3), "chosen="+chosen)); strings.Contains(got, `"chosen"`) || !strings.Contains(got, `"Line"`) {
			t.Errorf("chosen=%s gives %s", chosen, got)
		}
	}
}

func TestWorstHold(t *testing.T) {
	type worst struct {
		Level, Culprit int
		Path           []int
	}
	each := func(change func(*flow.OperatorStatus)) func(*flow.Status) {
		return func(s *flow.Status) {
			for i := range s.Operators {
				change(&s.Operators[i])
			}
		}
	}
	const idle, working, stuck, stalled = 1, 2, 3, 4
	whole := []int{0, 1, 2}
	for name, c := range map[string]struct {
		change func(*flow.Status)
		want   worst
	}{
		"the furthest":   {func(*flow.Status) {}, worst{stuck, 0, whole}},
		"a brief one":    {each(func(op *flow.OperatorStatus) { op.Hold.For = time.Second }), worst{}},
		"after the run":  {func(s *flow.Status) { s.Finished = true }, worst{}},
		"a long input":   {each(func(op *flow.OperatorStatus) { op.Hold.Kind = flow.HeldByInput }), worst{working, 0, whole}},
		"silence":        {each(func(op *flow.OperatorStatus) { op.Hold.Kind = flow.HeldBySilence }), worst{stuck, 0, whole}},
		"nothing to do":  {each(func(op *flow.OperatorStatus) { op.Hold.Kind, op.Waiting = flow.HeldBySilence, false }), worst{idle, 0, whole}},
		"a logged stall": {func(s *flow.Status) { s.Stall = s.Operators[1].Hold }, worst{stalled, 0, whole[:2]}},
		"a root cause": {each(func(op *flow.OperatorStatus) {
			op.Hold.Kind, op.Hold.Cause = flow.HeldByInput, &flow.Hold{Kind: flow.HeldByCall, Operator: 2, For: time.Minute}
		}), worst{stuck, 2, whole}},
		"a slow cause": {each(func(op *flow.OperatorStatus) {
			op.Hold.Cause = &flow.Hold{Kind: flow.HeldByCall, Operator: 2, For: time.Millisecond}
		}), worst{working, 2, whole}},
		"the older": {func(s *flow.Status) {
			s.Workers[1].Busy = &flow.Hold{Kind: flow.HeldByCode, Operator: 1, For: time.Hour}
		}, worst{stuck, 1, nil}},
	} {
		status := line(3)
		c.change(&status)
		var got struct{ Worst worst }
		if must(t, json.Unmarshal(report(status, ""), &got)); !reflect.DeepEqual(got.Worst, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got.Worst, c.want)
		}
	}
}
