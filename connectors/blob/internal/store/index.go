package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"strconv"
	"strings"

	"gocloud.dev/blob"

	"github.com/dfgen/dfgen/connectors/blob/internal/remote"
)

// index is one state of the store. Each is made from the one before and numbered
// one higher, and the one with the greatest number is the truth.
type index struct {
	Number uint64          `json:"number"`
	Holder holder          `json:"holder"`
	Files  map[string]file `json:"files"`
}

// holder identifies one Lock.
type holder struct {
	Since uint64 `json:"since"` // the number of its first index
	ID    string `json:"id"`
}

// file says where a file's content is.
type file struct {
	Object string `json:"object"` // starts with its holder's Since, and is never used again
	Size   int64  `json:"size"`
}

func (x index) next() index {
	files := map[string]file{}
	maps.Copy(files, x.Files)
	return index{x.Number + 1, x.Holder, files}
}

func (x index) objects() map[string]bool {
	objects := map[string]bool{}
	for _, f := range x.Files {
		objects[f.Object] = true
	}
	return objects
}

// folder is the part of a bucket that a store has.
type folder struct {
	remote.Bucket
	prefix string
}

const (
	indexPrefix = "index-"
	filePrefix  = "file-"
	checkName   = "check"
	digits      = 16
)

func numbered(prefix string, n uint64) string { return fmt.Sprintf("%s%0*d", prefix, digits, n) }

// numberIn gives 0 for a name that does not start as numbered would have it.
func numberIn(name, prefix string) uint64 {
	text, _, _ := strings.Cut(strings.TrimPrefix(name, prefix), "-")
	if n, err := strconv.ParseUint(text, 10, 63); err == nil && len(text) == digits {
		return n
	}
	return 0
}

func (f folder) indexKey(n uint64) string { return f.prefix + numbered(indexPrefix, n) }

// indexes lists the keys of all indexes but the newest, and gives that one's number.
// An index is deleted only when a later one exists, and a listing goes upwards, so
// it cannot miss them all, however the store changes between its pages.
func (f folder) indexes(ctx context.Context) (older []string, newest uint64, err error) {
	err = f.Walk(ctx, f.prefix+indexPrefix, "/", func(o *blob.ListObject) {
		if n := numberIn(o.Key, f.prefix+indexPrefix); n > newest && o.Key == f.indexKey(n) {
			if newest > 0 {
				older = append(older, f.indexKey(newest))
			}
			newest = n
		}
	})
	return older, newest, err
}

// newest gives an index that was the truth at some moment of the call.
func (f folder) newest(ctx context.Context) (index, error) {
	var data []byte
	var missing error
	for read := uint64(0); ; {
		// What was read counts only if it is still the newest: a paused holder may
		// have put an index of its own in the place of one that was deleted.
		_, n, err := f.indexes(ctx)
		switch {
		case err != nil || n == 0:
			return index{}, err
		case n == read && missing != nil:
			return index{}, missing
		case n == read:
			return f.parse(n, data)
		}
		if data, missing = f.Get(ctx, f.indexKey(n), 0); missing != nil && !errors.Is(missing, fs.ErrNotExist) {
			return index{}, missing
		}
		read = n
	}
}

// propose tries to create an index, and gives the one that has its number.
func (f folder) propose(ctx context.Context, x index) (index, error) {
	data, err := json.Marshal(x)
	if err == nil {
		data, err = f.Create(ctx, f.indexKey(x.Number), data)
	}
	if err != nil {
		return index{}, err
	}
	return f.parse(x.Number, data)
}

func (f folder) parse(n uint64, data []byte) (x index, err error) {
	if err := json.Unmarshal(data, &x); err != nil || x.Number != n || x.Holder.ID == "" || x.Files == nil {
		return index{}, fmt.Errorf("%s is damaged; restore the folder from a backup, or start afresh with an empty one", f.indexKey(n))
	}
	return x, nil
}
