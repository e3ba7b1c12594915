package parquet

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/dfgen/dfgen/connectors/file/internal/leaves"
)

// dictionaryEntries is the most distinct texts for which a chunk has a dictionary.
const dictionaryEntries = 16 << 10

// pageWriter writes each chunk as one data page, perhaps after a dictionary.
type pageWriter struct {
	codec  Codec
	to     *bufio.Writer // it keeps its first error for Flush
	offset int64

	body, part, packed []byte
	indexes            []int32
}

func (w *pageWriter) start(to io.Writer) {
	w.to, w.offset = bufio.NewWriter(to), 0
	_ = w.write([]byte(magic))
}

func (w *pageWriter) write(data []byte) error {
	w.offset += int64(len(data))
	_, err := w.to.Write(data)
	return err
}

func (w *pageWriter) finish(footer []byte) error {
	_ = w.write(footer)
	return w.to.Flush()
}

func (w *pageWriter) writeChunk(c *columnWriter) (meta format.ColumnMetaData, err error) {
	values := len(c.numbers) + len(c.offsets) - 1
	slots := max(values, len(c.defs))
	meta = format.ColumnMetaData{
		Type: c.physical, PathInSchema: c.path, Codec: w.codec.CompressionCodec(), NumValues: int64(slots),
		Encoding: []format.Encoding{format.Plain, format.RLE}, Statistics: statisticsOf(c, slots-values),
	}
	data := format.DataPageHeader{
		NumValues: int32(slots), Encoding: format.Plain, Statistics: meta.Statistics,
		DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
	}
	if entries := w.buildDictionary(c); entries > 0 {
		meta.DictionaryPageOffset, meta.Encoding, data.Encoding = w.offset, append(meta.Encoding, format.RLEDictionary), format.RLEDictionary
		dictionary := format.DictionaryPageHeader{NumValues: int32(entries), Encoding: format.Plain}
		if err := w.writePage(&meta, format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(dictionary)}); err != nil {
			return meta, err
		}
	}
	if err := w.encode(c, data.Encoding); err != nil {
		return meta, err
	}
	meta.DataPageOffset = w.offset
	err = w.writePage(&meta, format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(data)})
	return meta, err
}

// buildDictionary puts the distinct texts in body, and counts them. It gives 0 if they are too many.
func (w *pageWriter) buildDictionary(c *columnWriter) (entries int) {
	known := map[string]int32{}
	text := unsafe.String(unsafe.SliceData(c.text), len(c.text))
	w.body, w.indexes = w.body[:0], w.indexes[:0]
	for i, end := range c.offsets[1:] {
		value := text[c.offsets[i]:end]
		index, seen := known[value]
		if !seen {
			if index = int32(len(known)); index == dictionaryEntries {
				return 0
			}
			known[value], w.body = index, plain.AppendByteArrayString(w.body, value)
		}
		w.indexes = append(w.indexes, index)
	}
	return len(known)
}

// encode puts a data page's levels and values in body.
func (w *pageWriter) encode(c *columnWriter, encoding format.Encoding) (err error) {
	w.body = w.body[:0]
	for i, levels := range [][]byte{c.reps, c.defs} {
		if len(levels) == 0 {
			continue
		}
		if w.part, err = (&rle.Encoding{BitWidth: []int{1, bits.Len8(c.present)}[i]}).EncodeLevels(w.part, levels); err != nil {
			return err
		}
		w.body = append(binary.LittleEndian.AppendUint32(w.body, uint32(len(w.part))), w.part...)
	}
	switch {
	case encoding == format.RLEDictionary:
		w.part, err = new(rle.DictionaryEncoding).EncodeInt32(w.part, w.indexes)
	case c.physical == format.ByteArray:
		w.part, err = new(plain.Encoding).EncodeByteArray(w.part, c.text, c.offsets)
	default:
		w.part = appendNumbers(w.part[:0], c.physical, c.numbers...)
	}
	w.body = append(w.body, w.part...)
	return err
}

func appendNumbers(to []byte, physical format.Type, numbers ...int64) []byte {
	for i, number := range numbers {
		switch physical {
		case format.Int64, format.Double:
			to = binary.LittleEndian.AppendUint64(to, uint64(number))
		case format.Boolean:
			to = plain.AppendBoolean(to, i, number != 0)
		default:
			to = binary.LittleEndian.AppendUint32(to, uint32(number))
		}
	}
	return to
}

// statisticsOf gives the bounds of signed integers and times, by which readers skip row groups.
func statisticsOf(c *columnWriter, nulls int) format.Statistics {
	stats := format.Statistics{NullCount: int64(nulls)}
	if kind := c.value.Kind; len(c.numbers) > 0 && (kind == leaves.Int || kind == leaves.Time || kind == leaves.Duration) {
		stats.MinValue, stats.MaxValue = appendNumbers(nil, c.physical, slices.Min(c.numbers)), appendNumbers(nil, c.physical, slices.Max(c.numbers))
	}
	return stats
}

func (w *pageWriter) writePage(meta *format.ColumnMetaData, header format.PageHeader) (err error) {
	if w.packed, err = w.codec.Encode(w.packed[:cap(w.packed)], w.body); err != nil {
		return err
	}
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(w.body)), int32(len(w.packed))
	header.CRC = int32(crc32.ChecksumIEEE(w.packed))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	if err != nil {
		return err
	}
	meta.TotalUncompressedSize += int64(len(encoded) + len(w.body))
	meta.TotalCompressedSize += int64(len(encoded) + len(w.packed))
	_ = w.write(encoded)
	return w.write(w.packed)
}
