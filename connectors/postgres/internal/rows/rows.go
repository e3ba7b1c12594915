// Package rows turns the rows of Postgres into structs, and structs into the text that COPY reads.
package rows

import (
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/dfgen/dfgen/connectors/internal/columns"
)

const tag = "db"

// Column is a column and the field that it goes with.
type Column struct {
	Name  string
	OID   uint32
	Field columns.Field
}

// Match finds each field's column among those of a table or a query.
func Match(record reflect.Type, among []pgconn.FieldDescription) ([]Column, error) {
	fields, err := columns.Of(record, tag)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(among))
	for i, column := range among {
		names[i] = column.Name
	}
	places, err := columns.Match(fields, names, tag)
	if err != nil {
		return nil, err
	}
	matched := make([]Column, len(fields))
	for i, place := range places {
		matched[i] = Column{among[place].Name, among[place].DataTypeOID, fields[i]}
	}
	return matched, nil
}

// Names gives the columns' names.
func Names(of []Column) []string {
	names := make([]string, len(of))
	for i, column := range of {
		names[i] = column.Name
	}
	return names
}

// Decoder fills in one struct, again and again, from rows that start with its columns.
type Decoder struct {
	columns []Column
	plans   []pgtype.ScanPlan
	targets []any
}

// NewDecoder makes a decoder for the struct that record points to. Rows must be in the formats that types prefers.
func NewDecoder[T any](record *T, matched []Column, types *pgtype.Map) *Decoder {
	d := &Decoder{columns: matched}
	for _, column := range matched {
		target := reflect.ValueOf(record).Elem().FieldByIndex(column.Field.Index).Addr().Interface()
		d.targets = append(d.targets, target)
		d.plans = append(d.plans, types.PlanScan(column.OID, types.FormatCodeForOID(column.OID), target))
	}
	return d
}

// Decode sets every field that it can, and reports the first that it cannot.
func (d *Decoder) Decode(row [][]byte) (first error) {
	for i, plan := range d.plans {
		if err := plan.Scan(row[i], d.targets[i]); err != nil && first == nil {
			column := d.columns[i]
			if row[i] == nil {
				err = fmt.Errorf("it is NULL, which a %v cannot hold; make the field a pointer", column.Field.Type)
			}
			first = fmt.Errorf("column %q does not fit the field %s: %w", column.Name, column.Field.Name, err)
		}
	}
	return first
}
