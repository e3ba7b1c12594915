// Package parquet moves records to and from the columns of Parquet files.
//
// The format's structures, encodings and codecs come from parquet-go's
// subpackages. Its root package is not imported, because its initializers would
// add 6 MB to every program that reads a file of any kind.
package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/zeebo/xxh3"

	"github.com/dfgen/dfgen/connectors/internal/storage"
)

const (
	magic, encryptedMagic = "PAR1", "PARE"
	// trailerBytes are the footer's length and the magic.
	trailerBytes = 8
	// sampleBytes of a file's start go into its fingerprint.
	sampleBytes = 64 << 10
)

// footer is a file's description of itself.
type footer struct {
	format.FileMetaData
	fingerprint uint64
}

func readFooter(file storage.File) (*footer, error) {
	size := file.Size
	if size < int64(len(magic)+trailerBytes) {
		return nil, fmt.Errorf("it is not a Parquet file, since it has only %d bytes", size)
	}
	start, trailer := make([]byte, min(size, sampleBytes)), make([]byte, trailerBytes)
	if err := cmp.Or(readAt(file, start, 0), readAt(file, trailer, size-trailerBytes)); err != nil {
		return nil, err
	}
	length := int64(binary.LittleEndian.Uint32(trailer))
	switch first, last := string(start[:len(magic)]), string(trailer[4:]); {
	case last == encryptedMagic:
		return nil, errors.New("it is encrypted, which is not supported")
	case first != magic:
		return nil, fmt.Errorf("it is not a Parquet file, since it starts with %q", first)
	case last != magic || length > size-int64(len(magic)+trailerBytes):
		return nil, errors.New("it has no Parquet footer, so it was cut short or is still being written")
	}
	data := make([]byte, length)
	if err := readAt(file, data, size-trailerBytes-length); err != nil {
		return nil, err
	}
	f := &footer{fingerprint: xxh3.HashSeed(data, xxh3.Hash(start))}
	if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReaderFromBytes(data)).Decode(&f.FileMetaData); err != nil {
		return nil, damaged("its footer: %w", err)
	}
	return f, nil
}

func readAt(file storage.File, into []byte, offset int64) error {
	stream := file.Open(offset, offset+int64(len(into)))
	_, err := io.ReadFull(stream, into)
	return errors.Join(err, stream.Close())
}

func damaged(how string, args ...any) error {
	return fmt.Errorf("the file is damaged: "+how, args...)
}
