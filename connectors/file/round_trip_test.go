package file_test

import (
	"path/filepath"
	"testing"

	"github.com/dfgen/dfgen/connectors/file"
)

func survivesCSV[T any](t *testing.T, records ...T) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.csv")
	complete(t, file.WriteCSV[T](path), records...)
	readAll[T](t, file.CSV[T](path), 1).is(t, records)
}

func TestRowsOfEmptyCellsAreReadBack(t *testing.T) {
	type (
		mixed struct {
			Note  *string
			Count *int
		}
		notes  struct{ First, Second *string }
		note   struct{ Note *string }
		nested struct{ Back *routeKey }
	)
	survivesCSV(t, routeKey{}, routeKey{"a", ""}, routeKey{`\N`, ""}, routeKey{})
	survivesCSV(t, mixed{}, mixed{Note: new("")}, mixed{Count: new(0)})
	survivesCSV(t, notes{}, notes{First: new("")}, notes{First: new(`\N`)})
	survivesCSV(t, note{}, note{new("")})
	survivesCSV(t, nested{}, nested{&routeKey{}})
	survivesCSV(t, "", "a", "")
}
