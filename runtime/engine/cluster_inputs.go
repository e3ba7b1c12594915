package engine

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/dfgen/dfgen/runtime/internal/wire"
)

// What the processes must know of each other's inputs.

// Clustered reports whether the run has other processes.
func (r *Run) Clustered() bool { return r.cluster != nil }

// Local gives the number of this process's first worker, and how many it has.
func (r *Run) Local() (first, count int) { return r.workers[0].index, len(r.workers) }

type inputDigest struct {
	site   string
	digest func() (splits int, hash uint64)
}

// RequireSame has a Clustered run refused unless every process finds the same splits for an
// input, since each reads only its share. digest is called after the Setup, which must ask.
func (r *Run) RequireSame(site string, digest func() (splits int, hash uint64)) {
	r.cluster.inputs = append(r.cluster.inputs, inputDigest{site, digest})
}

func (c *cluster) compareInputs() {
	var own []byte
	for _, in := range c.inputs {
		splits, hash := in.digest()
		own = binary.AppendUvarint(binary.AppendUvarint(own, uint64(splits)), hash)
	}
	c.confer(setupTopic, own, func(p *peer, theirs *wire.Reader) {
		ours := wire.Reader{Rest: own}
		for _, in := range c.inputs {
			here, there := ours.Uint(), theirs.Uint()
			if same := ours.Uint() == theirs.Uint(); theirs.Err == nil && (!same || here != there) {
				how := fmt.Sprintf("process %d has %d, and process %d has %d", c.index, here, p.index, there)
				if here == there {
					how = fmt.Sprintf("those of processes %d and %d have other names or sizes", c.index, p.index)
				}
				c.run.Fail(in.site, fmt.Errorf("its splits differ between processes: %s; "+
					"each reads a share, so all must be given the same records or files", how))
			}
		}
	})
}

// Beacon is a number that each process shows the others. It starts as zero. A nil Beacon,
// that of a run in one process, has nobody to show.
type Beacon struct {
	cluster *cluster
	index   int
	mutex   sync.Mutex
	shown   uint64
}

const beaconsOfANode = 2

// Beacon gives a new one. Only a Setup may ask, and for no more than beaconsOfANode.
func (r *Run) Beacon() *Beacon {
	c := r.cluster
	if c == nil {
		return nil
	}
	c.beacons++
	return &Beacon{cluster: c, index: c.beacons - 1}
}

// Show sets this process's number to what a function gives. Its calls do not overlap.
func (b *Beacon) Show(current func() uint64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if value := current(); value != b.shown {
		b.shown = value
		b.cluster.tellOthers(beaconTopic, binary.AppendUvarint(binary.AppendUvarint(nil, uint64(b.index)), value))
	}
}

// Others gives the number that each other process last showed.
func (b *Beacon) Others(yield func(uint64) bool) {
	if b == nil {
		return
	}
	for p := range b.cluster.others {
		p.mutex.Lock()
		shown := p.beacons[b.index]
		if p.mutex.Unlock(); !yield(shown) {
			return
		}
	}
}
