package parquet

import (
	"encoding/binary"
	"io"
	"reflect"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
)

const createdBy = "dfgen"

// A row group ends at whichever of these it reaches first.
const groupRows, groupBytes = 128 << 10, 64 << 20

// Writer writes one file after another, with the same buffers.
type Writer[T any] struct {
	schema  []format.SchemaElement
	columns []*columnWriter
	pages   pageWriter

	groups           []format.RowGroup
	rows             int64 // of the open group
	buffered, before int64 // bytes of values in the open group, and in the earlier ones
}

// NewWriter checks that each field of T can have a column.
func NewWriter[T any](codec Codec) (*Writer[T], error) {
	fields, err := leaves.Of(reflect.TypeFor[T](), tagKey)
	if err != nil {
		return nil, err
	}
	w := &Writer[T]{
		schema: []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(fields)))}},
		pages:  pageWriter{codec: codec},
	}
	for i := range fields {
		c, nodes, err := newColumnWriter(&fields[i])
		if err != nil {
			return nil, err
		}
		w.columns, w.schema = append(w.columns, c), append(w.schema, nodes...)
	}
	return w, nil
}

// Start begins a file, and forgets any that was not finished.
func (w *Writer[T]) Start(to io.Writer) {
	w.pages.start(to)
	w.groups, w.rows, w.buffered, w.before = nil, 0, 0, 0
	for _, c := range w.columns {
		c.reset()
	}
}

// Add appends a row, and gives the size of the file's values so far, before compression.
func (w *Writer[T]) Add(record *T) (size int64, err error) {
	for _, c := range w.columns {
		added, err := c.add(unsafe.Pointer(record))
		if err != nil {
			return 0, err
		}
		w.buffered += int64(added)
	}
	if w.rows++; w.rows >= groupRows || w.buffered >= groupBytes {
		err = w.endGroup()
	}
	return w.before + w.buffered, err
}

func (w *Writer[T]) endGroup() error {
	if w.rows == 0 {
		return nil
	}
	group := format.RowGroup{NumRows: w.rows, FileOffset: w.pages.offset, Ordinal: int16(len(w.groups))}
	for _, c := range w.columns {
		meta, err := w.pages.writeChunk(c)
		if err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		group.TotalCompressedSize += meta.TotalCompressedSize
		c.reset()
	}
	w.groups = append(w.groups, group)
	w.rows, w.buffered, w.before = 0, 0, w.before+w.buffered
	return nil
}

// Finish writes the last row group and the footer.
func (w *Writer[T]) Finish() error {
	if err := w.endGroup(); err != nil {
		return err
	}
	meta := format.FileMetaData{Version: 1, Schema: w.schema, RowGroups: append([]format.RowGroup{}, w.groups...), CreatedBy: createdBy}
	for _, group := range w.groups {
		meta.NumRows += group.NumRows
	}
	for range w.columns {
		meta.ColumnOrders = append(meta.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	data, err := thrift.Marshal(new(thrift.CompactProtocol), &meta)
	if err != nil {
		return err
	}
	return w.pages.finish(append(binary.LittleEndian.AppendUint32(data, uint32(len(data))), magic...))
}
