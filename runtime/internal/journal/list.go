package journal

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/dfgen/dfgen/runtime/checkpoint"
)

// Info describes one checkpoint. A damaged one has no Time, Dataflow or Bytes.
type Info struct {
	ID        uint64
	Damage    error // why it cannot be restored, or nil if it verifies
	Committed bool  // MarkCommitted has covered it
	Time      time.Time
	Dataflow  string
	Bytes     map[string]int64 // of live keys and values, by operator
}

// listAttempts bounds how often List starts again because a run merged files under it.
const listAttempts = 10

// List describes a store's checkpoints, oldest first. It takes no lock, so it
// works beside a run.
func List(ctx context.Context, store checkpoint.Store) (infos []Info, err error) {
	for range listAttempts {
		var c *catalog
		if c, err = readCatalog(ctx, store); err != nil {
			break
		}
		if infos, err = c.describe(ctx); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return infos, naming(store, err)
}

func (c *catalog) describe(ctx context.Context) ([]Info, error) {
	var infos []Info
	var applied []*file
	s, ids := newState(false), c.ids()
	if len(ids) == 0 && c.committed > 0 || len(ids) > 0 && c.committed > ids[len(ids)-1] {
		ids = append(ids, c.committed)
	}
	for _, id := range ids {
		files, err := c.chain(ctx, id)
		if err != nil && !errors.Is(err, ErrDamaged) {
			return nil, err
		}
		info := Info{ID: id, Damage: err, Committed: id <= c.committed}
		if err == nil {
			if len(files) < len(applied) || !slices.Equal(files[:len(applied)], applied) {
				s, applied = newState(false), nil
			}
			for _, f := range files[len(applied):] {
				s.apply(f)
			}
			applied = files
			last := files[len(files)-1]
			info.Time, info.Dataflow, info.Bytes = last.time, last.Dataflow, s.bytesByOperator(last.Parts)
		}
		infos = append(infos, info)
	}
	return infos, nil
}

func (s *state) bytesByOperator(parts []Part) map[string]int64 {
	sizes := map[string]int64{}
	for _, p := range parts {
		sizes[p.Operator] = 0
	}
	for name, t := range s.tables {
		sizes[parts[name.Part].Operator] += t.bytes
	}
	return sizes
}
