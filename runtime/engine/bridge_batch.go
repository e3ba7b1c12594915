package engine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/internal/wire"
	"github.com/dfgen/dfgen/runtime/lattice"
	"github.com/dfgen/dfgen/runtime/progress"
)

// How a batch crosses a bridge, and how its credit comes back.

// account is the part of a lane that leads to another process. Its credit comes back by
// receipt. One receipt does for several batches, since they are read in order.
type account struct {
	node     *Node
	to       progress.Location
	worker   int
	lane     interface{ owe(cost int) }
	carrier  *codec.Carrier
	index    int
	credit   int // the lane's
	unbilled int
}

// mostUnreadBytes is what an account's credit is worth. Records that workers of one process
// would share are copied, so large ones are charged by their size.
const mostUnreadBytes = 8 << 20

// bill asks the reader of a batch for a receipt, unless its amount is zero.
type bill struct{ account, amount uint32 }

// export sends a batch to another process, and has it back at once.
func (l *Lane[T]) export(b *batch[T]) {
	if s := l.sender; l.account == nil {
		l.account = s.node.Worker.bridge.open(account{node: s.node, to: s.to, worker: l.to, lane: l, credit: l.credit}, reflect.TypeFor[T]())
	}
	l.account.send(shipment{b.at, b.epochs, unsafe.Pointer(&b.records[0]), len(b.records)}, l.cost(b))
	l.free, b.next = b, l.free
}

func (b *bridge) open(a account, records reflect.Type) *account {
	var err error
	if a.carrier, err = codec.CarrierOf(records); err != nil {
		a.refuse(err)
	}
	a.index, b.accounts = len(b.accounts), append(b.accounts, &a)
	return &a
}

func (a *account) refuse(why error) {
	nodes := a.node.Worker.run.graph.Nodes
	reader := slices.IndexFunc(nodes, func(n NodeSpec) bool { return slices.Contains(n.Inputs, a.to) })
	a.node.Worker.run.Fail(nodes[reader].Site, fmt.Errorf("its records must go to another process, as a checkpoint would save them: %w", why))
}

// shipment is a batch of any type.
type shipment struct {
	at      lattice.Time
	epochs  []uint64
	records unsafe.Pointer
	count   int
}

func (a *account) send(s shipment, cost int) {
	b := a.node.Worker.bridge
	messages := b.messagesFor(a.worker)
	messages.Add(func(buf []byte) []byte {
		buf = append(buf, byte(batchTopic))
		for _, n := range [...]int{a.worker, int(a.to), a.index} {
			buf = binary.AppendUvarint(buf, uint64(n))
		}
		amountAt := len(buf)
		buf = binary.LittleEndian.AppendUint32(buf, 0)
		header := Chunk{At: s.at, Epochs: s.epochs, Worker: b.worker.index}
		buf, err := a.carrier.Append(header.appendHeader(buf, s.count), s.records, s.count)
		if err != nil {
			a.refuse(err)
		}
		binary.LittleEndian.PutUint32(buf[amountAt:], a.charge(cost, len(buf)-amountAt))
		return buf
	})
	if messages.Full() {
		b.cluster.trunk.Post(b.cluster.homes[a.worker], messages, nil)
		runtime.Gosched() // as in post
	}
}

// charge takes a batch whose cost the lane owes already, and gives the amount to bill with it.
func (a *account) charge(cost, bytes int) (amount uint32) {
	if a.credit == endlessCredit {
		return 0
	}
	if bySize := int(int64(min(bytes, mostUnreadBytes)) * int64(a.credit) / mostUnreadBytes); bySize > cost {
		a.lane.owe(bySize - cost)
		cost = bySize
	}
	if a.unbilled += cost; a.unbilled >= a.credit/4 {
		amount, a.unbilled = uint32(a.unbilled), 0
	}
	return amount
}

func (b *bridge) takeBatch(r *wire.Reader) {
	queues := b.worker.queueAt
	q, asked := queues[r.Below(len(queues))], bill{uint32(r.Below(math.MaxInt32)), uint32(r.Fixed(4))}
	if r.Require(q != nil) {
		q.land(r, asked)
	}
}

// land reads a batch that came from another process.
func (q *Queue[T]) land(r *wire.Reader, asked bill) {
	b := q.landed
	if b == nil {
		b = &batch[T]{to: q.at}
	}
	header, count := readHeader(r, Chunk{Epochs: b.epochs[:0]})
	if !q.node.Worker.bridge.admits(r, &header, count) {
		return
	}
	if q.carrier == nil {
		var err error
		if q.carrier, err = codec.CarrierOf(reflect.TypeFor[T]()); err != nil {
			r.Fail(err)
			return
		}
	}
	q.landed, b.next, b.at, b.epochs, b.from, b.bill = b.next, nil, header.At, header.Epochs, header.Worker, asked
	if b.records, b.far = slices.Grow(b.records[:0], count)[:count], true; !q.carrier.Overwrites() {
		clear(b.records)
	}
	if r.Fail(q.carrier.Read(r.Rest, unsafe.Pointer(&b.records[0]), count)); r.Err == nil {
		q.push(b)
	}
}

func (b *bridge) admits(r *wire.Reader, header *Chunk, count int) bool {
	return r.Require(count > 0 && count <= maxBatch && (len(header.Epochs) == 0 || len(header.Epochs) == count) &&
		header.Worker < len(b.cluster.homes) && b.isFar(header.Worker))
}

// pay answers the bill of a batch that has been read.
func (b *bridge) pay(sender int, asked bill) {
	if asked.amount == 0 {
		return
	}
	b.messagesFor(sender).Add(func(buf []byte) []byte {
		buf = binary.AppendUvarint(append(buf, byte(receiptTopic)), uint64(sender))
		return binary.AppendUvarint(binary.AppendUvarint(buf, uint64(asked.account)), uint64(asked.amount))
	})
}

var errNoAccount = errors.New("a receipt is for a lane that has sent nothing")

func (b *bridge) takeReceipt(r *wire.Reader) {
	if index, amount := r.Uint(), r.Below(math.MaxInt32); index >= uint64(len(b.accounts)) {
		r.Fail(errNoAccount)
	} else {
		b.accounts[index].lane.owe(-amount)
	}
}
