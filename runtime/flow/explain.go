package flow

import (
	"fmt"
	"strings"
	"time"

	"github.com/dfgen/dfgen/runtime/engine"
)

// wordings has what each kind of hold is called, and what its holder does.
var wordings = [...]struct {
	kind HoldKind
	does string
}{
	engine.HeldByCode:       {HeldByCode, "has not returned"},
	engine.HeldByCall:       {HeldByCall, "is waiting for a call to return"},
	engine.HeldByRollback:   {HeldByRollback, "is rolling back"},
	engine.HeldByInput:      {HeldByInput, "has more to read"},
	engine.HeldByMessage:    {HeldByMessage, "has records that it has yet to take"},
	engine.HeldBySilence:    {HeldBySilence, "has no record to give and has not advanced"},
	engine.HeldByCapability: {HeldByCapability, "holds a capability"},
	engine.HeldByState:      {HeldByState, "has results to come"},
}

// explain gives a hold as users see it, with its way to a node if that is not nil.
func (a *atlas) explain(held *engine.Hold, victim *engine.NodeStatus, now time.Time) *Hold {
	if held == nil {
		return nil
	}
	h := a.describe(held, now)
	if held.Cause != nil {
		h.Cause = a.describe(held.Cause, now)
		h.Text += ", because " + h.Cause.Text
	}
	if held.Advice != nil {
		h.Text += "; " + held.Advice.Error()
	}
	if h.Brief = h.Text; victim == nil {
		return h
	}
	if h.Path = a.path(h.Operator, victim); h.Operator == victim.Step {
		return h
	}
	h.Brief += "; that holds back " + a.stops[victim.Step].name()
	switch {
	case len(h.Path) > 0:
	case held.Method != "":
		h.Brief += ", which cannot start meanwhile"
	case held.Kind == engine.HeldByCode:
		h.Brief += ", which needs the same worker"
	default:
		h.Brief += ", which waits for the same stable block"
	}
	h.Text = h.Brief + a.through(h.Path)
	return h
}

func (a *atlas) describe(held *engine.Hold, now time.Time) *Hold {
	wording := wordings[held.Kind]
	h := &Hold{Kind: wording.kind, Operator: held.Node.Step, Worker: held.Worker, Untimed: held.Depth == 0, For: now.Sub(held.Since)}
	for _, frame := range held.Stack {
		h.Stack = append(h.Stack, fmt.Sprintf("%s (%s:%d)", frame.Function, frame.File, frame.Line))
	}
	subject := a.stops[h.Operator].name()
	switch held.Kind {
	case engine.HeldByCode:
		h.Operator, subject = a.running(h.Operator, held.Stack)
	case engine.HeldByCall:
		if held.Sends {
			wording.does = "is waiting for its channel to be read"
		} else if held.Method != "" {
			wording.does = "is waiting for " + held.Method + " to return"
		}
	case engine.HeldByRollback:
		place, _ := cutLast(held.Block, ": ")
		if subject = "the stable block at " + place; held.Retrial != nil {
			h.Operator = a.failing(h.Operator, held.Retrial.Err)
		}
	case engine.HeldByCapability:
		wording.does += " on ." + held.Port[strings.LastIndexByte(held.Port, '.')+1:]
	}
	var details []string
	if held.Split != "" {
		details = append(details, "in split "+held.Split)
	}
	if h.Worker >= 0 {
		details = append(details, fmt.Sprint("on worker ", h.Worker))
	}
	if held.Elsewhere {
		details = append(details, "in another process")
	}
	if !h.Untimed {
		h.Time = Time(held.Time.In(held.Depth))
		details = append(details, "at time "+h.Time.Text(held.Node.Timed))
	}
	if h.For >= 100*time.Millisecond {
		details = append(details, "for "+h.For.Truncate(100*time.Millisecond).String())
	}
	if r := held.Retrial; r != nil {
		h.Failures, h.Err, wording.does = r.Failures, r.Err, "is retrying"
		details = append(details, describeFailures(r))
	}
	h.Text = strings.Join(append([]string{subject + " " + wording.does}, details...), ", ")
	h.Brief = h.Text
	return h
}

// describeFailures keeps an error to one short line.
func describeFailures(r *engine.Retrial) string {
	last := strings.Join(strings.Fields(fmt.Sprintf("%.300v", r.Err)), " ")
	if r.Failures == 1 {
		return "after a failure (" + last + ")"
	}
	return fmt.Sprintf("after %d failures (the last: %s)", r.Failures, last)
}

// name gives, for example, "totals = count (orders.df:12:30)".
func (s *stop) name() string {
	if s.Stream != "" {
		return fmt.Sprintf("%s = %s (%s)", s.Stream, s.kind, s.place)
	}
	return fmt.Sprintf("%s (%s)", s.kind, s.place)
}

// through names the operators between a path's ends.
func (a *atlas) through(path []int) string {
	const mostNamed = 6
	if len(path) <= 2 {
		return ""
	}
	var names []string
	for _, step := range path[1 : len(path)-1] {
		if len(names) == mostNamed {
			names = append(names, fmt.Sprint(len(path)-2-mostNamed, " more"))
			break
		}
		names = append(names, a.stops[step].name())
	}
	return ", through " + strings.Join(names, ", ")
}
