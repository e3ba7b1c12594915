package ops

import "slices"

// longestShortlist is the greatest n for which sorting twice saves more than it costs.
const longestShortlist = 128

// Shortlist spares a top that has no key the records that cannot win. It holds
// none back: it only remembers the best values that it has passed, for a few epochs.
type Shortlist[F any] struct {
	compare func(a, b F) int
	n       int
	recent  [8]contest[F]
}

type contest[F any] struct {
	epoch uint64
	best  []F
	floor *F // the nth best, once n are known
}

// NewShortlist is for the n greatest.
func NewShortlist[F any](n uint64, compare func(a, b F) int) *Shortlist[F] {
	return &Shortlist[F]{compare: compare, n: int(min(n, longestShortlist+1))}
}

// Forget starts a batch in a stable block, where a rollback may undo the earlier ones.
func (s *Shortlist[F]) Forget() {
	for i := range s.recent {
		s.recent[i].best, s.recent[i].floor = s.recent[i].best[:0], nil
	}
}

func (s *Shortlist[F]) contest(epoch uint64) *contest[F] {
	return &s.recent[epoch*0x9E3779B97F4A7C15>>61]
}

// Floor gives the value below which a record of an epoch cannot win, or nil.
func (s *Shortlist[F]) Floor(epoch uint64) *F {
	if c := s.contest(epoch); c.epoch == epoch {
		return c.floor
	}
	return nil
}

// Add notes the value of a record that was passed.
func (s *Shortlist[F]) Add(epoch uint64, value F) {
	if s.n == 0 || s.n > longestShortlist {
		return
	}
	c := s.contest(epoch)
	if c.epoch != epoch {
		*c = contest[F]{epoch: epoch, best: c.best[:0]}
	}
	if c.best = append(c.best, value); len(c.best) == 2*s.n {
		slices.SortFunc(c.best, func(a, b F) int { return s.compare(b, a) })
		c.best, c.floor = c.best[:s.n], &c.best[s.n-1]
	}
}
