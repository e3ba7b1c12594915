package blob

import (
	"slices"

	"github.com/dfgen/dfgen/connectors/blob/internal/files"
	"github.com/dfgen/dfgen/connectors/file"
	"github.com/dfgen/dfgen/connectors/internal/storage"
)

// Lines is [file.Lines] for the objects whose keys match glob, a pattern of [path.Match].
// It takes the same options, but for [file.Follow].
//
// Large objects are read in ranges, in parallel. It is an error if nothing matches, or
// if an object is changed or deleted while it is read, or before a run resumes in it.
func Lines(bucket *Bucket, glob string, options ...file.ReadOption) file.LineInput {
	return file.Lines(glob, from(bucket, options)...)
}

// Paragraphs is [file.Paragraphs] for objects, which are found and read as for [Lines].
func Paragraphs(bucket *Bucket, glob string, options ...file.ReadOption) file.RecordInput[string] {
	return file.Paragraphs(glob, from(bucket, options)...)
}

// CSV is [file.CSV] for objects, which are found and read as for [Lines].
func CSV[T any](bucket *Bucket, glob string, options ...file.ReadOption) file.RecordInput[T] {
	return file.CSV[T](glob, from(bucket, options)...)
}

// JSONL is [file.JSONL] for objects, which are found and read as for [Lines].
func JSONL[T any](bucket *Bucket, glob string, options ...file.ReadOption) file.RecordInput[T] {
	return file.JSONL[T](glob, from(bucket, options)...)
}

// Parquet is [file.Parquet] for objects, which are found as for [Lines]. It downloads
// only the columns that T has fields for.
func Parquet[T any](bucket *Bucket, glob string) file.ParquetInput[T] {
	return file.Parquet[T](glob, from(bucket, nil)...)
}

func from(bucket *Bucket, options []file.ReadOption) []file.ReadOption {
	return append(slices.Clip(options), storage.In[file.ReadOption](files.In(bucket)))
}
