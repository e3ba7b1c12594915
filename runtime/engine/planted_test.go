package engine

import (
	"slices"

	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// These give copies of a program with a bug in its progress tracking, for the
// tests of package engine_test, which can import generated code.

// tampered has something done to each worker before its nodes are built.
func (p *Program) tampered(tamper func(*Worker)) *Program {
	return NewProgram(p.graph, func(r *Run) func(*Worker) {
		build := p.setup(r)
		return func(w *Worker) {
			tamper(w)
			build(w)
		}
	})
}

// WithHalvedBatches lets a worker act on half of a change batch.
func (p *Program) WithHalvedBatches() *Program {
	return p.tampered(func(w *Worker) { w.net = halving{w.net} })
}

type halving struct{ transport }

func (h halving) broadcast(changes []progress.Change) {
	h.transport.broadcast(changes[:len(changes)/2])
	h.transport.broadcast(changes[len(changes)/2:])
}

// WithInitialCountsOfOne has each worker forget the others' initial capabilities.
func (p *Program) WithInitialCountsOfOne() *Program {
	return p.tampered(func(w *Worker) { w.tracker.Init(&p.graph.Table, 1) })
}

// WithReorderedProgress lets a change batch overtake the one before it.
func (p *Program) WithReorderedProgress() *Program {
	return p.tampered(func(w *Worker) { w.net = reordering{w.net.(*mailbox)} })
}

type reordering struct{ *mailbox }

func (r reordering) broadcast(changes []progress.Change) {
	r.mailbox.broadcast(changes)
	for to := range r.sim.actors {
		queue := &r.sim.actors[to].from[r.owner.index].changes
		if last := len(queue.items) - 1; last > queue.head {
			queue.items[last].item, queue.items[last-1].item = queue.items[last-1].item, queue.items[last].item
		}
	}
}

// WithEachEntryMissing gives a program for each entry of the table, named after it.
func (p *Program) WithEachEntryMissing() map[string]*Program {
	programs, table := map[string]*Program{}, &p.graph.Table
	for r, row := range table.Rows {
		add := func(name string, path progress.Path, without progress.Row) {
			graph := &Graph{Name: p.graph.Name, Nodes: p.graph.Nodes, Table: progress.Table{Ports: table.Ports, Rows: slices.Clone(table.Rows)}}
			graph.Table.Rows[r] = without
			programs[name+table.Ports[path.From].Name+" to "+table.Ports[row.At].Name] = NewProgram(graph, p.setup)
		}
		for i, path := range row.Counts {
			add("", path, progress.Row{At: row.At, Counts: slices.Concat(row.Counts[:i], row.Counts[i+1:]), Frontiers: row.Frontiers})
		}
		for i, path := range row.Frontiers {
			add("the frontier at ", path, progress.Row{At: row.At, Counts: row.Counts, Frontiers: slices.Concat(row.Frontiers[:i], row.Frontiers[i+1:])})
		}
	}
	return programs
}

// WithStrayCount leaves a negative count, which holds nothing back, in every view.
func (p *Program) WithStrayCount() *Program {
	return p.tampered(func(w *Worker) { w.count(0, lattice.Of(99), -1) })
}

// WithLostProgress drops all that worker 1 broadcasts.
func (p *Program) WithLostProgress() *Program {
	return p.tampered(func(w *Worker) {
		if w.index == 1 {
			w.net = losing{w.net.(*mailbox)}
		}
	})
}

type losing struct{ *mailbox }

func (l losing) broadcast(changes []progress.Change) { l.sim.audit.count(changes, 1) }

// WithEarlyNotifications has every node announce time zero as it starts.
func (p *Program) WithEarlyNotifications() *Program {
	return p.tampered(func(w *Worker) {
		for _, n := range w.nodes {
			n.NotificationCheck()(n.Inputs, lattice.Time{})
		}
	})
}
