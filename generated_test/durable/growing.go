package durable

import (
	"context"
	"strconv"
	"sync"

	"github.com/dfgen/dfgen/runtime/flow"
)

// shards stands for a broker's topic, which other goroutines add records and shards to.
type shards struct {
	mutex  sync.Mutex
	logs   [][]int
	mute   bool // it does not confirm that a shard has nothing more
	ended  bool
	news   int // changes, and answers to a body that has read everything
	wakes  []func()
	opened int // bodies, less those that were closed
}

// Splits gives a body for each shard so far.
func (s *shards) Splits(context.Context) ([]*shard, error) { return s.from(0), nil }

func (s *shards) from(first int) (bodies []*shard) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for i := first; i < len(s.logs); i++ {
		bodies = append(bodies, &shard{of: s, index: i, known: len(s.logs)})
	}
	s.opened += len(bodies)
	return bodies
}

type shard struct {
	next  int
	of    *shards `df:"-"`
	index int     `df:"-"`
	known int     `df:"-"`
	heard int     `df:"-"`
}

// Next gives no record of the first shard while there are shards that have not been started.
func (b *shard) Next(c *flow.Control) int {
	s := b.of
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch log := s.logs[b.index]; {
	case b.index == 0 && b.known < len(s.logs):
		c.Idle(0)
	case b.next < len(log):
		b.next++
		return log[b.next-1]
	case s.ended:
		c.Stop()
	case b.heard < s.news && !s.mute:
		b.heard = s.news
		c.CaughtUp()
	default:
		s.wakes = append(s.wakes, c.Wait())
	}
	return 0
}

// NewSplits gives the shards that the first has found.
func (b *shard) NewSplits() (found []*shard) {
	if b.index == 0 {
		found = b.of.from(b.known)
		b.known += len(found)
	}
	return found
}

// Name is the shard's number.
func (b *shard) Name() string { return strconv.Itoa(b.index) }

// Close is counted.
func (b *shard) Close() {
	b.of.mutex.Lock()
	defer b.of.mutex.Unlock()
	b.of.opened--
}
