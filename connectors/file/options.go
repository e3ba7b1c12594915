package file

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/dfgen/dfgen/connectors/file/internal/cell"
	"github.com/dfgen/dfgen/connectors/file/internal/delimited"
	"github.com/dfgen/dfgen/connectors/file/internal/text"
	"github.com/dfgen/dfgen/connectors/internal/storage"
)

// ReadOption is an option of [Lines], [Paragraphs], [CSV], [JSONL] and [Parquet].
// One that a format has no use for does nothing.
type ReadOption func(*readConfig) error

type readConfig struct {
	storage.Choice
	text  text.Options
	cells cell.Options
	table delimited.Options
}

func configure(options []ReadOption) (readConfig, error) {
	config := readConfig{cells: cell.Options{Zone: time.UTC}}
	for _, option := range options {
		if err := option(&config); err != nil {
			return config, err
		}
	}
	return config, nil
}

// Follow reads each file from its start and then waits for more, through rotations,
// until the run is cancelled. A line is read once its line feed is written.
func Follow() ReadOption {
	return func(c *readConfig) error { c.text.Follow = true; return nil }
}

// Encoding names the encoding of files that have no byte order mark, as a web page
// would: "windows-1252", "shift_jis", "utf-16le". The default is UTF-8.
func Encoding(name string) ReadOption {
	return func(c *readConfig) (err error) {
		if c.text.Encoding, err = htmlindex.Get(name); err != nil {
			return fmt.Errorf(`file.Encoding: %q is not the name of an encoding, such as "windows-1252"`, name)
		}
		if c.text.Encoding == unicode.UTF8 {
			c.text.Encoding = nil // whose decoder would replace what is invalid
		}
		return nil
	}
}

// Separator gives the character between a CSV file's cells. The default is whichever
// of comma, semicolon, tab and bar the header has.
func Separator(separator rune) ReadOption {
	return func(c *readConfig) error {
		if separator <= 0 || separator > '~' || strings.ContainsRune("\"\r\n", separator) {
			return fmt.Errorf("file.Separator: %q is a quote, a line's end or not ASCII", separator)
		}
		c.table.Separator = string(separator)
		return nil
	}
}

// Columns names, in order, all the columns of a CSV file that has no header.
func Columns(names ...string) ReadOption {
	return func(c *readConfig) error { c.table.Names = append([]string{}, names...); return nil }
}

// DecimalPoint says that 1.234 is a little over one, and 1,234 over a thousand.
func DecimalPoint() ReadOption {
	return func(c *readConfig) error { c.cells.Decimal = cell.Point; return nil }
}

// DecimalComma says that 1,234 is a little over one, and 1.234 over a thousand.
func DecimalComma() ReadOption {
	return func(c *readConfig) error { c.cells.Decimal = cell.Comma; return nil }
}

// DayFirst says that 03/04/2024 is in April.
func DayFirst() ReadOption {
	return func(c *readConfig) error { c.cells.Order = cell.DayFirst; return nil }
}

// MonthFirst says that 03/04/2024 is in March.
func MonthFirst() ReadOption {
	return func(c *readConfig) error { c.cells.Order = cell.MonthFirst; return nil }
}

// TimeLayout gives the layout of every time, as for [time.Parse].
func TimeLayout(layout string) ReadOption {
	return func(c *readConfig) error { c.cells.Layout = layout; return nil }
}

// UnixTime says that a time which is a number counts units, such as [time.Millisecond], from 1970.
func UnixTime(unit time.Duration) ReadOption {
	return func(c *readConfig) error {
		if c.cells.Unit = unit; unit <= 0 {
			return fmt.Errorf("file.UnixTime: the unit %v is not positive", unit)
		}
		return nil
	}
}

// TimeZone gives the zone of times that name none, in which all times are also given. The default is UTC.
func TimeZone(zone *time.Location) ReadOption {
	return func(c *readConfig) error {
		if c.cells.Zone = zone; zone == nil {
			return errors.New("file.TimeZone: the zone is nil")
		}
		return nil
	}
}
