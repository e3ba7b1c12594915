package live

import (
	"net/http"

	"github.com/dfgen/dfgen/runtime/flow"
)

// HandlerOf is Handler for a status that a test makes up.
func HandlerOf(status func() flow.Status) http.Handler { return &handler{status: status} }
