package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gocloud.dev/blob"

	"github.com/dfgen/dfgen/runtime/checkpoint"
)

// claim is one holder's use of a store.
type claim struct {
	folder folder
	holder holder
	head   atomic.Pointer[index] // the last that this holder is known to have made

	changing sync.Mutex
	loose    []string // objects to delete once it is certain that the newest index lacks them
}

var errTakenOver = fmt.Errorf("%w, so this one can save nothing more; if both should go on, give each a folder of its own", checkpoint.ErrTakenOver)

func takeOver(ctx context.Context, f folder) (*claim, error) {
	if err := f.CheckConditions(ctx, f.prefix+checkName); err != nil {
		return nil, err
	}
	for made := (index{}); ; {
		last, err := f.newest(ctx)
		if err != nil {
			return nil, err
		} else if last.Number < made.Number {
			return nil, fmt.Errorf("the server has %s but does not list it, so two runs could overwrite each other; use one that lists what was just written", f.indexKey(made.Number))
		}
		mine := last.next()
		mine.Holder = holder{mine.Number, rand.Text()}
		if made, err = f.propose(ctx, mine); err != nil {
			return nil, err
		} else if made.Holder != mine.Holder {
			continue
		}
		older, newest, err := f.indexes(ctx)
		if err != nil {
			return nil, err
		} else if newest != mine.Number {
			continue
		}
		c := &claim{folder: f, holder: mine.Holder}
		c.head.Store(&mine)
		return c, c.sweep(ctx, older)
	}
}

// sweep deletes old indexes, and the objects that earlier holders can no longer
// put in one. It leaves those of later holders, which there may be by now.
func (c *claim) sweep(ctx context.Context, garbage []string) error {
	kept := c.head.Load().objects()
	err := c.folder.Walk(ctx, c.folder.prefix+filePrefix, "/", func(o *blob.ListObject) {
		name := strings.TrimPrefix(o.Key, c.folder.prefix)
		if since := numberIn(name, filePrefix); since > 0 && since < c.holder.Since && !kept[name] {
			garbage = append(garbage, o.Key)
		}
	})
	if err != nil {
		return err
	}
	return c.folder.Delete(ctx, garbage...)
}

// set gives a name to a file, or to none if f is zero.
func (c *claim) set(ctx context.Context, name string, f file) error {
	c.changing.Lock()
	defer c.changing.Unlock()
	c.loosen(f)
	for {
		next := c.head.Load().next()
		c.loosen(next.Files[name])
		if next.Files[name] = f; f == (file{}) {
			delete(next.Files, name)
		}
		made, err := c.folder.propose(ctx, next)
		if err != nil {
			return err
		}
		older, newest, err := c.folder.indexes(ctx)
		if err != nil {
			return err
		}
		if made.Holder != c.holder || newest != made.Number {
			return c.giveWay(ctx, older)
		}
		c.head.Store(&made)
		// Otherwise the index is from an earlier call, which failed and yet took effect.
		if made.Files[name] == f {
			return c.tidy(ctx, made, older)
		}
	}
}

func (c *claim) loosen(f file) {
	if f.Object != "" {
		c.loose = append(c.loose, f.Object)
	}
}

// tidy deletes old indexes, and the loose objects that an index lacks. No proposal
// of this holder's can follow that index, unless it is made from it.
func (c *claim) tidy(ctx context.Context, truth index, garbage []string) error {
	kept := truth.objects()
	for _, name := range c.loose {
		if !kept[name] {
			garbage, kept[name] = append(garbage, c.folder.prefix+name), true
		}
	}
	if err := c.folder.Delete(ctx, garbage...); err != nil {
		return err
	}
	c.loose = nil
	return nil
}

// giveWay clears up after a change that came too late. The next Lock does what it cannot.
func (c *claim) giveWay(ctx context.Context, older []string) error {
	// The change may have been just in time to be inherited, so its object may be in use.
	if truth, err := c.folder.newest(ctx); err == nil {
		_ = c.tidy(ctx, truth, older)
	}
	return errTakenOver
}

// check fails if there is a later holder.
func (c *claim) check(ctx context.Context) error {
	truth, err := c.folder.newest(ctx)
	if err == nil && truth.Holder != c.holder {
		return errTakenOver
	}
	return err
}

// releaseTime bounds the tidying at the end of a run, when the server may be down.
const releaseTime = 5 * time.Second

// release settles a change that was given up half way. The next Lock does so otherwise.
func (c *claim) release(ctx context.Context) {
	c.changing.Lock()
	unsettled := len(c.loose) > 0
	c.changing.Unlock()
	if unsettled {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTime)
		defer cancel()
		_ = c.set(ctx, "", file{})
	}
}
