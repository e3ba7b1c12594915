//go:build !linux

package publish

import (
	"errors"
	"io/fs"
	"os"
)

func createNameless(string, fs.FileMode) *os.File { return nil }

func giveName(*os.File, string) error { return errors.ErrUnsupported }
