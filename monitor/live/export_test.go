package live

import (
	"net/http"
	"time"

	"github.com/dfgen/dfgen/runtime/flow"
)

// A slow machine must not be taken for a slow browser.
func init() { grace = time.Minute }

// HandlerOf is Handler for a status that a test makes up.
func HandlerOf(status func() flow.Status) http.Handler { return &handler{status: status} }
