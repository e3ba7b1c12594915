package random

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/dfgen/dfgen/generated_test/random/kit"
)

// function is an expression of it and now, and what it gives for a row.
type function[T any] struct {
	text string
	of   func(row) T
}

var fieldA = function[int]{"it.A", func(r row) int { return r.Rec.A }}

// number draws a small int that is not negative.
func (b *builder) number() function[int] {
	n := b.between(2, 4*b.scale)
	if b.oneIn(12) {
		return function[int]{fmt.Sprint(n), func(row) int { return n }}
	}
	return pick(b,
		fieldA,
		function[int]{fmt.Sprint("it.B % ", n), func(r row) int { return r.Rec.B % n }},
		function[int]{fmt.Sprint("it.Code() % ", n), func(r row) int { return r.Rec.Code() % n }},
	)
}

// measure draws an int to aggregate or order by.
func (b *builder) measure() function[int] {
	return pick(b,
		b.number(),
		function[int]{"it.B", func(r row) int { return r.Rec.B }},
		function[int]{"it.B + kit.Age(now)", func(r row) int { return r.Rec.B + r.At.Age() }},
	)
}

// condition draws a test that most rows pass.
func (b *builder) condition() function[bool] {
	n, inner := b.between(2, 5), b.scope.coordinates-1
	byTime := function[bool]{fmt.Sprint("now.Round() != ", n-1), func(r row) bool { return r.At[inner] != n-1 }}
	if b.timed {
		byTime = function[bool]{fmt.Sprintf("kit.Age(now)%%%d != 0", n), func(r row) bool { return r.At.Age()%n != 0 }}
	}
	return pick(b,
		function[bool]{fmt.Sprintf("it.B%%%d != 0", n), func(r row) bool { return r.Rec.B%n != 0 }},
		function[bool]{fmt.Sprint("it.A != ", n-1), func(r row) bool { return r.Rec.A != n-1 }},
		byTime,
	)
}

// refusal draws a test that few rows pass.
func (b *builder) refusal() function[bool] {
	n := b.between(3, 5)
	return function[bool]{fmt.Sprintf("it.B%%%d == 1", n), func(r row) bool { return r.Rec.B%n == 1 }}
}

var mentionOfIt = regexp.MustCompile(`\bit\b`)

// argument draws one of the ways to write an expression as an operator's
// function. If it can fail, refused says for which rows.
func (b *builder) argument(expression, result string) (text string, refused func(row) bool) {
	refusal, flaky := function[bool]{text: "false"}, b.faults() != "" && mentionOfIt.MatchString(expression) && !b.oneIn(3)
	if b.oneIn(8) {
		refusal = b.refusal()
	}
	if refused = refusal.of; flaky {
		expression = call("kit.Flaky", b.faults(), refusal.text, expression)
	} else if refused != nil {
		expression = call("kit.Unless", refusal.text, expression)
	}
	blocks, blocking := b.oneIn(12) || flaky && b.oneIn(6), "kit.Blocking(ctx, it)"
	if b.scope.timesOut {
		blocks, blocking = b.oneIn(2), b.faults()+".Hang(ctx, it)"
	}
	if result == "" || strings.Contains(expression, "now") || !b.oneIn(6) {
		if blocks {
			expression = mentionOfIt.ReplaceAllString(expression, blocking)
		}
		return expression, refused
	}
	parameters := "r kit.Rec"
	if blocks {
		parameters = "_ kit.Context, r kit.Rec"
	}
	if refused != nil || flaky {
		result = "(" + result + ", error)"
	}
	return fmt.Sprintf("func(%s) %s { return %s }", parameters, result, mentionOfIt.ReplaceAllString(expression, "r")), refused
}

// apply adds an operator whose call has a %s for a function. result is the
// function's Go type, or "" if the program cannot name it.
func (b *builder) apply(in *stream, call, expression, result string, meaning func(bag) bag) step {
	text, refused := b.argument(expression, result)
	return b.pipeRefusing(in, fmt.Sprintf(call, text), refused, meaning)
}

// changing is the meaning of an operator that replaces each record.
func changing(f func(row) kit.Rec) func(bag) bag {
	return perRow(func(r row) row { return rowAt(r.At, f(r)) })
}
