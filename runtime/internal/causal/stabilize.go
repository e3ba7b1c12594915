package causal

import "slices"

// Fault is a section that must be undone.
type Fault struct {
	Section *Section
	// Block is the one that stabilizes: the thread's own, or one round it. Then the
	// blocks between count as part of it, so that its own senders run again too.
	Block *Block
}

// Stabilize finds all that some faults reach, and marks it undone. It gives the
// earliest such section of each thread, in the order of the threads, and takes
// that section and the later ones out of the graph. upstream gives the threads
// that can hold back the frontier at a port.
func Stabilize(threads []*Thread, faults []Fault, upstream func(port int) []*Thread) []*Section {
	r := newRollback(threads, upstream)
	for _, fault := range faults {
		for b := fault.Section.Thread.Block; b != fault.Block; b = b.Outer {
			r.dissolved[b] = true
		}
		r.undo(fault.Section)
	}
	for len(r.pending) > 0 {
		last := len(r.pending) - 1
		s := r.pending[last]
		r.pending = r.pending[:last]
		r.spread(s)
	}
	var earliest []*Section
	for _, t := range threads {
		if i := slices.IndexFunc(t.Sections, func(s *Section) bool { return s.Undone }); i >= 0 {
			earliest, t.Sections = append(earliest, t.Sections[i]), t.Sections[:i]
		}
	}
	return earliest
}

// rollback has the graph's edges read backwards.
type rollback struct {
	receivers map[*Section][]*Section
	observers map[*Thread][]*observers // by the thread that can hold them back
	dissolved map[*Block]bool
	pending   []*Section // undone, with edges yet to be followed
}

// observers are the sections of one thread that acted on one frontier and that
// still stand, oldest first.
type observers []*Section

func newRollback(threads []*Thread, upstream func(port int) []*Thread) *rollback {
	r := &rollback{receivers: map[*Section][]*Section{}, observers: map[*Thread][]*observers{}, dissolved: map[*Block]bool{}}
	holders := map[int][]*Thread{} // by port
	for _, t := range threads {
		byPort := map[int]*observers{}
		for _, s := range t.Sections {
			for _, sender := range s.senders {
				r.receivers[sender] = append(r.receivers[sender], s)
			}
			for _, port := range s.observed {
				if byPort[port] == nil {
					if byPort[port] = new(observers); holders[port] == nil {
						holders[port] = upstream(port)
					}
					for _, holder := range holders[port] {
						r.observers[holder] = append(r.observers[holder], byPort[port])
					}
				}
				*byPort[port] = append(*byPort[port], s)
			}
		}
	}
	return r
}

// undo marks a section, and all that its thread did afterwards.
func (r *rollback) undo(s *Section) {
	for _, later := range s.Thread.Sections[s.index:] {
		if later.Undone {
			return
		}
		later.Undone, r.pending = true, append(r.pending, later)
	}
}

// spread undoes sends and receives in pairs.
func (r *rollback) spread(s *Section) {
	for _, receiver := range r.receivers[s] {
		r.undo(receiver)
	}
	for _, standing := range r.observers[s.Thread] {
		for last := len(*standing) - 1; last >= 0 && (*standing)[last].outlasted(s); last-- {
			r.undo((*standing)[last])
			*standing = (*standing)[:last]
		}
	}
	block := s.Thread.Block
	for r.dissolved[block] {
		block = block.Outer
	}
	for _, sender := range s.senders {
		if !Keeps(sender.Thread.Block, block) {
			r.undo(sender)
		}
	}
}
