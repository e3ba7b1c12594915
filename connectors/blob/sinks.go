package blob

import (
	"slices"

	"github.com/dfgen/dfgen/connectors/blob/internal/files"
	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/connectors/internal/storage"
)

// WriteLines is [file.WriteLines] for the object that has a key, or numbered parts of it.
//
// Each object appears whole or not at all and, with checkpoints, each record is in one
// part. An object is uploaded once it is whole, and waits in a temporary file if it is large.
func WriteLines(bucket *Bucket, key string, options ...file.WriteOption) *file.Sink[string] {
	return file.WriteLines(key, to(bucket, options)...)
}

// WriteCSV is [file.WriteCSV] for an object. See [WriteLines].
func WriteCSV[T any](bucket *Bucket, key string, options ...file.WriteOption) *file.Sink[T] {
	return file.WriteCSV[T](key, to(bucket, options)...)
}

// WriteJSONL is [file.WriteJSONL] for an object. See [WriteLines].
func WriteJSONL[T any](bucket *Bucket, key string, options ...file.WriteOption) *file.Sink[T] {
	return file.WriteJSONL[T](key, to(bucket, options)...)
}

// WriteParquet is [file.WriteParquet] for an object. See [WriteLines].
func WriteParquet[T any](bucket *Bucket, key string, options ...file.WriteOption) *file.Sink[T] {
	return file.WriteParquet[T](key, to(bucket, options)...)
}

func to(bucket *Bucket, options []file.WriteOption) []file.WriteOption {
	return append(slices.Clip(options), storage.In[file.WriteOption](files.In(bucket)))
}
