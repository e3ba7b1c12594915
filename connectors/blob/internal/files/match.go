package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"gocloud.dev/blob"
	"golang.org/x/sync/errgroup"

	"github.com/dfgen/dfgen/connectors/internal/storage"
)

// Match gives the objects whose keys match a pattern, or the one that has it as its key.
func (b Bucket) Match(ctx context.Context, glob string) ([]storage.File, error) {
	found, err := b.find(ctx, glob)
	if err != nil {
		return nil, err
	}
	shared, backlog := newDownloads(ctx, b.remote), new(storage.Backlog)
	files := make([]storage.File, len(found))
	asking, going := errgroup.WithContext(ctx)
	asking.SetLimit(storage.Together)
	for i, listed := range found {
		asking.Go(func() error {
			o, err := shared.object(going, listed)
			if err == nil {
				files[i] = storage.File{Path: o.key, Size: o.size, Version: o.version, Backlog: backlog, Open: o.open}
			}
			return err
		})
	}
	return files, asking.Wait()
}

func (b Bucket) find(ctx context.Context, glob string) (found []*blob.ListObject, err error) {
	if strings.Contains(glob, "://") {
		return nil, errors.New(`give a pattern of keys within the bucket, such as "logs/*.gz", and not a URL`)
	}
	wild := strings.IndexAny(glob, `*?[\`)
	if wild < 0 && glob != "" && !strings.HasSuffix(glob, "/") {
		// This needs no permission to list.
		if a, err := b.remote.Head(ctx, glob); err == nil {
			return []*blob.ListObject{{Key: glob, Size: a.Size, ModTime: a.ModTime, MD5: a.MD5}}, nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", glob, err)
		}
	}
	prefix, delimiter := glob, "/"
	if wild >= 0 {
		// One listing of all the folders takes fewer requests than one of each.
		if prefix = glob[:wild]; strings.Contains(glob[wild:], "/") {
			delimiter = ""
		}
	}
	var exact *blob.ListObject
	_, malformed := path.Match(glob, "")
	folder := strings.TrimSuffix(glob, "/") + "/"
	isFolder := false
	err = b.remote.Walk(ctx, prefix, delimiter, func(o *blob.ListObject) {
		isFolder = isFolder || strings.HasPrefix(o.Key, folder)
		switch matches, _ := path.Match(glob, o.Key); {
		case o.IsDir || strings.HasSuffix(o.Key, "/"): // consoles make such an object for an empty folder
		case o.Key == glob:
			exact = o
		case matches && !storage.Hides(glob, o.Key):
			found = append(found, o)
		}
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("listing %q: %w", glob, err)
	case exact != nil:
		return []*blob.ListObject{exact}, nil
	case len(found) > 0:
		slices.SortFunc(found, func(a, b *blob.ListObject) int { return strings.Compare(a.Key, b.Key) }) // not every server does
		return found, nil
	case malformed != nil:
		return nil, fmt.Errorf("no object matches %q: %w", glob, malformed)
	case isFolder:
		return nil, fmt.Errorf("%s is a folder; name its objects with a pattern that ends in /*", glob)
	}
	return nil, fmt.Errorf("no object in the bucket has a key that matches %q: %w", glob, fs.ErrNotExist)
}
