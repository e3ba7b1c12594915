// Package records reads typed records from the parts of text files, in any format.
package records

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
	"unsafe"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
	"github.com/dfgen/dfgen/connectors/file/internal/text"
)

// Result is what came of asking for a record.
type Result uint8

// The results. Rejected and Failed come with an error.
const (
	Found    Result = iota
	None            // for now
	Rejected        // this record is bad
	Failed          // the file cannot be read on
	Ended
)

// NoneOrFailed gives the result of a step that finds no record.
func NoneOrFailed(err error) (Result, error) {
	if err != nil {
		return Failed, err
	}
	return None, nil
}

// Decoder takes one format's records from a text.Reader, into zero values.
type Decoder interface {
	// Begin is called once for each new block of text. It may end a record that began in another.
	Begin(into unsafe.Pointer) (Result, error)
	// Next gives None once the block is used up.
	Next(into unsafe.Pointer) (Result, error)
	// End is called at the end of the text, until it gives None.
	End(into unsafe.Pointer) (Result, error)
	// Header gives what the start of a followed log said, and SetHeader restores it.
	Header() []string
	SetHeader(header []string) error
}

// NoHeader is embedded in the Decoder of a format that has none.
type NoHeader struct{}

// Header gives nil.
func (NoHeader) Header() []string { return nil }

// SetHeader does nothing.
func (NoHeader) SetHeader([]string) error { return nil }

// NewDecoder makes the decoder of one part. It asks cells for the same columns every time.
type NewDecoder func(part int, lines *text.Reader, cells *cell.Parser) Decoder

// File is what a file's splits share.
type File struct {
	Text       *text.File
	NewDecoder NewDecoder
	Cells      cell.Options
	NewRecord  func() unsafe.Pointer
	Context    context.Context // ends a survey

	surveying sync.Mutex
	styles    map[int]cell.Style
}

// Part gives the reader of one part.
func (f *File) Part(part int) *Reader { return &Reader{Lines: f.Text.Part(part), file: f, part: part} }

// Reader reads the records of one part.
type Reader struct {
	Lines *text.Reader
	Wait  time.Duration // after None, when to ask again

	decoder   Decoder // made on first use, since most splits of a large input are waiting
	cells     *cell.Parser
	file      *File
	part      int
	surveying bool
	// While a download is awaited, this is where the search for a record began.
	// The text may have moved on since, into the middle of another part's record.
	searchedFrom *text.Cursor
}

func (r *Reader) start() {
	r.cells = &cell.Parser{Options: r.file.Cells, Surveying: r.surveying}
	if !r.surveying && !r.file.Text.Live() {
		r.cells.Survey = r.file.survey
	}
	r.decoder = r.file.NewDecoder(r.part, r.Lines, r.cells)
}

// Prefetch is that of the text.
func (r *Reader) Prefetch(all bool) {
	if r.file.Text.Remote() && r.decoder == nil {
		r.start() // which may move the text past a header
		r.Lines.Prefetch(all)
	}
}

// Next reads a record into a zero value.
func (r *Reader) Next(into unsafe.Pointer) (result Result, err error) {
	if r.decoder == nil {
		r.start()
	}
	if result, err = r.decoder.Next(into); result != None {
		return checked(result, err)
	}
	return r.search(into)
}

// search reads blocks until one has a record.
func (r *Reader) search(into unsafe.Pointer) (result Result, err error) {
	from := r.searchedFrom
	for r.searchedFrom, result = nil, None; result == None; {
		if r.Wait, err = r.Lines.Fill(); from == nil && r.Lines.Remote() {
			from = new(r.Lines.Cursor())
		}
		switch {
		case errors.Is(err, io.EOF):
			if result, err = r.decoder.End(into); result == None {
				result = Ended
			}
			return result, err
		case err != nil || r.Wait > 0:
			r.searchedFrom = from
			return NoneOrFailed(err)
		}
		if result, err = r.decoder.Begin(into); result == None {
			result, err = r.decoder.Next(into)
		}
	}
	return checked(result, err)
}

// surveyError is no fault of the record that needed the survey.
type surveyError struct{ error }

func checked(result Result, err error) (Result, error) {
	if err != nil {
		if failure, is := errors.AsType[surveyError](err); is {
			return Failed, failure.error
		}
	}
	return result, err
}

// survey reads the file from its start until a column's style shows. Every split
// goes by that, so none depends on which values it happens to have.
func (f *File) survey(column int) (cell.Style, error) {
	f.surveying.Lock()
	defer f.surveying.Unlock()
	if style, known := f.styles[column]; known {
		return style, nil
	}
	r := &Reader{Lines: f.Text.All(), file: f, surveying: true}
	r.start()
	var result Result
	var err error
	for result != Ended && r.cells.Style(column) == cell.Unsettled {
		if result, err = r.Next(f.NewRecord()); result != Failed {
			err = f.Context.Err()
		}
		if err != nil {
			break
		}
	}
	if f.styles == nil {
		f.styles = map[int]cell.Style{}
	}
	cells := r.cells
	if err := errors.Join(err, r.Close()); err != nil {
		return cell.Unsettled, surveyError{err}
	}
	for i := range cells.Columns() {
		if result == Ended || cells.Style(i) != cell.Unsettled {
			f.styles[i] = cells.Agreed(i)
		}
	}
	return f.styles[column], nil
}

// Close closes the file, and frees all but the cursor.
func (r *Reader) Close() error {
	if !r.file.Text.Live() {
		r.decoder, r.cells = nil, nil
	}
	err := r.Lines.Close()
	if r.searchedFrom != nil {
		r.Lines.Seek(*r.searchedFrom)
		r.searchedFrom = nil
	}
	return err
}
