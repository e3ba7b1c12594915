package main

import (
	"context"
	"fmt"
	"io"
	"io/fs"
)

// largestFile is a limit because a section holds its output until it closes.
const largestFile = 16 << 20

// Read reads a request's file. It stops if its section is rolled back.
func Read(ctx context.Context, files fs.FS, r Request) (Page, error) {
	f, err := files.Open(r.Name)
	if err != nil {
		return Page{}, err
	}
	// Closing interrupts a read, and can lose nothing.
	hangUp := func() { _ = f.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	if info, err := f.Stat(); err == nil && info.IsDir() {
		return Page{}, fs.ErrNotExist
	}
	body, err := io.ReadAll(io.LimitReader(f, largestFile+1))
	if len(body) > largestFile {
		err = fmt.Errorf("%s has more than %d bytes", r.Name, largestFile)
	}
	return Page{r, body}, err
}
