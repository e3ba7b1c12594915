package ops

// prefetcher is a finite body that is slow to start, and can start in the background.
type prefetcher interface{ Prefetch(all bool) }

// prefetched is how many splits after the one that a worker begins have been told to start.
const prefetched = 8

// upcoming is a worker's splits that have yet to be told, in the order of their first reads.
type upcoming[T any] struct {
	splits  []*split[T]
	started bool
}

func (u *upcoming[T]) add(s *split[T]) {
	if s.prefetcher != nil {
		u.splits = append(u.splits, s)
	}
}

// begin is called before a split's first read. With event time, that is of one record, and the rest may be far off.
func (u *upcoming[T]) begin(s *split[T], timed bool) {
	count := 1
	if !u.started {
		count, u.started = 1+prefetched, true
	}
	count = min(count, len(u.splits))
	for _, next := range u.splits[:count] {
		if next.prefetcher != nil {
			next.prefetcher.Prefetch(!timed)
		}
	}
	u.splits, s.prefetcher = u.splits[count:], nil
}
