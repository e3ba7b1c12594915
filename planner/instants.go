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

// admit gives the steps that ask a clock about an instant, and then those for its epoch, whether it
// is refused or not. Counts are often coarser than records are frequent, so one that repeats is not asked about.
func (i *instants) admit(clock, instant code.Expr, refused, admitted func(epoch code.Expr) steps) steps {
	epoch := variable("epoch")
	if i.unit == nil {
		ok := variable("admitted")
		return steps{
			bind(i.epoch(instant), epoch), bind(method(clock, "Admit", epoch), ok),
			code.Branch{If: unary(token.NOT, ok), Then: refused(epoch), Else: admitted(epoch)},
		}
	}
	return steps{
		when(binary(i.count(instant), token.NEQ, field(clock, "Count")), do(clock, "Stamp", i.count(instant), i.epoch(instant))),
		code.Branch{
			If:   binary(field(clock, "Epoch"), token.EQL, i.ops.name("NoEpoch")),
			Then: append(steps{bind(i.epoch(instant), epoch)}, refused(epoch)...), Else: admitted(field(clock, "Epoch")),
		},
	}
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
