package parquet

import (
	"math/bits"
	"reflect"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
)

// newColumnWriter gives a field's column, and its nodes in the schema.
func newColumnWriter(leaf *leaves.Leaf) (*columnWriter, []format.SchemaElement, error) {
	unit, err := unitOf(leaf)
	if err != nil {
		return nil, nil, err
	}
	c := &columnWriter{leaf: leaf, value: leaf, unit: max(unit, 1), path: []string{leaf.Column}}
	var nodes []format.SchemaElement
	optional := leaf.Optional() || leaf.Kind == leaves.Error
	if element, isList := elementOf(leaf); isList {
		nodes = []format.SchemaElement{
			annotated(format.SchemaElement{Name: leaf.Column, NumChildren: thrift.New[int32](1), RepetitionType: c.level(optional)}, &format.ListType{}, deprecated.List),
			{Name: "list", NumChildren: thrift.New[int32](1), RepetitionType: thrift.New(format.Repeated)},
		}
		c.present++
		c.value, c.element, c.path = element, c.present, append(c.path, "list", "element")
		optional = leaf.Type.Elem().Kind() == reflect.Pointer
	}
	node := nodeOf(c.value, c.unit)
	node.Name, node.RepetitionType = c.path[len(c.path)-1], c.level(optional)
	c.physical = node.Type.V
	return c, append(nodes, node), nil
}

// level counts a node on the way to the column's values.
func (c *columnWriter) level(optional bool) thrift.Null[format.FieldRepetitionType] {
	if !optional {
		return thrift.New(format.Required)
	}
	c.present++
	return thrift.New(format.Optional)
}

func nodeOf(value *leaves.Leaf, unit time.Duration) format.SchemaElement {
	switch value.Kind {
	case leaves.Bool:
		return plainNode(format.Boolean)
	case leaves.Int, leaves.Uint:
		node, legacy := plainNode(format.Int32), deprecated.Uint8
		if value.Size == 8 {
			node = plainNode(format.Int64)
		}
		if value.Kind == leaves.Int {
			legacy = deprecated.Int8
		}
		legacy += deprecated.ConvertedType(bits.TrailingZeros(uint(value.Size)))
		return annotated(node, &format.IntType{BitWidth: int8(8 * value.Size), IsSigned: value.Kind == leaves.Int}, legacy)
	case leaves.Float:
		if value.Size == 4 {
			return plainNode(format.Float)
		}
		return plainNode(format.Double)
	case leaves.Time:
		return timeNode(unit)
	case leaves.Duration:
		return plainNode(format.Int64)
	case leaves.Bytes:
		return plainNode(format.ByteArray)
	case leaves.Composite:
		return annotated(plainNode(format.ByteArray), &format.JsonType{}, deprecated.Json)
	}
	return annotated(plainNode(format.ByteArray), &format.StringType{}, deprecated.UTF8)
}

func timeNode(unit time.Duration) format.SchemaElement {
	node := plainNode(format.Int64) // the format has no timestamp in seconds
	stamp := func(unit format.TimeUnitValue) *format.TimestampType {
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: format.TimeUnit{Value: unit}}
	}
	switch unit {
	case day:
		return annotated(plainNode(format.Int32), &format.DateType{}, deprecated.Date)
	case time.Millisecond:
		return annotated(node, stamp(&format.MilliSeconds{}), deprecated.TimestampMillis)
	case time.Microsecond:
		return annotated(node, stamp(&format.MicroSeconds{}), deprecated.TimestampMicros)
	case time.Nanosecond:
		node.LogicalType.Value = stamp(&format.NanoSeconds{})
	}
	return node
}

func plainNode(t format.Type) format.SchemaElement { return format.SchemaElement{Type: thrift.New(t)} }

func annotated(node format.SchemaElement, logical format.LogicalTypeValue, legacy deprecated.ConvertedType) format.SchemaElement {
	node.LogicalType.Value, node.ConvertedType = logical, thrift.New(legacy)
	return node
}
