package publish

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// createNameless makes a file that goes with the process, even if that is killed.
// It gives nil if the file system cannot.
func createNameless(dir string, mode fs.FileMode) *os.File {
	file, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, mode)
	if err != nil {
		return nil
	}
	if _, err := os.Stat(descriptorPath(file)); err != nil {
		_ = file.Close() // nothing was written
		return nil
	}
	return file
}

func giveName(file *os.File, name string) error {
	return os.NewSyscallError("linkat", unix.Linkat(unix.AT_FDCWD, descriptorPath(file), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW))
}

func descriptorPath(file *os.File) string { return fmt.Sprint("/proc/self/fd/", file.Fd()) }
