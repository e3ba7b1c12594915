package engine

import (
	"errors"
	"fmt"
	"sync"

	"github.com/dfgen/dfgen/runtime/internal/trunk"
	"github.com/dfgen/dfgen/runtime/internal/wire"
	"github.com/dfgen/dfgen/runtime/progress"
)

// topic is a message's first byte.
type topic byte

const (
	// These wait until they are asked for.
	setupTopic   topic = iota // the checkpoint to resume from, and the inputs' splits
	barrierTopic              // a process has sent all that it had
	cutTopic                  // the steps of a checkpoint
	probeTopic                // whether a process is stuck
	queuedTopics
	// These are for one worker.
	batchTopic
	receiptTopic
	// These take effect at once.
	beaconTopic
	stopTopic
	farewellTopic
)

// peer is another process, as this one hears it.
type peer struct {
	cluster *cluster
	index   int
	queues  [queuedTopics]letterbox
	touched []bool // by local worker: this frame had something for it

	mutex    sync.Mutex
	beacons  map[int]uint64
	departed bool
}

// letterbox has one reader.
type letterbox struct {
	letters [][]byte
	bell    chan struct{}
}

func newPeer(c *cluster, index int) *peer {
	p := &peer{cluster: c, index: index, touched: make([]bool, MaxWorkers), beacons: map[int]uint64{}}
	for i := range p.queues {
		p.queues[i].bell = make(chan struct{}, 1)
	}
	return p
}

// Changes implements [trunk.Receiver].
func (p *peer) Changes(changes []progress.Change) error {
	for _, c := range changes {
		if int(c.At) >= len(p.cluster.run.graph.Table.Ports) {
			return fmt.Errorf("there is no location %d", c.At)
		}
	}
	for i, b := range p.cluster.bridges {
		b.inbox.addChanges(changes)
		p.touched[i] = true
	}
	return nil
}

// Message implements [trunk.Receiver].
func (p *peer) Message(body []byte) error {
	if len(body) == 0 {
		return errors.New("a message is empty")
	}
	c, about, r := p.cluster, topic(body[0]), wire.Reader{Rest: body[1:]}
	switch {
	case about < queuedTopics:
		p.Pause() // whoever reads this finds the workers woken by what came before
		p.mutex.Lock()
		p.queues[about].letters = append(p.queues[about].letters, trunk.Keep(r.Rest))
		p.mutex.Unlock()
		ring(p.queues[about].bell)
	case about == batchTopic || about == receiptTopic:
		if i := r.Below(len(c.homes)) - c.first; r.Require(i >= 0 && i < len(c.bridges)) {
			c.bridges[i].inbox.addMessage(delivery{peer: p.index, about: about}, r.Rest)
			p.touched[i] = true
		}
	case about == beaconTopic:
		beacon, value := r.Below(beaconsOfANode*len(c.run.graph.Nodes)), r.Uint()
		p.mutex.Lock()
		p.beacons[beacon] = value
		p.mutex.Unlock()
	case about == stopTopic:
		c.askToStop(p.index)
	case about == farewellTopic:
		p.hearFarewell(&r)
	default:
		return fmt.Errorf("a message is of kind %d", about)
	}
	return r.Err
}

// Pause implements [trunk.Receiver].
func (p *peer) Pause() {
	for i, b := range p.cluster.bridges {
		if p.touched[i] {
			p.touched[i] = false
			b.worker.rouse()
		}
	}
}

// Fail implements [trunk.Receiver].
func (p *peer) Fail(err error) {
	p.mutex.Lock()
	departed := p.departed
	p.mutex.Unlock()
	if !departed {
		p.cluster.run.Refuse(clusterSite, err)
	}
}

func (p *peer) tell(about topic, pieces ...[]byte) {
	p.cluster.trunk.Share(p.index, append([][]byte{{byte(about)}}, pieces...)...)
}

func (c *cluster) tellOthers(about topic, pieces ...[]byte) {
	for p := range c.others {
		p.tell(about, pieces...)
	}
}

// await gives the peer's next message on a topic. It does not return if the run ends first.
func (p *peer) await(about topic) []byte {
	for q := &p.queues[about]; ; {
		p.mutex.Lock()
		letters := q.letters
		if len(letters) > 0 {
			letter := letters[0]
			letters[0], q.letters = nil, letters[1:]
			p.mutex.Unlock()
			return letter
		}
		p.mutex.Unlock()
		select {
		case <-q.bell:
		case <-p.cluster.run.ctx.Done():
			panic(unwind{})
		}
	}
}

// read has a function take the peer's next message on a topic, and ends the run if that is malformed.
func (p *peer) read(about topic, take func(*wire.Reader)) {
	r := wire.Reader{Rest: p.await(about)}
	if take(&r); !r.Require(len(r.Rest) == 0) {
		p.cluster.run.Fail(clusterSite, trunk.Malformed(p.index, r.Err))
	}
}

// confer has every process tell every other something. Afterwards, this one's
// workers have in their inboxes all that the others had posted before.
func (c *cluster) confer(about topic, own []byte, take func(*peer, *wire.Reader)) {
	c.tellOthers(about, own)
	for p := range c.others {
		p.read(about, func(r *wire.Reader) { take(p, r) })
	}
}

// meet is confer with nothing to tell. A nil cluster has nobody to wait for.
func (c *cluster) meet(about topic) {
	if c != nil {
		c.confer(about, nil, func(*peer, *wire.Reader) {})
	}
}

func appendBool(buf []byte, value bool) []byte {
	if value {
		return append(buf, 1)
	}
	return append(buf, 0)
}

func readBool(r *wire.Reader) bool { return r.Below(2) == 1 }
