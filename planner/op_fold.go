package planner

import (
	"go/token"
	"go/types"

	"github.com/dfgen/dfgen/dsl"
	"github.com/dfgen/dfgen/planner/code"
)

// The aggregates. Each says how to fold, and fold.go does the rest.
var foldKinds = []*kind{
	aggregate(checkCount, kind{
		name: "count", usage: "count()", doc: "Gives the number of records, as an `int64`.",
		entry: entry{
			gives:   "int64",
			example: `input([]string{"a", "b", "c"}, every: 2) | count() | sink(fmt.Println(now, it))`,
			prints:  "0 2, 1 1",
		},
	}),
	aggregate(checkSum, kind{
		name: "sum", usage: "sum(f)", doc: "Gives the sum of what `f` gives.", args: 1,
		entry: entry{
			gives:   "V",
			example: `input([]int{5, 2, 4}, every: 1) | sum(it, over: all) | sink(fmt.Println)`,
			prints:  "5, 7, 11",
		},
	}),
	aggregate(checkExtreme("Min", token.LSS), kind{
		name: "min", usage: "min(f)", doc: "Gives the least of what `f` gives.", args: 1,
		entry: entry{
			gives:   "V",
			details: "`f` gives anything that [`sort`](#sort) can order.",
			example: `input([]string{"to", "not"}) | min(len(it)) | sink(fmt.Println)`,
			prints:  "2",
		},
	}),
	aggregate(checkExtreme("Max", token.GTR), kind{
		name: "max", usage: "max(f)", doc: "Gives the greatest of what `f` gives.", args: 1,
		entry: entry{
			gives:   "V",
			details: "`f` gives anything that [`sort`](#sort) can order.",
			example: `input([]string{"to", "not"}) | max(it) | sink(fmt.Println)`,
			prints:  "to",
		},
	}),
	aggregate(checkReduce, kind{
		name: "reduce", usage: "reduce(func(T, T) T)", doc: "Combines the records with an associative and commutative function.", args: 1,
		entry: entry{
			gives:   "T",
			details: "The function may take a context or a time first, or return an `error` too. Every record is then exchanged.",
			example: `input([]int{2, 3, 4}) | reduce(func(a, b int) int { return a * b }) | sink(fmt.Println)`,
			prints:  "24",
		},
	}),
	aggregate(checkFold, kind{
		name: "fold", usage: "fold(func(*A, T))", doc: "Folds the records into a value that starts as zero.", args: 1,
		options: []option{
			{"merge: func(*A, A)", "Adds one accumulator to another. Each worker can then fold its own records before they are exchanged, as the " +
				"other aggregates do."},
		},
		entry: entry{
			gives: "A",
			details: "The function may take a context or a time first, or return an `error`. Every record is then exchanged.\n\n" +
				"An accumulator is moved in memory, so it cannot hold a `strings.Builder` or a `list.List` by value, and a `join` " +
				"that reads it may move its slices too. With `over:`, one that has been emitted is copied before it is changed: " +
				"by its method `Clone() A` if there is one, and otherwise by following slices, maps and pointers, also those to " +
				"records.",
			example: `input([]int{1, 2, 3}) | fold(func(odd *[2]int, n int) { odd[n%2]++ }) | sink(fmt.Println)`,
			prints:  "[1 2]",
		},
	}),
}

// aggregate completes an entry with what all aggregates share.
func aggregate(check func(*planning, *operator) *folding, k kind) *kind {
	k.inputs, k.outputs, k.summarise = piped, []string{"out", "final", "failed"}, summariseFold
	k.options = append(k.options,
		option{"over: epoch", "Keeps each key's value [across times](time.md#state-across-times), and gives it at each time that changes it. Also `over: all`."},
		option{"ttl: d", "Forgets a key `d` after its last record. Its value then starts again, and is given even if it equals the last. Needs " +
			"`over: all` and [event time](time.md#event-time)."})
	k.check = func(p *planning, op *operator) bool {
		op.foldTime = p.timeParam()
		f := check(p, op)
		return f != nil && p.lowerFold(op, f)
	}
	return &k
}

func addTo(total, value, _ code.Expr) code.Step {
	return code.Assign{Targets: []code.Expr{total}, Op: token.ADD_ASSIGN, Values: []code.Expr{value}}
}

func checkCount(*planning, *operator) *folding {
	return &folding{value: int64Type, total: int64Type, constant: convert(number(1), intType, int64Type), add: addTo, merge: addTo}
}

func checkSum(p *planning, op *operator) *folding {
	f := p.oneResult(op, op.args[0])
	if f == nil {
		return nil
	}
	if !isBasic(f.result(), types.IsNumeric) {
		p.errorf(f.Pos, "sum needs a number, but %s gives %s", f.subject(), f.result()).Note("to combine other values, use reduce or fold")
		return nil
	}
	return &folding{value: f.result(), total: f.result(), extract: f, add: addTo, merge: addTo}
}

func checkExtreme(name string, beats token.Token) func(*planning, *operator) *folding {
	return func(p *planning, op *operator) *folding {
		f := p.ordered(op)
		if f == nil {
			return nil
		}
		keep := func(total, value, _ code.Expr) code.Step {
			if isBasic(f.result(), types.IsOrdered) {
				return assign(p.runtime.ops.call(name, total, value), total)
			}
			return when(binary(call(p.comparer(f.result()), value, total), beats, number(0)), assign(value, total))
		}
		return &folding{value: f.result(), total: f.result(), extract: f, add: keep, merge: keep, startsFromFirst: true}
	}
}

// foldFunction types an argument that must be a function of two values.
func (p *planning) foldFunction(op *operator, arg *dsl.Arg, usage string, args func(*types.Signature) []types.Type) *function {
	e := p.goExpr(arg.Text, op.record())
	if e == nil {
		return nil
	}
	var given []types.Type
	if signature := signatureOf(e.Type); !e.mentions["it"] && (e.IsBuiltin() || e.IsValue() && signature != nil && signature.Params().Len() >= 2) {
		given = args(signature)
	}
	if given == nil {
		p.errorf(e.Pos, "%s needs a %s here, which %s is not", op.kind.name, usage, e.subject())
		return nil
	}
	f := p.asCall(op, e, given...)
	if f != nil {
		f.blocks = f.blocks || e.mentions["ctx"]
	}
	return f
}

// folds gives the code that applies a function of foldFunction's.
func (p *planning) folds(op *operator, f *function, total, value code.Expr) code.Expr {
	return p.expr(f, op.foldTime, op.scope.depth, total, value)
}

// isPlain reports whether a function can run anywhere: in another node's loop, or on partial results.
func (f *function) isPlain() bool { return !f.fallible && len(f.leads)+len(f.mentions) == 0 }

func checkReduce(p *planning, op *operator) *folding {
	t := op.record()
	usage := "func(" + p.describe(t) + ", " + p.describe(t) + ") " + p.describe(t)
	f := p.foldFunction(op, op.args[0], usage, func(*types.Signature) []types.Type { return []types.Type{t, t} })
	if f == nil {
		return nil
	}
	if len(f.results) != 1 || !types.AssignableTo(f.result(), t) {
		p.errorf(f.Pos, "reduce needs a %s, but %s gives no %s", usage, f.subject(), t)
		return nil
	}
	p.mayFail(op, f)
	combine := func(total, value, err code.Expr) code.Step {
		if f.fallible {
			return assign(p.folds(op, f, total, value), total, err)
		}
		return assign(p.folds(op, f, total, value), total)
	}
	return &folding{value: t, total: t, add: combine, merge: combine, startsFromFirst: true, function: f}
}

// accumulating types a first argument that changes a value through a pointer, and gives that value's type.
func (p *planning) accumulating(op *operator, usage string) (*function, types.Type) {
	var total types.Type
	f := p.foldFunction(op, op.args[0], usage, func(signature *types.Signature) []types.Type {
		if total = accumulatorOf(signature, op.record()); total == nil {
			return nil
		}
		return []types.Type{types.NewPointer(total), op.record()}
	})
	if f == nil {
		return nil, nil
	}
	if part := p.immovable(total); part != nil {
		p.errorf(f.Pos, "an accumulator is moved as its table grows, which would break a %s", part).
			Note("hold a pointer to one in a struct, or use a slice")
		return nil, nil
	}
	return f, total
}

func checkFold(p *planning, op *operator) *folding {
	t := op.record()
	f, total := p.accumulating(op, "func(*A, "+p.describe(t)+")")
	if f == nil || !p.givesNothing(op, f) {
		return nil
	}
	p.mayFail(op, f)
	folding := &folding{value: t, total: total, add: p.inPlace(op, f), inPlace: true, function: f}
	if arg := op.options["merge"]; arg != nil {
		usage := "func(*" + p.describe(total) + ", " + p.describe(total) + ")"
		merge := p.foldFunction(op, arg, usage, func(*types.Signature) []types.Type { return []types.Type{types.NewPointer(total), total} })
		if merge == nil || !p.givesNothing(op, merge) {
			return nil
		}
		if !merge.isPlain() {
			p.errorf(merge.Pos, "merge: combines partial results, not records, so it cannot give an error or use now or ctx")
			return nil
		}
		folding.merge = p.inPlace(op, merge)
	}
	return folding
}

// immovable gives a part of a value that points to itself, or nil.
func (p *planning) immovable(t types.Type) types.Type {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		switch named.String() {
		case "strings.Builder", "container/list.List", "container/ring.Ring":
			return t
		}
	}
	parts, _ := p.parts(t)
	for _, part := range parts {
		if culprit := p.immovable(part.typ); culprit != nil {
			return culprit
		}
	}
	return nil
}

// accumulatorOf gives A for a func(*A, T). A generic one may take T as its one type argument.
func accumulatorOf(signature *types.Signature, record types.Type) types.Type {
	if signature == nil {
		return nil
	}
	last := signature.Params().Len() - 1
	if generic := signature.TypeParams(); generic.Len() > 0 {
		if generic.Len() > 1 || signature.Params().At(last).Type() != generic.At(0) {
			return nil
		}
		instance, _ := types.Instantiate(nil, signature, []types.Type{record}, false)
		signature = signatureOf(instance)
	}
	if pointer, ok := signature.Params().At(last - 1).Type().Underlying().(*types.Pointer); ok {
		return pointer.Elem()
	}
	return nil
}

func (p *planning) givesNothing(op *operator, f *function) bool {
	if f.forEffect(); len(f.results) > 0 {
		p.errorf(f.Pos, "%s would lose what %s returns", op.kind.name, f.subject()).Note("change the accumulator through its pointer, and return nothing or an error")
	}
	return len(f.results) == 0
}

func (p *planning) inPlace(op *operator, f *function) accumulate {
	return func(total, value, err code.Expr) code.Step {
		if f.fallible {
			return assign(p.folds(op, f, address(total), value), err)
		}
		return code.Do{Call: p.folds(op, f, address(total), value)}
	}
}
