package ops

// splitQueue is a list of splits that take turns.
type splitQueue[T any] struct{ first, last *split[T] }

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

// insert keeps the slowest first. A split that has just had nothing goes last, and
// pipes take turns whatever their times, so that none starves another.
func (q *splitQueue[T]) insert(s *split[T]) {
	if s.silent || s.piped {
		q.push(s)
		return
	}
	place := &q.first
	for *place != nil && !s.at.Before((*place).at) && (s.at != (*place).at || !s.finite) {
		place = &(*place).next
	}
	if s.next, *place = *place, s; s.next == nil {
		q.last = s
	}
}

func (q *splitQueue[T]) pop() *split[T] {
	s := q.first
	if s != nil {
		q.first, s.next = s.next, nil
	}
	return s
}
