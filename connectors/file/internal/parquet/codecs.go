package parquet

import (
	"bytes"
	"fmt"
	"io"

	brotli "github.com/molecule-man/go-brrr"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/compress/gzip"
	"github.com/parquet-go/parquet-go/compress/lz4"
	"github.com/parquet-go/parquet-go/compress/snappy"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// Codec compresses pages.
type Codec = compress.Codec

// Snappy gives the codec that most files have.
func Snappy() Codec { return new(snappy.Codec) }

// Gzip gives the gzip codec.
func Gzip() Codec { return &gzip.Codec{Level: gzip.DefaultCompression} }

// zstdCodec is shared, since it pools large buffers.
var zstdCodec zstd.Codec

// Zstd gives the Zstandard codec.
func Zstd() Codec { return &zstdCodec }

// decompressor fills dst, which has the length of the result.
type decompressor func(dst, src []byte) ([]byte, error)

// decompressorFor gives nil for pages that are not compressed.
func decompressorFor(codec format.CompressionCodec) (decompressor, error) {
	switch codec {
	case format.Uncompressed:
		return nil, nil
	case format.Snappy:
		return Snappy().Decode, nil
	case format.Gzip:
		return Gzip().Decode, nil
	case format.Zstd:
		return Zstd().Decode, nil
	case format.Lz4Raw:
		return new(lz4.Codec).Decode, nil
	case format.Brotli: // parquet-go's would link net/http
		return func(dst, src []byte) ([]byte, error) {
			_, err := io.ReadFull(brotli.NewReader(bytes.NewReader(src)), dst)
			return dst, err
		}, nil
	}
	return nil, fmt.Errorf("it is compressed with %v, which is not supported; write the file with Snappy or Zstandard", codec)
}

func encodingFor(code format.Encoding) (encoding.Encoding, error) {
	switch code {
	case format.Plain:
		return new(plain.Encoding), nil
	case format.RLE:
		return new(rle.Encoding), nil
	case format.DeltaBinaryPacked:
		return new(delta.BinaryPackedEncoding), nil
	case format.DeltaLengthByteArray:
		return new(delta.LengthByteArrayEncoding), nil
	case format.DeltaByteArray:
		return new(delta.ByteArrayEncoding), nil
	case format.ByteStreamSplit:
		return new(bytestreamsplit.Encoding), nil
	}
	return nil, fmt.Errorf("it has the encoding %v, which is not supported", code)
}
