package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dfgen/dfgen/runtime/checkpoint"
)

// catalog is what a store holds, read as far as it has been needed.
type catalog struct {
	store     checkpoint.Store
	spans     map[uint64][]span // by id, the longest first
	marks     []uint64
	committed uint64 // the greatest mark
	chains    map[uint64]outcome
}

type outcome struct {
	files []*file
	err   error
}

func readCatalog(ctx context.Context, store checkpoint.Store) (*catalog, error) {
	names, err := store.List(ctx)
	if err != nil {
		return nil, err
	}
	c := &catalog{store: store, spans: map[uint64][]span{}, chains: map[uint64]outcome{0: {}}}
	for _, name := range names {
		if s, mark := parseName(name); s.id > 0 && mark {
			c.marks, c.committed = append(c.marks, s.id), max(c.committed, s.id)
		} else if s.id > 0 {
			c.spans[s.id] = append(c.spans[s.id], s)
		}
	}
	for _, spans := range c.spans {
		slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	}
	return c, nil
}

// ids gives the checkpoints that have a file, oldest first.
func (c *catalog) ids() []uint64 { return slices.Sorted(maps.Keys(c.spans)) }

// chain gives files that lead from nothing to a checkpoint. An error without
// ErrDamaged says nothing about whether the checkpoint is whole.
func (c *catalog) chain(ctx context.Context, id uint64) ([]*file, error) {
	o, ok := c.chains[id]
	if !ok {
		o.err = fmt.Errorf("the store is %w: checkpoint %d is missing", ErrDamaged, id)
		for _, s := range c.spans[id] {
			if o.files, o.err = c.chainThrough(ctx, s); !errors.Is(o.err, ErrDamaged) {
				break
			}
		}
		c.chains[id] = o
	}
	return o.files, o.err
}

func (c *catalog) chainThrough(ctx context.Context, s span) ([]*file, error) {
	f, err := readFile(ctx, c.store, s)
	if err != nil {
		return nil, err
	}
	before, err := c.chain(ctx, s.from)
	if err != nil {
		return nil, err
	}
	if n := len(before); n > 0 && (before[n-1].run != f.run || len(before[n-1].Parts) > len(f.Parts)) {
		return nil, damaged(s, "it does not follow "+before[n-1].name()+", which another run wrote")
	}
	return append(slices.Clip(before), f), nil
}

func readFile(ctx context.Context, store checkpoint.Store, s span) (*file, error) {
	data, err := store.Read(ctx, s.name())
	if err != nil {
		return nil, fmt.Errorf("reading checkpoint %d: %w", s.id, err)
	}
	return parseFile(s, data)
}

const wayOut = "restore the files from a backup, or start afresh with an empty checkpoint directory"

// newest gives the chain of the checkpoint to restore, or none for a new store.
func (c *catalog) newest(ctx context.Context) ([]*file, error) {
	var damage error
	for _, id := range slices.Backward(c.ids()) {
		if id < c.committed {
			break
		}
		files, err := c.chain(ctx, id)
		if !errors.Is(err, ErrDamaged) {
			return files, err
		}
		damage = cmp.Or(damage, err)
	}
	if c.committed > 0 {
		_, damage = c.chain(ctx, c.committed)
		return nil, fmt.Errorf("%w; output up to checkpoint %d is committed, and an earlier checkpoint would repeat it; %s", damage, c.committed, wayOut)
	}
	if damage != nil {
		return nil, fmt.Errorf("%w, and no checkpoint is whole; %s", damage, wayOut)
	}
	return nil, nil
}
