package ops

import (
	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/flow"
	"github.com/dfgen/dfgen/runtime/keyed"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// A fold is scattered while many instants are open with under sparseKeys each.
// It goes back once judgedGroups have come out with over denseKeys to an instant.
const (
	sparseKeys   = 4
	denseKeys    = 32
	judgedGroups = 1 << 12
)

// Scattered extends a fold whose times are instants. A table for each is dear if
// each has only a key or two, so all then share one.
// It cannot be saved or rolled back.
type Scattered[K comparable, V, A any] struct {
	// Out replaces the fold's.
	Out TimedOutlet[flow.Keyed[K, A]]

	fold   *Fold[K, V, A]
	add    func(total *A, first bool, value V)
	groups datedGroups[K, A]
	on     bool
	held   *engine.Agenda[struct{}] // has the first group's time

	emitted, instants int // since it was last judged
}

// Scatter takes the function that folds one value into a total.
func Scatter[K comparable, V, A any](f *Fold[K, V, A], add func(total *A, first bool, value V)) *Scattered[K, V, A] {
	n := f.node
	s := &Scattered[K, V, A]{fold: f, add: add, held: engine.NewAgenda[struct{}](n, n.Outputs[0])}
	s.Out.Init(n)
	f.onComplete = func(at lattice.Time, groups *keyed.Table[K, A]) {
		s.Out.Cover(at)
		for group := range groups.Drain() {
			result := s.Out.next(at)
			result.Key, result.Value = group.Key, group.Value
		}
	}
	n.Advance = s.advance
	n.Keeps(&s.groups.size)
	return s
}

func (s *Scattered[K, V, A]) advance() {
	f := s.fold
	if s.on {
		s.emit()
	} else if f.advance(); f.open.times.Crowded() && f.open.size < sparseKeys*f.open.times.Len() {
		s.scatter()
	}
}

func (s *Scattered[K, V, A]) scatter() {
	f := s.fold
	s.on, s.emitted, s.instants, f.recent = true, 0, 0, nil
	s.groups.reset(f.node.Worker.Seed())
	for !f.open.times.Empty() {
		at := f.open.times.First()
		groups := f.open.take(at)
		for group := range groups.Drain() {
			total, _ := s.total(at.Epoch(), group.Hash, &group.Key)
			*total = group.Value
		}
		f.open.put(groups)
	}
	s.hold()
	if f.values.Whole, f.values.Read = true, s.addValues; f.partials != nil {
		f.partials.Whole, f.partials.Read = true, s.addPartials
	}
}

// gather undoes scatter.
func (s *Scattered[K, V, A]) gather() {
	f := s.fold
	for ; s.groups.size > 0; s.groups.dropFirst() {
		g := s.groups.first()
		total, _ := f.open.at(lattice.Pair(g.epoch, 0)).Insert(g.Hash, g.Key)
		*total = g.Value
	}
	s.on, s.groups = false, datedGroups[K, A]{}
	if f.values.Whole, f.values.Read = false, f.addValues; f.partials != nil {
		f.partials.Whole, f.partials.Read = false, f.addPartials
	}
}

func (s *Scattered[K, V, A]) total(epoch, hash uint64, key *K) (total *A, added bool) {
	g, added := s.groups.at(epoch, hash, key)
	if own := s.fold.Own; added && own != nil {
		g.Key = own(g.Key)
	}
	return &g.Value, added
}

func (s *Scattered[K, V, A]) addValues(_ lattice.Time, values []keyed.Entry[K, V]) {
	for i := range values {
		total, first := s.total(s.fold.values.TimeOf(i).Epoch(), values[i].Hash, &values[i].Key)
		s.add(total, first, values[i].Value)
	}
	s.hold()
}

func (s *Scattered[K, V, A]) addPartials(_ lattice.Time, partials []keyed.Entry[K, A]) {
	for i := range partials {
		if total, first := s.total(s.fold.partials.TimeOf(i).Epoch(), partials[i].Hash, &partials[i].Key); first {
			*total = partials[i].Value
		} else {
			s.fold.Merge(total, partials[i].Value)
		}
	}
	s.hold()
}

func (s *Scattered[K, V, A]) hold() {
	if !s.held.Empty() {
		s.held.Take(s.held.First())
	}
	if s.groups.size > 0 {
		s.held.Add(lattice.Pair(s.groups.order.first(), 0))
	}
}

func (s *Scattered[K, V, A]) emit() {
	n := s.fold.node
	frontier := n.Frontier(n.Inputs[0])
	ended, open := len(frontier) == 0, uint64(0)
	if !ended {
		open = frontier[0].Epoch()
	}
	for left, last := recordsPerStep, uint64(0); s.groups.size > 0 && (ended || s.groups.order.first() < open); left-- {
		if left == 0 {
			n.Behind = true
			n.Activate()
			break
		}
		at := lattice.Pair(s.groups.order.first(), 0)
		if left == recordsPerStep {
			s.Out.Cover(at)
		}
		if s.emitted++; at.Epoch() != last {
			s.instants, last = s.instants+1, at.Epoch()
		}
		result, g := s.Out.next(at), s.groups.first()
		result.Key, result.Value = g.Key, g.Value
		s.groups.dropFirst()
	}
	if n.Waiting = s.groups.size > 0; s.emitted >= judgedGroups {
		if s.emitted > denseKeys*s.instants {
			s.gather()
		}
		s.emitted, s.instants = 0, 0
	}
	s.hold()
}
