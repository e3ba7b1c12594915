package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// How a checkpoint is matched with a program that may have been edited since.

type operatorName struct{ name, text string }

// family drops the number that tells apart operators of one kind in one chain.
func (o operatorName) family() string {
	family, _, _ := strings.Cut(o.name, "#")
	return family
}

// pairOperators goes by name where a name is enough. Numbered operators may have
// been reordered, so they must also be written as they were.
func pairOperators(before, now []operatorName, renamed map[string]string) map[string]string {
	families := func(list []operatorName) map[string][]operatorName {
		byFamily, seen := map[string][]operatorName{}, map[string]bool{}
		for _, o := range list {
			if !seen[o.name] {
				seen[o.name], byFamily[o.family()] = true, append(byFamily[o.family()], o)
			}
		}
		return byFamily
	}
	pairs, old, candidates := map[string]string{}, families(before), families(now)
	for _, family := range slices.Sorted(maps.Keys(old)) {
		alone := len(old[family]) == 1 && len(candidates[family]) == 1
		for _, o := range old[family] {
			if i := slices.IndexFunc(candidates[family], func(other operatorName) bool { return alone || other.text == o.text }); i >= 0 {
				pairs[o.name] = candidates[family][i].name
				candidates[family] = slices.Delete(candidates[family], i, i+1)
			}
		}
	}
	// A new name is only for what would otherwise be lost, so the option can stay in a program.
	for _, o := range before {
		to := operatorName{name: renamed[o.name]}
		if i := slices.IndexFunc(candidates[to.family()], func(other operatorName) bool { return other.name == to.name }); i >= 0 && pairs[o.name] == "" {
			pairs[o.name], candidates[to.family()] = to.name, slices.Delete(candidates[to.family()], i, i+1)
		}
	}
	return pairs
}

// changedSides gives the kind of an operator that has left one side of a node and
// joined the other, or "". Its arguments are as [NodeSpec.Sides].
func changedSides(before, now string) string {
	gains := map[string][2]int{}
	count := func(sides string, delta int) {
		passed, coming, _ := strings.Cut(sides, "|")
		for side, operators := range []string{passed, coming} {
			for _, operator := range strings.Fields(operators) {
				gain := gains[operator]
				gain[side] += delta
				gains[operator] = gain
			}
		}
	}
	count(before, -1)
	count(now, 1)
	for _, operator := range slices.Sorted(maps.Keys(gains)) {
		if gain := gains[operator]; gain[0]*gain[1] < 0 {
			kind, _, _ := strings.Cut(operator, ":")
			return kind
		}
	}
	return ""
}

// queuePart starts the name of the part for a queue.
const queuePart = "on its way to "

const drainFirst = "run the program as it was and cancel it, which gives such records a second to arrive; or "

func (p *savedPart) isQueue() bool { return strings.HasPrefix(p.Name, queuePart) }

func (p *savedPart) subject() string {
	if p.isQueue() {
		return "the queued records"
	}
	return "the saved state"
}

func (p *savedPart) wayOut(operator string) string {
	if p.isQueue() {
		return drainFirst + wayOut(operator)
	}
	return wayOut(operator)
}

// requireCopies refuses waiting records of which not every worker would get one copy.
// They cannot be broadcast anew, since some workers may have read theirs.
func (p *Part) requireCopies() {
	n := p.node
	if workers, _ := n.Resumed(); n.Copies && p.saved != nil && workers != n.Worker.run.width {
		n.Fail(fmt.Errorf("%s has records waiting that were broadcast to %d workers, so they cannot move; "+
			"run with %[2]d, as the checkpoint did, and cancel that run, which gives them a second to arrive", n.Name, workers))
	}
}

func wayOut(operator string) string {
	return fmt.Sprintf("undo the edit or, to lose that, give its stream another name and pass flow.DiscardState(%q)", operator)
}
