package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dfgen/dfgen/picture"
	"github.com/dfgen/dfgen/runtime/engine"
)

// path gives the operators from one to a node, through the waypoints that the table gave.
// It is empty if no stream leads there.
func (a *atlas) path(from int, to *engine.NodeStatus) []int {
	goals := []int{to.Step}
	for via := to.Via; via != nil; via = via.Before {
		if !via.Node.Passage {
			goals = append(goals, via.Node.Step)
		}
	}
	path := []int{from}
	for _, goal := range slices.Backward(goals) {
		path = append(path, a.leg(path[len(path)-1], goal)...)
	}
	if path[len(path)-1] != to.Step {
		return nil
	}
	return path
}

// leg gives the shortest way to an operator, without its start, or nil.
func (a *atlas) leg(from, to int) []int {
	way, known := a.legs[[2]int{from, to}]
	if known || from == to {
		return way
	}
	before := map[int]int{from: from}
	for queue := []int{from}; len(queue) > 0 && way == nil; queue = queue[1:] {
		for _, next := range a.stops[queue[0]].next {
			if _, seen := before[next]; !seen {
				before[next], queue = queue[0], append(queue, next)
			}
		}
		if _, found := before[to]; found {
			for step := to; step != from; step = before[step] {
				way = append(way, step)
			}
		}
	}
	slices.Reverse(way)
	a.legs[[2]int{from, to}] = way
	return way
}

// loopOf gives the operators that run in a node's loops: its own, those fused with
// it, and their readers, whose keys and values are worked out there.
func (a *atlas) loopOf(step int) []int {
	loop := []int{step}
	for i := 0; i < len(loop); i++ {
		if i > 0 && a.stops[loop[i]].node != nil {
			continue
		}
		for _, next := range a.stops[loop[i]].next {
			if s := &a.stops[next]; !slices.Contains(loop, next) && (s.node == nil || s.Role == picture.Stateful) {
				loop = append(loop, next)
			}
		}
	}
	return loop
}

// running tells from a stack which operator of a node's loops is running, and what
// to call it. That is vaguer if the stack leaves a choice.
func (a *atlas) running(step int, stack []engine.Frame) (operator int, name string) {
	loop, last := a.loopOf(step), len(stack)-1
	if len(loop) == 1 {
		return step, a.stops[step].name()
	}
	if last < 0 || !stack[last].InSource() {
		return step, a.stops[step].name() + ", or an operator that is fused with it,"
	}
	narrow := func(keep func(s *stop) bool) {
		if kept := slices.DeleteFunc(slices.Clone(loop), func(i int) bool { return !keep(&a.stops[i]) }); len(kept) > 0 {
			loop = kept
		}
	}
	at, line := stack[last], 0
	narrow(func(s *stop) bool { return s.file == at.File && s.line <= at.Line && !strings.HasSuffix(s.Call, "()") })
	for _, i := range loop {
		line = max(line, a.stops[i].line)
	}
	narrow(func(s *stop) bool { return s.line == line })
	// Go's traces have no columns, so the function's name must tell those on a line apart.
	if last > 0 {
		_, callee := cutLast("."+stack[last-1].Function, ".")
		narrow(func(s *stop) bool { return slices.Contains(strings.FieldsFunc(s.Call, isPunctuation), callee) })
	}
	if len(loop) > 1 {
		return loop[0], fmt.Sprintf("the code at %s:%d", at.File, at.Line)
	}
	return loop[0], a.stops[loop[0]].name()
}

// failing gives the operator of a node's loops that an error starts with, or else the node's own.
func (a *atlas) failing(step int, err error) int {
	for _, i := range a.loopOf(step) {
		if strings.HasPrefix(err.Error(), a.stops[i].Site+": ") {
			return i
		}
	}
	return step
}

func isPunctuation(r rune) bool { return strings.ContainsRune(" .,()[]{}*&!:", r) }
