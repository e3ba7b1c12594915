package ops

// splitQueue holds the splits that may be read. Those with event time go slowest
// first. The others take turns, with each other and with the slowest.
type splitQueue[T any] struct {
	first, last *split[T]
	byTime      heap[*split[T]]
	latest      *split[T] // to be taken from that
	turns       uint64
	listsTurn   bool
}

func (q *splitQueue[T]) empty() bool { return q.first == nil && len(q.byTime) == 0 }

func (q *splitQueue[T]) push(s *split[T]) {
	if q.first == nil {
		q.first = s
	} else {
		q.last.next = s
	}
	q.last = s
}

func (q *splitQueue[T]) pushFront(s *split[T]) {
	if s.next, q.first = q.first, s; s.next == nil {
		q.last = s
	}
}

// insert is push for a split with event time. Pipes, and splits that have just had
// nothing, take turns whatever their times, so that none starves another.
func (q *splitQueue[T]) insert(s *split[T]) {
	const middle = 1 << 63
	switch q.turns++; {
	case s.silent || s.piped:
		q.push(s)
	case s.finite && s == q.latest: // it goes on before others that are level, which keeps few files open
		q.byTime.push(s.at.Epoch(), middle-q.turns, s)
	default:
		q.byTime.push(s.at.Epoch(), middle+q.turns, s)
	}
}

// pop gives the next split, or nil. If the slowest is too far ahead, so are all behind it in the heap.
func (q *splitQueue[T]) pop(tooFarAhead func(*split[T]) bool) *split[T] {
	q.listsTurn = !q.listsTurn
	if len(q.byTime) > 0 && (q.first == nil || !q.listsTurn) && !tooFarAhead(q.byTime[0].item) {
		q.latest = q.byTime.pop()
		return q.latest
	}
	s := q.first
	if s != nil {
		q.first, s.next = s.next, nil
	}
	return s
}
