// Package live shows a running dataflow on a web page: its graph with rates, queues,
// frontiers and state, and the path that holds an operator back.
//
// [Serve] gives one run a page. [Handler] is for a program that has a server already.
// The page is read-only, is embedded in the program, and loads nothing from elsewhere.
package live

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dfgen/dfgen/picture"
	"github.com/dfgen/dfgen/runtime/flow"
)

//go:embed page
var files embed.FS

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// interval is the time between the reports of a stream.
const interval = time.Second

// mostStreams leaves a browser some of the six connections that it makes to a server.
// Further pages ask each second instead.
const mostStreams = 4

// Handler shows the run that a monitor follows; see [flow.Watch]. It goes under any
// pattern that ends in a slash, with or without [http.StripPrefix].
//
// It answers whoever can reach it. The page has the text of the .df file,
// errors, and the stacks of stuck calls.
func Handler(m *flow.Monitor) http.Handler { return &handler{status: m.Status} }

type handler struct {
	status   func() flow.Status
	drawings drawings
	// run, if not nil, ends with the run, and the server with it. Reports are then
	// streamed, because a page that had to ask for the last would be too late.
	run     context.Context
	streams atomic.Int32
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-store")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "this page is read-only", http.StatusMethodNotAllowed)
		return
	}
	// The page's links are relative, so only the last part of the path matters. It is
	// taken from the request as it was sent, since a stripped prefix may have had the slash.
	sent, _, _ := strings.Cut(r.RequestURI, "?")
	_, name := path.Split(sent)
	switch {
	case name == "":
		serveFile(w, r, "index.html")
	case name == "status.json":
		h.serveReports(w, r)
	case path.Ext(name) == "":
		header.Set("Location", "./"+name+"/")
		w.WriteHeader(http.StatusFound)
	default:
		serveFile(w, r, name)
	}
}

func serveFile(w http.ResponseWriter, r *http.Request, name string) {
	content, err := fs.ReadFile(files, "page/"+name)
	if name == "picture.css" {
		content, err = picture.Style(), nil
	}
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	_, _ = w.Write(content) // only the browser's leaving can fail it
}

// serveReports writes one report to a line. The query says which run's graph the page
// has already, which operator is chosen, and whether to go on while the run does.
func (h *handler) serveReports(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	drawn := query.Get("drawn")
	chosen, err := strconv.Atoi(query.Get("chosen"))
	if err != nil {
		chosen = -1
	}
	w.Header().Set("Content-Type", "application/json")
	follow := h.run != nil && query.Has("follow") && r.Method == http.MethodGet
	if follow {
		follow = h.streams.Add(1) <= mostStreams
		defer h.streams.Add(-1)
	}
	for {
		status := h.status()
		next := newReport(&status, chosen)
		if next.Run != drawn {
			next.Graph, drawn = h.drawings.of(&status), next.Run
		}
		if json.NewEncoder(w).Encode(next) != nil || !follow || status.Finished {
			return
		}
		_ = http.NewResponseController(w).Flush() // if that fails, so does the next write
		select {
		case <-r.Context().Done():
			return
		case <-h.run.Done():
			follow = false
		case <-time.After(interval):
		}
	}
}
