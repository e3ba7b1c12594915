package parquet

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// meaning is what a column's values stand for, in the words of a message.
type meaning string

const (
	booleans   meaning = "booleans"
	signed     meaning = "integers"
	unsigned   meaning = "unsigned integers"
	floats     meaning = "floating-point numbers"
	decimals   meaning = "decimals"
	timestamps meaning = "timestamps"
	dates      meaning = "dates"
	clockTimes meaning = "times of day"
	texts      meaning = "text or bytes"
	uuids      meaning = "UUIDs"
	nulls      meaning = "nulls"
	nested     meaning = "maps, or lists of structs or lists"
)

const day = 24 * time.Hour

// column is a leaf of a file's schema.
type column struct {
	name     string // with the names of its groups, and dots between
	index    int    // among a row group's chunks
	physical format.Type
	width    int // of a fixed-length value
	meaning  meaning
	unit     time.Duration
	scale    int

	// Definition levels: that of a value, and in a list, that of an element which may be null.
	present, element byte
}

func (c *column) isList() bool { return c.element > 0 }

// maxDepth keeps definition levels within a byte.
const maxDepth = 100

// columnsOf lists a schema's columns. A map or a list of lists is one, which cannot be read.
func columnsOf(schema []format.SchemaElement) (found []column, chunks int, err error) {
	if len(schema) == 0 {
		return nil, 0, damaged("it has no schema")
	}
	w := schemaWalk{rest: schema[1:]}
	for range schema[0].NumChildren.V {
		if err := w.visit(column{}, false, 0); err != nil {
			return nil, 0, err
		}
	}
	return w.found, w.chunks, nil
}

type schemaWalk struct {
	rest   []format.SchemaElement // in depth-first order
	found  []column
	chunks int
}

// visit takes the next node. Inside a list, nodes add nothing to the name.
func (w *schemaWalk) visit(at column, inList bool, depth int) error {
	if len(w.rest) == 0 || depth > maxDepth {
		return damaged("its schema is incomplete, or more than %d deep", maxDepth)
	}
	node := &w.rest[0]
	w.rest = w.rest[1:]
	if !inList {
		at.name = strings.TrimPrefix(at.name+"."+node.Name, ".")
	}
	if node.RepetitionType.V != format.Required {
		at.present++
	}
	repeated := node.RepetitionType.V == format.Repeated
	children := node.NumChildren.V
	// A list's element is its repeated node, or that node's only child.
	if at.isList() && (repeated || children > 0) || repeated && children > 1 {
		at.meaning = nested
	}
	if repeated {
		at.element = at.present
	}
	if children == 0 && node.Type.Valid {
		w.addLeaf(at, node)
	}
	kind := node.ConvertedType
	inList = inList || repeated || kind.Valid && slices.Contains([]deprecated.ConvertedType{deprecated.List, deprecated.Map, deprecated.MapKeyValue}, kind.V)
	switch node.LogicalType.Value.(type) {
	case *format.ListType, *format.MapType:
		inList = true
	}
	for range children {
		if err := w.visit(at, inList, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (w *schemaWalk) addLeaf(c column, node *format.SchemaElement) {
	c.index, c.physical, c.width = w.chunks, node.Type.V, int(node.TypeLength.V)
	w.chunks++
	if c.meaning != nested {
		c.interpret(node)
	} else if last := len(w.found) - 1; last >= 0 && w.found[last].name == c.name {
		return
	}
	w.found = append(w.found, c)
}

func (c *column) interpret(node *format.SchemaElement) {
	logical := node.LogicalType.Value
	if logical == nil && node.ConvertedType.Valid {
		if logical = modernType(node); logical == nil {
			c.meaning = meaning(fmt.Sprint("values of the legacy type ", node.ConvertedType.V))
			return
		}
	}
	switch t := logical.(type) {
	case nil:
		c.meaning = physicalMeaning(c.physical)
	case *format.StringType, *format.EnumType, *format.JsonType, *format.BsonType, *format.GeometryType, *format.GeographyType:
		c.meaning = texts
	case *format.IntType:
		if c.meaning = unsigned; t.IsSigned {
			c.meaning = signed
		}
	case *format.DecimalType:
		c.meaning, c.scale = decimals, int(t.Scale)
	case *format.DateType:
		c.meaning, c.unit = dates, day
	case *format.TimestampType:
		c.meaning, c.unit = timestamps, durationOf(t.Unit)
	case *format.TimeType:
		c.meaning, c.unit = clockTimes, durationOf(t.Unit)
	case *format.UUIDType:
		c.meaning = uuids
	case *format.NullType:
		c.meaning = nulls
	default:
		c.meaning = meaning("values of the type " + logical.String())
	}
}

func physicalMeaning(t format.Type) meaning {
	switch t {
	case format.Boolean:
		return booleans
	case format.Int32, format.Int64:
		return signed
	case format.Int96:
		return timestamps
	case format.Float, format.Double:
		return floats
	}
	return texts
}

func durationOf(unit format.TimeUnit) time.Duration {
	if unit.Value == nil {
		return 0
	}
	return unit.Value.Duration()
}

// modernType translates the annotation of a file from before logical types.
func modernType(node *format.SchemaElement) format.LogicalTypeValue {
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch node.ConvertedType.V {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json, deprecated.Bson:
		return &format.StringType{}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{IsSigned: true}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{}
	case deprecated.Decimal:
		return &format.DecimalType{Scale: node.Scale.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{Unit: micros}
	}
	return nil
}
