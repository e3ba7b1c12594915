package progress_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dfgen/dfgen/runtime/internal/bitset"
	"github.com/dfgen/dfgen/runtime/internal/property"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// drawTable gives a table with ports at mixed depths, and rows that build on earlier ones.
func drawTable(t *rapid.T) *progress.Table {
	table := new(progress.Table)
	for range rapid.IntRange(1, 6).Draw(t, "ports") {
		table.Ports = append(table.Ports, progress.Port{Depth: rapid.IntRange(1, 3).Draw(t, "depth"), Initial: rapid.Bool().Draw(t, "initial")})
	}
	var all, observed []progress.Location
	for at := range table.Ports {
		all = append(all, progress.Location(at))
	}
	for _, at := range rapid.Permutation(all).Draw(t, "order")[:rapid.IntRange(1, len(all)).Draw(t, "rows")] {
		paths := func(sources []progress.Location) *rapid.Generator[[]progress.Path] {
			return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) progress.Path {
				from, depth := rapid.SampledFrom(sources).Draw(t, "from"), table.Ports[at].Depth
				keep := rapid.IntRange(1, min(depth, table.Ports[from].Depth)).Draw(t, "keep")
				return progress.Path{From: from, Keep: keep, Add: property.SmallTimes(depth, 2).Draw(t, "add")}
			}), 0, 2*len(sources))
		}
		table.Rows = append(table.Rows, progress.Row{At: at, Counts: paths(all).Draw(t, "counts"), Frontiers: paths(observed).Draw(t, "frontiers")})
		observed = append(observed, at)
	}
	return table
}

func (c counts) positiveAt(at progress.Location) []lattice.Time {
	var times []lattice.Time
	for p, count := range c {
		if p.at == at && count > 0 {
			times = append(times, p.time)
		}
	}
	return times
}

// frontiers works out every row from nothing.
func (c counts) frontiers(table *progress.Table) map[progress.Location]lattice.Antichain {
	frontiers := map[progress.Location]lattice.Antichain{}
	for _, row := range table.Rows {
		var reached []lattice.Time
		follow := func(path progress.Path, times []lattice.Time) {
			for _, from := range times {
				if to, ok := (lattice.Summary{Keep: path.Keep, Add: path.Add}).Apply(from); ok {
					reached = append(reached, to)
				}
			}
		}
		for _, path := range row.Counts {
			follow(path, c.positiveAt(path.From))
		}
		for _, path := range row.Frontiers {
			follow(path, frontiers[path.From])
		}
		frontiers[row.At] = property.Minimal(reached)
	}
	return frontiers
}

// trackerPair does everything to both a Tracker and its model.
type trackerPair struct {
	table     *progress.Table
	subject   *progress.Tracker
	woken     bitset.Set
	counts    counts
	frontiers map[progress.Location]lattice.Antichain // at the last Propagate
}

func (p *trackerPair) update(at pointstamp, delta int32) {
	p.subject.Update(at.at, at.time, delta)
	p.counts.add(at, delta)
}

func (p *trackerPair) change(t *rapid.T) {
	at := rapid.IntRange(0, len(p.table.Ports)-1).Draw(t, "at")
	time := property.SmallTimes(p.table.Ports[at].Depth, 2).Draw(t, "time")
	if rapid.IntRange(0, 7).Draw(t, "near overflow") == 7 {
		time = time.WithEpoch(math.MaxUint64 - time.Epoch())
	}
	p.update(pointstamp{progress.Location(at), time}, deltas.Draw(t, "delta"))
}

// move takes a time that has a count, so that the short cuts are reached.
func (p *trackerPair) move(t *rapid.T) {
	at := progress.Location(rapid.IntRange(0, len(p.table.Ports)-1).Draw(t, "at"))
	times := property.SmallTimes(p.table.Ports[at].Depth, 2)
	held := append(property.Minimal(p.counts.positiveAt(at)), times.Draw(t, "other"))
	from, to := rapid.SampledFrom(held).Draw(t, "from"), times.Draw(t, "to")
	p.subject.Move(at, from, to)
	p.counts.add(pointstamp{at, to}, 1)
	p.counts.add(pointstamp{at, from}, -1)
}

func (p *trackerPair) clearPort(t *rapid.T) {
	at := progress.Location(rapid.IntRange(0, len(p.table.Ports)-1).Draw(t, "at"))
	for _, time := range property.Minimal(p.counts.positiveAt(at)) {
		p.update(pointstamp{at, time}, -p.counts[pointstamp{at, time}])
	}
}

func (p *trackerPair) propagate(t *rapid.T) {
	moved, dirty := map[progress.Location]bool{}, p.subject.Dirty()
	p.subject.Propagate()
	for at := range len(p.table.Ports) {
		// The three watchers of a port: waiting, not waiting, and waiting.
		first, idle, last := p.woken.Claim(3*at), p.woken.Claim(3*at+1), p.woken.Claim(3*at+2)
		if first != last || idle {
			t.Fatalf("port %d woke its watchers thus: %v, %v, %v", at, first, idle, last)
		} else if first {
			moved[progress.Location(at)] = true
		}
	}
	if len(moved) > 0 && !dirty || p.subject.Dirty() {
		t.Fatalf("Dirty was %v and is %v, and %d frontiers moved", dirty, p.subject.Dirty(), len(moved))
	}
	before := p.frontiers
	p.frontiers = p.counts.frontiers(p.table)
	for _, row := range p.table.Rows {
		if moved[row.At] == slices.Equal(before[row.At], p.frontiers[row.At]) {
			t.Fatalf("port %d went from %v to %v; reported as moved: %v", row.At, before[row.At], p.frontiers[row.At], moved[row.At])
		}
	}
}

func (p *trackerPair) check(t *rapid.T) {
	for at := range progress.Location(len(p.table.Ports)) {
		if got, want := p.subject.Frontier(at), p.frontiers[at]; !slices.Equal(got, want) {
			t.Fatalf("the frontier at port %d is %v, want %v", at, got, want)
		}
		time := property.SmallTimes(p.table.Ports[at].Depth, 4).Draw(t, "asked")
		if sight := p.subject.Sight(at); sight.Known() && sight.Allows(time) != p.frontiers[at].LessEq(time) {
			t.Fatalf("at port %d, Allows(%v) = %v with the frontier %v", at, time, sight.Allows(time), p.frontiers[at])
		}
		if got, want := p.subject.Held(at), property.Minimal(p.counts.positiveAt(at)); !slices.Equal(got, want) {
			t.Fatalf("port %d holds %v, want %v", at, got, want)
		}
	}
	if occupied := slices.ContainsFunc(slices.Collect(maps.Values(p.counts)), func(n int32) bool { return n > 0 }); p.subject.Done() == occupied {
		t.Fatalf("Done = %v with counts %v", occupied, p.counts)
	}
	if c, found := p.subject.Residue(); found != (len(p.counts) > 0) || c.Delta != p.counts[pointstamp{c.At, c.Time}] {
		t.Fatalf("Residue = %v, %v with counts %v", c, found, p.counts)
	}
}

func TestTrackerAgreesWithAModel(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		table, workers := drawTable(t), rapid.IntRange(1, 3).Draw(t, "workers")
		p := &trackerPair{table: table, subject: progress.NewTracker(table, workers), counts: counts{}}
		p.woken = bitset.New(3 * len(table.Ports))
		for at, port := range table.Ports {
			for i, waiting := range []bool{true, false, true} {
				p.subject.Watch(progress.Location(at), &waiting, p.woken.Member(3*at+i))
			}
			if port.Initial {
				p.counts.add(pointstamp{at: progress.Location(at)}, int32(workers))
			}
		}
		p.frontiers = p.counts.frontiers(table)
		t.Repeat(map[string]func(*rapid.T){"change": p.change, "move": p.move, "clear": p.clearPort, "propagate": p.propagate, "": p.check})
	})
}
