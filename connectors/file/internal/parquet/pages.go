package parquet

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// A page may have at most this many bytes, and values.
const maxPageBytes, maxPageValues = 1 << 30, 1 << 27

// chunk is where a row group has a column.
type chunk struct {
	offset, size int64
	values       int64 // with nulls
	codec        format.CompressionCodec
}

// page has its levels decoded, and its values still encoded.
type page struct {
	isDictionary bool
	slots        int // values and nulls
	values       int
	defs, reps   []byte // each empty if the column has none
	encoding     format.Encoding
	data         []byte
}

func (p *page) usesDictionary() bool {
	return p.encoding == format.RLEDictionary || p.encoding == format.PlainDictionary //nolint:staticcheck // many files still have it
}

// pages reads a chunk. A page is valid until the next is read.
type pages struct {
	column     *column
	left       int64 // slots
	source     *bufio.Reader
	size       int64
	headers    *thrift.Decoder
	decompress decompressor

	page          page
	packed, plain []byte
}

func (p *pages) open(from io.Reader, c *column, at chunk) (err error) {
	p.column, p.left, p.size = c, at.values, at.size
	p.source = bufio.NewReader(from)
	p.headers = thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(p.source))
	p.decompress, err = decompressorFor(at.codec)
	return err
}

func (p *pages) next() (*page, error) {
	if p.left <= 0 {
		return nil, damaged("it has fewer values than rows")
	}
	var header format.PageHeader
	if err := p.headers.Decode(&header); err != nil {
		return nil, fmt.Errorf("reading a page's header: %w", err)
	}
	packed, size := int(header.CompressedPageSize), int(header.UncompressedPageSize)
	if packed < 0 || size < 0 || int64(packed) > p.size {
		return nil, damaged("a page claims %d bytes", packed)
	}
	if size > maxPageBytes {
		return nil, fmt.Errorf("a page is larger than the limit of %d MiB", maxPageBytes>>20)
	}
	p.packed = resized(p.packed, packed)
	if _, err := io.ReadFull(p.source, p.packed); err != nil {
		return nil, fmt.Errorf("reading a page: %w", err)
	}
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(p.packed) {
		return nil, damaged("a page does not match its checksum")
	}
	var err error
	switch p.page.isDictionary = false; header.Type {
	case format.DictionaryPage:
		p.page.isDictionary, p.page.encoding = true, format.Plain
		p.page.slots, p.page.values = 0, int(header.DictionaryPageHeader.V.NumValues)
		p.page.data, err = p.unpack(p.packed, size)
	case format.DataPage:
		err = p.firstVersion(&header.DataPageHeader.V, size)
	case format.DataPageV2:
		err = p.secondVersion(&header.DataPageHeaderV2.V, size)
	default:
		return p.next()
	}
	return &p.page, err
}

func resized[E any](s []E, length int) []E { return slices.Grow(s[:0], length)[:length] }

func (p *pages) unpack(packed []byte, size int) (_ []byte, err error) {
	if p.decompress == nil || size == 0 {
		return packed[:min(size, len(packed))], nil
	}
	if p.plain, err = p.decompress(resized(p.plain, size), packed); err != nil {
		return nil, damaged("a page: %w", err)
	}
	if len(p.plain) != size {
		return nil, damaged("a page has %d bytes, and claims %d", len(p.plain), size)
	}
	return p.plain, nil
}

// firstVersion reads a page whose levels are compressed with its values, each after its length.
func (p *pages) firstVersion(header *format.DataPageHeader, size int) error {
	data, err := p.unpack(p.packed, size)
	if err != nil {
		return err
	}
	var levels [2][]byte
	for i, used := range []bool{p.column.isList(), p.column.present > 0} {
		if !used {
			continue
		}
		if code := []format.Encoding{header.RepetitionLevelEncoding, header.DefinitionLevelEncoding}[i]; code != format.RLE {
			return fmt.Errorf("its levels have the encoding %v, which is not supported", code)
		}
		if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)-4) {
			return damaged("a page is shorter than its levels")
		}
		end := 4 + int(binary.LittleEndian.Uint32(data))
		levels[i], data = data[4:end], data[end:]
	}
	p.page.encoding, p.page.data = header.Encoding, data
	return p.decodeLevels(int(header.NumValues), levels[0], levels[1])
}

// secondVersion reads a page whose levels come before its compressed values.
func (p *pages) secondVersion(header *format.DataPageHeaderV2, size int) (err error) {
	reps := int(header.RepetitionLevelsByteLength)
	levels := reps + int(header.DefinitionLevelsByteLength)
	if reps < 0 || levels < reps || levels > min(size, len(p.packed)) {
		return damaged("a page is shorter than its levels")
	}
	p.page.encoding, p.page.data = header.Encoding, p.packed[levels:]
	if compressed, stated := header.IsCompressed.Get(); compressed || !stated {
		if p.page.data, err = p.unpack(p.page.data, size-levels); err != nil {
			return err
		}
	}
	return p.decodeLevels(int(header.NumValues), p.packed[:reps], p.packed[reps:levels])
}

func (p *pages) decodeLevels(slots int, reps, defs []byte) (err error) {
	if slots < 0 || int64(slots) > p.left {
		return damaged("a page claims %d values", slots)
	}
	if slots > maxPageValues {
		return fmt.Errorf("a page has more values than the limit of %d", maxPageValues)
	}
	p.left -= int64(slots)
	p.page.slots, p.page.values = slots, slots
	p.page.reps, p.page.defs = p.page.reps[:0], p.page.defs[:0]
	if p.column.isList() {
		if p.page.reps, err = decodeLevels(p.page.reps, reps, 1, slots); err != nil {
			return err
		}
	}
	if present := p.column.present; present > 0 {
		p.page.defs, err = decodeLevels(p.page.defs, defs, present, slots)
		p.page.values = bytes.Count(p.page.defs, []byte{present})
	}
	return err
}

func decodeLevels(into, data []byte, greatest byte, count int) ([]byte, error) {
	if runsExceed(data, bits.Len8(greatest), count) {
		return nil, damaged("a page claims too many levels")
	}
	levels, err := (&rle.Encoding{BitWidth: bits.Len8(greatest)}).DecodeLevels(into, data)
	if err != nil || len(levels) < count {
		return nil, damaged("a page has %d levels for %d values", len(levels), count)
	}
	return levels[:count], nil
}
