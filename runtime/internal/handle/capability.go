package handle

import (
	"encoding/binary"
	"errors"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/dfgen/dfgen/runtime/engine"
	"github.com/dfgen/dfgen/runtime/internal/codec"
	"github.com/dfgen/dfgen/runtime/internal/wire"
	"github.com/dfgen/dfgen/runtime/lattice"
)

// Capability is the state behind a flow.Capability.
type Capability[T any] struct {
	Held // first, so that a codec can find it whatever T is
	Out  *Emitter[T]
}

// Held is the part of a capability that a checkpoint saves.
type Held struct {
	Outlet  *Port
	At      lattice.Time
	serial  uint64 // tells it from another for the same time
	dropped bool
	listed  bool // by its outlet
}

// Hold takes a capability on an output.
func (e *Emitter[T]) Hold(at lattice.Time) *Capability[T] {
	e.Op.Node.Hold(e.Location, at)
	e.Op.holds++
	c := &Capability[T]{Held{Outlet: &e.Port, At: at, serial: e.Op.holds}, e}
	e.note(&c.Held)
	return c
}

// note lists a new capability, so that an inspection can tell which worker holds it.
func (p *Port) note(h *Held) {
	node := p.Op.Node
	if p.held == nil {
		node.OnReport(p.report)
	}
	if p.list(h); node.Undoable() {
		node.OnUndo(func() { h.dropped = true })
	}
}

func (p *Port) list(h *Held) {
	if len(p.held) == cap(p.held) {
		p.held = slices.DeleteFunc(p.held, func(h *Held) bool { h.listed = !h.dropped; return h.dropped })
		p.held = slices.Grow(p.held, len(p.held))
	}
	p.held, h.listed = append(p.held, h), true
}

// mostReported bounds an inspection's work.
const mostReported = 1 << 12

func (p *Port) report(r *engine.Report) {
	if len(p.held) > mostReported {
		// The earliest of all workers' will do, though this one may not hold them.
		for _, at := range p.Op.Node.Held(p.Location) {
			r.Claim(engine.Claim{Kind: engine.HeldByCapability, At: p.Location, Time: at})
		}
		return
	}
	for _, h := range p.held {
		if !h.dropped {
			r.Claim(engine.Claim{Kind: engine.HeldByCapability, At: p.Location, Time: h.At})
		}
	}
}

// Require ends the run unless the capability may be used.
func (h *Held) Require(what string) {
	op := h.Outlet.Op
	if op.RequireCall(what); h.dropped {
		h.Outlet.Check(what, errors.New("the capability for time "+h.At.In(op.Node.Depth).String()+" was already dropped"))
	}
}

// Downgrade moves it to a later time.
func (h *Held) Downgrade(t lattice.Time) {
	h.Outlet.Check("Downgrade", h.Outlet.Op.CheckAdvance(h.At, t))
	h.Outlet.Op.Node.Hold(h.Outlet.Location, t)
	h.release()
	h.At = t
}

// Drop gives it up.
func (h *Held) Drop() {
	h.release()
	h.dropped = true
}

func (h *Held) release() {
	node := h.Outlet.Op.Node
	if node.Release(h.Outlet.Location, h.At); node.Undoable() {
		at := h.At
		node.OnUndo(func() {
			if h.At, h.dropped = at, false; !h.listed {
				h.Outlet.list(h)
			}
		})
	}
}

func init() {
	flow := strings.TrimSuffix(reflect.TypeFor[Held]().PkgPath(), "internal/handle") + "flow"
	codec.RegisterHandle(func(t reflect.Type) bool {
		return t.Elem().PkgPath() == flow && strings.HasPrefix(t.Elem().Name(), "Capability[")
	}, func(buf []byte, p unsafe.Pointer) []byte { return (*Held)(p).append(buf) })
}

func (h *Held) append(buf []byte) []byte {
	dropped := uint64(0)
	if h.dropped {
		dropped = 1
	}
	for _, n := range [...]uint64{uint64(h.Outlet.Op.Node.Worker.Index()), h.serial, dropped} {
		buf = binary.AppendUvarint(buf, n)
	}
	return append(engine.AppendTime(buf, h.At), h.Outlet.Name()...)
}

// ReadHeld reads a capability that a codec saved.
func ReadHeld(saved []byte) (port string, at lattice.Time, dropped bool, err error) {
	r := wire.Reader{Rest: saved}
	_, _, dropped, at = r.Uint(), r.Uint(), r.Uint() != 0, engine.ReadTime(&r)
	return string(r.Rest), at, dropped, r.Err
}
