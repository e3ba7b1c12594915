//go:build !unix

package text

import "io/fs"

func inodeOf(fs.FileInfo) uint64 { return 0 }
