package text

import "github.com/dfgen/dfgen/connectors/internal/storage"

// remote reads a split's part of a file in a bucket. It gives a wait in place of a block that is slow to come.
type remote struct {
	errand storage.Errand
	source *stored
	first  func() // see [Reader.First]

	next   block
	err    error
	offset int64 // the source's, after the last block that was given
}

func (r *remote) read() (block, error) {
	if !r.errand.Do(r.source.file.Backlog, r.step) {
		return block{wait: storage.Recheck}, nil
	}
	r.offset = r.source.offset
	return r.next, r.err
}

func (r *remote) step() {
	if r.first != nil {
		r.first()
		r.first = nil
	}
	r.next, r.err = r.source.read()
}

func (r *remote) close() error {
	if !r.errand.Pending() {
		return r.source.close()
	}
	r.errand.Then(func() { _ = r.source.close() }) // it was only read
	return nil
}

// First gives work that may download, for a split of a file in a bucket to do before its first block.
func (r *Reader) First(work func()) { r.first = work }

// Remote reports whether a wait from Fill is for a download, and not for more to be written.
func (r *Reader) Remote() bool { return r.file.Remote() }

// open gives the source for a file that is not live.
func (r *Reader) open() (*stored, blockSource) {
	source := openStored(r.file, r.saved, r.end)
	if r.split && r.Remote() {
		return source, &remote{source: source, first: r.first}
	}
	return source, source
}
