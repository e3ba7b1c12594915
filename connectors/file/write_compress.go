package file

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// compressor is used for one file after another. Close leaves the file open.
type compressor interface {
	io.WriteCloser
	Reset(io.Writer)
}

const gzipExt, zstdExt = ".gz", ".zst"

// compressionExt gives the extension of the compression that a path asks for, if any.
func compressionExt(path string) string {
	switch strings.ToLower(filepath.Ext(path)) {
	case gzipExt:
		return gzipExt
	case zstdExt, ".zstd":
		return zstdExt
	}
	return ""
}

// extension gives the end of a path that says what is in the file, such as ".csv.gz".
func extension(path string) string {
	ext := filepath.Ext(path)
	if compressionExt(path) != "" {
		return filepath.Ext(strings.TrimSuffix(path, ext)) + ext
	}
	return ext
}

func compressorFor(path string) (compressor, error) {
	switch compressionExt(path) {
	case gzipExt:
		return gzip.NewWriter(nil), nil
	case zstdExt:
		// With no goroutines of its own, it needs no ending when a run fails.
		return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	}
	return &uncompressed{}, nil
}

type uncompressed struct{ io.Writer }

func (u *uncompressed) Reset(to io.Writer) { u.Writer = to }
func (u *uncompressed) Close() error       { return nil }
