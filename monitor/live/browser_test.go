//go:build integration

package live_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dfgen/dfgen/internal/browser"
	"github.com/dfgen/dfgen/monitor/live"
	"github.com/dfgen/dfgen/picture"
	"github.com/dfgen/dfgen/runtime/flow"
)

// lit gives the numbers of the lit operators and of the lit edges.
const lit = `"lit: " + ["step", "edge"].map(kind => document.querySelectorAll("#graph .lit." + kind).length + " " + kind + "s;").join(" ")`

func TestInChromium(t *testing.T) {
	chromium := browser.Start(t)
	open := func(t *testing.T, h http.Handler) *browser.Page {
		server := httptest.NewServer(h)
		t.Cleanup(server.Close)
		return chromium.Open(t, server.URL+"/debug/flow")
	}

	t.Run("a real run to its end", func(t *testing.T) {
		run := serve(t, ":0", func(int) error { return errors.New("the ledger is full") })
		must(t, run.Send(t.Context(), 1, 2, 3))
		page := chromium.Open(t, run.url)
		page.AwaitText("#totals", "Read\n3\n")
		page.Click(`[data-site$="sum"]`)
		page.AwaitText("#chosen .explanation", "numbers", "sample.df:5")
		page.Await(lit, "lit: 2 steps; 1 edges;")
		run.Close()
		page.AwaitText("#verdict", "ended with an error", "sample.df:6", "the ledger is full")
	})

	t.Run("figures", func(t *testing.T) {
		s := line(2)
		s.Operators[1].Figures = flow.Figures{In: 120_000, Out: 500, Queued: 34, State: 5_600_000, Late: 7, Failed: 8}
		s.Operators[1].Workers[1].Queued = 33
		s.Operators[0].EventTime, s.Operators[0].Frontier = true, []flow.Time{flow.At(1<<63 + 86_400e9)}
		s.Operators[0].State = 1390 // as long as a count gets
		s.Picture.Groups, s.Picture.Chains[1].Group = append(s.Picture.Groups, picture.Group{Kind: picture.Stable, Label: "stable"}), 1
		s.Blocks = []flow.BlockStatus{{ID: "line.df:2:1: stable", Group: 1, Sections: 40, Rollbacks: 9, Failed: 2}}
		s.Checkpoints, s.LastCheckpoint = 4, flow.Checkpoint{ID: 12, Bytes: 2048, Pause: 3 * time.Millisecond}
		s.CheckpointedAt = s.Started.Add(30 * time.Second)
		s.Operators[0].In, s.Operators[0].Queued = 100, 30
		s.Operators[0].Hold.For, s.Operators[1].Hold.For = 0, 0
		page := open(t, handlerFor(s))
		page.AwaitText("#verdict", "s0 = count at line.df:1 is behind", "30 s of work")
		page.AwaitText(`[data-operator="0"].step`, "frontier 1970-01-02 00:00:00", "state 1.39K")
		page.AwaitText(`[data-operator="1"].step`, "in 1.2K/s", "out 5/s", "queued 34", "frontier 7", "state 5.6M")
		page.AwaitText(".badges", "7 late · 8 failed", "9 rollbacks · 2 gave up")
		page.AwaitText("#totals", "Queued\n64", "Late\n7", "Failed\n8", "Rollbacks\n9", "Checkpoints\n4")
		page.AwaitText("#recovery", "line.df:2:1: stable\t40\t9\t2", "Checkpoint 12 was stored 1 min 10 s ago", "2,048 bytes", "3 ms")
		page.Click(`#operators [data-operator="1"]`)
		page.AwaitText("#workers", "1\t0\t0\t33\t")
		for scheme, colours := range map[string]string{"light": "rgb(221, 233, 251) rgb(31, 37, 48)", "dark": "rgb(26, 46, 77) rgb(228, 232, 238)"} {
			page.Prefer(scheme)
			page.Await(`["rect", "text"].map(tag => getComputedStyle(document.querySelector(".step.chosen " + tag)).fill).join(" ")`, colours)
		}
	})

	t.Run("a big graph by keyboard", func(t *testing.T) {
		page := open(t, handlerFor(line(300)))
		page.AwaitText("#verdict", "s0 = count at line.df:1 holds a capability", "s0 holds s299 back.")
		page.Await(lit, "lit: 300 steps; 299 edges;")
		page.AwaitText("#unlisted", "200 more")
		press := func(keys string) {
			for key := range strings.FieldsSeq(keys) {
				page.Press(key)
			}
		}
		press("Tab ArrowDown ArrowDown Enter")
		page.AwaitText("#chosen", "s0 holds s2 back.")
		page.Await(lit, "lit: 3 steps; 2 edges;")
		press("/ s 2 5 0 Tab Tab Tab Tab Tab Tab Enter")
		page.AwaitText("#chosen", "s0 holds s250 back.")
		page.Await(`(r => r.top > 0 && r.bottom < innerHeight && r.height > 30)(document.querySelector(".step.chosen").getBoundingClientRect())`, "true")
		page.AwaitText(".step.chosen", "frontier 7")
		press("Escape 0")
		page.Await(lit, "lit: 300 steps;")
		page.Await(`(g => g.scrollHeight <= g.clientHeight)(document.querySelector("#graph"))`, "true")
	})

	t.Run("work that is retried", func(t *testing.T) {
		s := line(2)
		s.Operators[1].Hold.Kind, s.Operators[1].Hold.Failures = flow.HeldByRollback, 9
		page := open(t, handlerFor(s))
		page.AwaitText("#verdict", "s0 = count at line.df:1 has failed, and is being retried", "its retries run out")
		page.AwaitText(".badges", "retried for 1 min")
	})

	t.Run("too tangled to draw", func(t *testing.T) {
		s := line(700)
		for i := 2; i < len(s.Operators); i++ {
			s.Picture.Edges = append(s.Picture.Edges, picture.Edge{To: i})
		}
		page := open(t, handlerFor(s))
		page.AwaitText("#graph", "There is no picture", "too tangled")
		page.Click(`#operators [data-operator="1"]`)
		page.AwaitText("#chosen", "s0 holds s1 back.")
	})

	t.Run("text stays text", func(t *testing.T) {
		const markup = `"></text></svg><img src=x class=made>&amp;`
		s := line(2)
		s.Dataflow, s.Picture.Edges[0].Label = markup, markup
		step, op := &s.Picture.Chains[1].Steps[0], &s.Operators[1]
		step.Call, step.Site = markup, markup+".df:2:2: count"
		op.ID, op.Hold.Brief, op.Hold.Stack = step.Site, "text "+markup, []string{"stack " + markup}
		page := open(t, handlerFor(s))
		page.AwaitText("#verdict", "text "+markup, "stack "+markup, markup+".df:2")
		page.Click(`[data-operator="1"].step`)
		for _, part := range []string{"h1", "#chosen-name", "#chosen-site", "#operators", ".edge text", ".step.chosen .call"} {
			page.AwaitText(part, markup)
		}
		page.Await(`document.querySelector(".made")`, "null")
	})

	t.Run("before, without and after a run", func(t *testing.T) {
		var current atomic.Pointer[flow.Status]
		current.Store(new(flow.Status))
		page := open(t, live.HandlerOf(func() flow.Status {
			if s := current.Load(); s != nil {
				return *s
			}
			panic(http.ErrAbortHandler)
		}))
		page.AwaitText("#state", "Not started")
		current.Store(nil)
		page.AwaitText("#state", "Unreachable")
		joining := line(2)
		joining.Joining, joining.Operators[1].Frontier = true, nil
		current.Store(&joining)
		page.AwaitText("#verdict", "Waiting for the other processes")
		page.AwaitText(`[data-operator="1"].step`, "frontier none yet")
		finished := line(2)
		finished.Finished = true
		current.Store(&finished)
		page.AwaitText("#state", "Finished")
		page.AwaitText("#graph", "s1 = count()")
	})
}
