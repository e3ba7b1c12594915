package engine

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/dfgen/dfgen/runtime/internal/journal"
)

// catalog lists the parts of a run's state, and pairs them with those of the
// checkpoint that the run resumes from.
type catalog struct {
	mutex   sync.Mutex
	parts   []journal.Part
	indexes map[partName]uint32

	snapshot *journal.Snapshot // nil at a fresh start
	present  map[string]string // an operator's name in the snapshot, to its name now
	known    map[string]bool   // the values of present
	saved    map[partName]*savedPart
	renamed  map[string]string
}

type partName struct{ operator, part string }

type savedPart struct {
	journal.Part
	tables  []journal.SavedTable
	claimed bool
}

func (c *catalog) open(graph *Graph, snapshot *journal.Snapshot, renamed map[string]string) error {
	c.indexes, c.snapshot, c.renamed = map[partName]uint32{}, snapshot, renamed
	if snapshot == nil {
		return nil
	}
	if snapshot.Dataflow != graph.Name && renamed[snapshot.Dataflow] != graph.Name {
		return fmt.Errorf("they are those of dataflow %s; give %s a directory of its own or, if it is the same one, pass flow.RenameState(%[1]q, %[2]q)",
			snapshot.Dataflow, graph.Name)
	}
	var before, now []operatorName
	for _, part := range snapshot.Parts {
		before = append(before, operatorName{part.Operator, part.Text})
	}
	for _, g := range append([]*Graph{graph}, graph.Stable...) {
		for _, node := range g.Nodes {
			now = append(now, operatorName{node.Name, node.Text})
		}
	}
	c.present, c.known = pairOperators(before, now, renamed), map[string]bool{}
	for _, name := range c.present {
		c.known[name] = true
	}
	parts := make([]savedPart, len(snapshot.Parts))
	c.saved = map[partName]*savedPart{}
	for i, part := range snapshot.Parts {
		if parts[i].Part = part; c.present[part.Operator] != "" {
			c.saved[partName{c.present[part.Operator], part.Name}] = &parts[i]
		}
	}
	for _, table := range snapshot.Tables {
		parts[table.Part].tables = append(parts[table.Part].tables, table)
	}
	lost := map[string]error{}
	for _, part := range parts {
		switch {
		case len(part.tables) == 0:
		case !part.isQueue():
			lost[part.Operator] = c.requirePlace(part.Operator, "state", "")
		case lost[part.Operator] == nil:
			lost[part.Operator] = c.requirePlace(part.Operator, "queued records", drainFirst)
		}
	}
	return errors.Join(slices.SortedFunc(maps.Values(lost), func(a, b error) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })...)
}

func (c *catalog) requirePlace(operator, what, advice string) error {
	if to, said := c.renamed[operator]; c.present[operator] != "" || said && to == "" {
		return nil
	}
	return fmt.Errorf("checkpoint %d has %s of %s, which this program lacks; "+
		"%sput it back, or pass flow.RenameState(%[3]q, its new name), or flow.DiscardState(%[3]q) to lose that", c.snapshot.ID, what, operator, advice)
}

// add gives a part's index, the same on every worker, and what was saved of it, if anything.
func (c *catalog) add(part journal.Part) (uint32, *savedPart) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	name := partName{part.Operator, part.Name}
	index, listed := c.indexes[name]
	if !listed {
		index = uint32(len(c.parts))
		c.indexes[name], c.parts = index, append(c.parts, part)
	}
	saved := c.saved[name]
	if saved == nil || len(saved.tables) == 0 {
		return index, nil
	}
	saved.claimed = true
	return index, saved
}

// settle is called when every node is restored. It gives the checkpoint's id, and
// its tokens by the present names of their sinks.
func (c *catalog) settle(sinks []*transaction) (id uint64, tokens map[string][]byte, err error) {
	if c.snapshot == nil {
		return 0, nil, nil
	}
	var lost []error
	for name, part := range c.saved {
		if len(part.tables) > 0 && !part.claimed {
			lost = append(lost, fmt.Errorf("checkpoint %d has %q of %s, for which it now has no place; %s", c.snapshot.ID, name.part, name.operator, part.wayOut(name.operator)))
		}
	}
	tokens = map[string][]byte{}
	for name, token := range c.snapshot.Tokens {
		now := c.present[name]
		switch {
		case slices.ContainsFunc(sinks, func(t *transaction) bool { return t.node.Name == now }):
			tokens[now] = token
		case len(token) > 0 && now != "":
			lost = append(lost, fmt.Errorf("checkpoint %d has output that %s prepared, but that sink now has no Commit; %s", c.snapshot.ID, now, wayOut(now)))
		case len(token) > 0:
			lost = append(lost, c.requirePlace(name, "prepared output", ""))
		}
	}
	return c.snapshot.ID, tokens, errors.Join(lost...)
}

func (c *catalog) forgetSnapshot() { c.snapshot, c.saved = nil, nil }

func (c *catalog) manifest(r *Run, tokens map[string][]byte) journal.Manifest {
	return journal.Manifest{Dataflow: r.graph.Name, Workers: r.width, Parts: c.parts, Tokens: tokens}
}
