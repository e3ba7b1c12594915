// Package blob reads and writes files, and keeps checkpoints, in a bucket: S3 and its
// kin, or any other that gocloud.dev/blob has a driver for.
//
// The program opens the bucket, and so picks the driver, the credentials and the
// TLS settings. It closes the bucket after the run. A request that fails for a
// passing reason is made again until the run ends, and the wait is
// logged with log/slog.
package blob

import (
	"gocloud.dev/blob"

	"github.com/dfgen/dfgen/connectors/blob/internal/store"
	"github.com/dfgen/dfgen/runtime/checkpoint"
)

// Bucket is gocloud's bucket, under a name that spares a .df file a second package called blob.
type Bucket = blob.Bucket

// Checkpoints gives the store in a folder of a bucket, for flow.CheckpointsIn.
//
// A run that starts takes the store over at once. An earlier one that is still
// alive can change nothing from then on, and fails with [checkpoint.ErrTakenOver].
// That rests on conditional writes, so a server that ignores them is refused.
//
// The value serves one run at a time.
func Checkpoints(bucket *Bucket, folder string) checkpoint.Store { return store.New(bucket, folder) }
