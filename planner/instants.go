package planner

import (
	"go/token"
	"go/types"

	"github.com/dfgen/dfgen/planner/code"
)

// instants is how the values of an argument stand for instants: as a time.Time,
// or as an integer with the option unit:.
type instants struct {
	ops  api
	typ  types.Type
	unit *code.Var
}

// checkUnit gives nil after a mistake.
func (p *planning) checkUnit(op *operator, f *function) *instants {
	i := &instants{ops: p.runtime.ops, typ: f.result()}
	arg := op.options["unit"]
	if arg == nil {
		return i
	}
	if !isBasic(i.typ, types.IsInteger) {
		p.errorf(arg.Pos, "unit: says what an integer counts, but %s gives %s", f.subject(), i.typ)
		return nil
	}
	length := p.duration(op, arg, "unit", 1)
	if length == nil {
		return nil
	}
	i.unit = variable("unit")
	op.setup = append(op.setup, bind(i.ops.call("NewUnit", length), i.unit))
	return i
}

// epoch gives the code for an instant's epoch, which is ops.NoEpoch if it is out of range.
func (i *instants) epoch(instant code.Expr) code.Expr {
	if i.unit == nil {
		return i.ops.call("Epoch", method(instant, "Unix"), method(instant, "Nanosecond"))
	}
	return method(i.unit, "Epoch", i.count(instant))
}

// admit gives the steps that find an instant's epoch and ask a clock about it. Counts are
// often coarser than the records are frequent, so one that repeats is spared both.
func (i *instants) admit(l *loop, clock, instant code.Expr) (epoch, admitted *code.Var, all steps) {
	epoch, admitted = typed("epoch", uint64Type), typed("admitted", boolType)
	if i.unit == nil {
		return epoch, admitted, steps{bind(i.epoch(instant), epoch), bind(method(clock, "Admit", epoch), admitted)}
	}
	previous := typed("previous", int64Type)
	for _, v := range vars(previous, epoch, admitted) {
		v.Used, l.before = true, append(l.before, code.Declare{Var: v}) // by the next record, which Prune cannot see
	}
	return epoch, admitted, steps{when(binary(binary(i.count(instant), token.NEQ, previous), token.LOR, unary(token.NOT, admitted)),
		assign(i.count(instant), previous), assign(i.epoch(instant), epoch), assign(method(clock, "Admit", epoch), admitted))}
}

func (i *instants) outOfRange(instant code.Expr) code.Expr {
	if i.unit == nil {
		return i.ops.call("OutOfRange", instant)
	}
	return method(i.unit, "OutOfRange", i.count(instant))
}

func (i *instants) count(instant code.Expr) code.Expr {
	if isBasic(i.typ, types.IsUnsigned) {
		return i.ops.call("Signed", convert(instant, i.typ, uint64Type))
	}
	return convert(instant, i.typ, int64Type)
}
