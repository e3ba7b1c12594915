package engine

import (
	"runtime"
	"slices"
)

// aside is a call of a body's or a sink's method that no step makes: at the run's
// start or end, or for a checkpoint. A run makes one at a time.
type aside struct {
	site, method string
	serial       uint64
}

// Aside makes such a call, and lets an inspection see it.
func (r *Run) Aside(site, method string, call func() error) error {
	in := r.inspector
	if in == nil {
		return call()
	}
	a := &aside{site, method, in.asides.Add(1)}
	in.aside.Store(a)
	defer in.aside.CompareAndSwap(a, nil)
	in.stirred()
	return a.make(call)
}

func (r *Run) protectAside(site, method string, call func() error) error {
	return r.Aside(site, method, func() error { return protect(site, call) })
}

// make puts the aside's address on the stack, where userFrames looks for it.
//
//go:noinline
func (a *aside) make(call func() error) error {
	err := call()
	runtime.KeepAlive(a)
	return err
}

// findAside gives a hold for the call that is being made, or nil.
func (q *inquiry) findAside(a *aside) *Hold {
	nodes := q.surveys[0].graph.Nodes
	i := slices.IndexFunc(nodes, func(n NodeSpec) bool { return a != nil && n.Site == a.site })
	if i < 0 {
		return nil
	}
	h := &Hold{Kind: HeldByCall, Node: &nodes[i], Worker: -1, Method: a.method, aside: a, mark: a.serial}
	q.holds = append(q.holds, h)
	return h
}
