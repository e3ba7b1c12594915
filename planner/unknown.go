package planner

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/dsl"
)

// What to say about an operator, a stream or a port that does not exist.

// synonyms has the names that other libraries give to the operators, in lower case.
var synonyms = map[string]string{
	"groupby": "key", "keyby": "key", "union": "merge", "concat": "merge", "foreach": "sink", "output": "sink",
	"where": "filter", "aggregate": "fold", "orderby": "sort", "unique": "distinct", "peek": "inspect", "source": "input",
	"print": "sink", "println": "sink", "branch": "filter", "key_on": "key", "stateful_map": "scan", "limit": "top", "take": "top",
}

func (r *resolver) reportUnknownOperator(written dsl.Text) {
	name := written.Value
	d := r.errorf(written.Pos, "there is no operator %s", name)
	_, isType := r.Types.Scope().Lookup(name).(*types.TypeName)
	_, isFunc := r.Types.Scope().Lookup(name).(*types.Func)
	builtIn := slices.Sorted(maps.Keys(kinds))
	switch synonym := kinds[synonyms[strings.ToLower(name)]]; {
	case r.streams[name] != nil:
		d.Note("%s is a stream, so write it without parentheses", name)
	case isType:
		d.Note("to use the Go type as one, declare its ports: operator %s { in -> out }", name)
	case isFunc || r.isParam(name):
		d.Note("to call a Go function on each record, write map(%s) or sink(%[1]s)", name)
	case synonym != nil:
		d.Note("did you mean %s?", synonym.name).Note("%s", synonym.manual())
	case !suggest(d, name, slices.AppendSeq(slices.Clone(builtIn), maps.Keys(r.customKinds))):
		d.Note("the built-in ones are %s", strings.Join(builtIn, ", "))
	}
}

func (r *resolver) reportUnknownStream(written dsl.Text) {
	name := written.Value
	if r.missing[name] {
		return
	}
	r.missing[name] = true
	d := r.errorf(written.Pos, "there is no stream %s", name)
	_, isVariable := r.Types.Scope().Lookup(name).(*types.Var)
	switch likely := nearest(name, slices.Collect(maps.Keys(r.streams))); {
	case r.isParam(name):
		d.Note("%s is a parameter; to make a stream of it, write input(%[1]s)", name)
	case likely != "":
		r.excused[likely] = true
		d.Note("did you mean %s?", likely)
	case isVariable:
		d.Note("%s is a Go variable; to make a stream of it, write input(%[1]s)", name)
	case kinds[name] != nil:
		d.Note("%s is an operator, and is written %s", name, kinds[name].usage)
	}
}

func (r *resolver) reportUnknownPort(op *operator, written dsl.Text) {
	port := written.Value
	r.excused[op.name] = true
	d := r.errorf(written.Pos, "%s has no output %s", op.name, port)
	ports := slices.DeleteFunc(slices.Clone(op.kind.outputs), func(name string) bool { return name == "" })
	switch {
	case noteEarlierPort(d, op, func(earlier *operator) bool { return earlier.output(port) != nil }):
	case token.IsExported(port) && nearest(port, ports) == "":
		d.Note("for a field of its records, write %s | map(it.%s)", op.name, port)
	default:
		offer(d, port, ports)
	}
}

// noteEarlierPort reports whether an earlier operator of op's chain has the port that op lacks.
func noteEarlierPort(d *dsl.Diagnostic, op *operator, has func(*operator) bool) bool {
	for earlier := op.previous; earlier != nil; earlier = earlier.previous {
		if has(earlier) {
			d.Note("%s: this %s has one, but a name stands for the last operator of its chain", earlier.pos(), earlier.kind.name).
				Note("end a named chain there")
			return true
		}
	}
	return false
}

// whyAbsent has the reasons for which an operator can lack a port that its kind has.
var whyAbsent = map[string]string{
	"failed": "cannot give an error",
	"late":   "has no time:",
	"rest":   "has no limit:",
	"final":  "is not in a loop with \"over: epoch\"",
}

func (p *planning) reportAbsentPort(out *output) {
	op := out.op
	d := p.errorf(out.readers[0].pos, "%s has no output %s, because its %s %s", op.name, out.name, op.kind.name, whyAbsent[out.name])
	noteEarlierPort(d, op, func(earlier *operator) bool {
		other := earlier.output(out.name)
		return other != nil && other.record != nil
	})
}
