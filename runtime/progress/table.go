package progress

import (
	"sync"

	"github.com/dfgen/dfgen/runtime/lattice"
)

// Location is a port that can hold a count: an index into Table.Ports.
type Location int32

// Table is a dataflow's static reachability table.
type Table struct {
	Ports []Port
	// Rows has the ports whose frontiers are observed. A row may build on
	// earlier rows, which keeps the table linear in the size of the graph.
	Rows []Row

	once  sync.Once
	index []portIndex
	rows  []rowIndex
}

// Port describes a location.
type Port struct {
	Name    string
	Depth   int  // the number of time coordinates there
	Initial bool // every worker starts with a capability there, at time zero
}

// Row lists all that can hold back the frontier at one input.
type Row struct {
	At        Location
	Counts    []Path // from the pointstamps at a location
	Frontiers []Path // from the frontier of an earlier row
}

// Path is a minimal summary from a location to a row's input. Keep and Add are
// those of a [lattice.Summary].
type Path struct {
	From Location
	Keep int
	Add  lattice.Time
}

// portIndex is the table read backwards.
type portIndex struct {
	row             int   // the port's own row, if it has one
	readersOfCounts []int // rows, likewise below
	readersOfRow    []int
}

// rowIndex is a row as the tracker reads it.
type rowIndex struct {
	at      Location
	terms   []term
	readers []int // the rows that read its frontier
}

func (t *Table) indexed() []portIndex {
	t.once.Do(func() {
		t.index = make([]portIndex, len(t.Ports))
		for r, row := range t.Rows {
			t.index[row.At].row = r
			for _, path := range row.Counts {
				t.index[path.From].readersOfCounts = append(t.index[path.From].readersOfCounts, r)
			}
			for _, path := range row.Frontiers {
				t.index[path.From].readersOfRow = append(t.index[path.From].readersOfRow, r)
			}
		}
		t.pack()
		t.indexRows()
	})
	return t.index
}

// pack moves the index's small lists into one array. Where the allocator put
// them, they shared cache lines with whatever another worker was writing.
func (t *Table) pack() {
	const margin = 16
	size := 2 * margin
	for _, port := range t.index {
		size += len(port.readersOfCounts) + len(port.readersOfRow)
	}
	packed := make([]int, margin, size)
	for i := range t.index {
		for _, list := range []*[]int{&t.index[i].readersOfCounts, &t.index[i].readersOfRow} {
			packed = append(packed, *list...)
			*list = packed[len(packed)-len(*list):]
		}
	}
}

func (t *Table) indexRows() {
	const margin = 4 // as in pack
	size := 2 * margin
	for _, row := range t.Rows {
		size += len(row.Counts) + len(row.Frontiers)
	}
	terms := make([]term, margin, size)
	t.rows = make([]rowIndex, len(t.Rows)+2*margin)[margin : margin+len(t.Rows)]
	for r, row := range t.Rows {
		start := len(terms)
		for _, path := range row.Counts {
			terms = append(terms, termOf(path, int(path.From)))
		}
		for _, path := range row.Frontiers {
			terms = append(terms, termOf(path, len(t.Ports)+int(path.From)))
		}
		t.rows[r] = rowIndex{row.At, terms[start:], t.index[row.At].readersOfRow}
	}
}

// Reaching tells, by location, which can hold back the frontier at one that has a row.
func (t *Table) Reaching(at Location) []bool {
	index, reaches, followed := t.indexed(), make([]bool, len(t.Ports)), map[Location]bool{}
	var follow func(Location)
	follow = func(at Location) {
		followed[at] = true
		row := &t.Rows[index[at].row]
		for _, path := range row.Counts {
			reaches[path.From] = true
		}
		for _, path := range row.Frontiers {
			if !followed[path.From] {
				follow(path.From)
			}
		}
	}
	follow(at)
	return reaches
}
