package records

import (
	"encoding/json"
	"fmt"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
)

// learned follows a followed log's cursor. Other files can be read again for it.
type learned struct {
	Header []string
	Styles []cell.Style
}

// Save encodes the position after the last record.
func (r *Reader) Save() ([]byte, error) {
	if r.searchedFrom != nil {
		return r.searchedFrom.Encode()
	}
	cursor, err := r.Lines.Save()
	if err != nil || r.decoder == nil || !r.file.Text.Live() {
		return cursor, err
	}
	state := learned{Header: r.decoder.Header()}
	for i := range r.cells.Columns() {
		state.Styles = append(state.Styles, r.cells.Style(i))
	}
	extra, err := json.Marshal(state)
	return append(cursor, extra...), err
}

// Restore goes to a saved position, before any record is read.
func (r *Reader) Restore(data []byte) error {
	extra, err := r.Lines.Restore(data)
	if err != nil || len(extra) == 0 {
		return err
	}
	var state learned
	if err := json.Unmarshal(extra, &state); err != nil {
		return fmt.Errorf("the cursor saved for %s is damaged: %w", r.file.Text.Path, err)
	}
	r.start()
	// If the record's type was edited, the styles could land on other columns.
	if len(state.Styles) == r.cells.Columns() {
		for i, style := range state.Styles {
			r.cells.Learn(i, style)
		}
	}
	return r.decoder.SetHeader(state.Header)
}
