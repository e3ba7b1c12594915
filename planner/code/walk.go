package code

import "slices"

// Operands gives the expressions that a step itself evaluates.
func Operands(step Step) []Expr {
	switch s := step.(type) {
	case Bind:
		return s.Values
	case Assign:
		return slices.Concat(s.Targets, s.Values)
	case Do:
		return []Expr{s.Call}
	case Branch:
		return append([]Expr{s.If}, Operands(s.Init)...)
	case Range:
		return []Expr{s.Over}
	case Return:
		return []Expr{s.Value, s.Err}
	}
	return nil
}

// Visit calls visit for an expression and those in it, but not for the steps of
// a function literal.
func Visit(expr Expr, visit func(Expr)) {
	var parts []Expr
	switch e := expr.(type) {
	case nil:
		return
	case Pasted:
		for _, hole := range e.Holes {
			parts = append(parts, hole.Value)
		}
	case Call:
		parts = append([]Expr{e.Func}, e.Args...)
	case Select:
		parts = []Expr{e.X}
	case Index:
		parts = []Expr{e.X, e.At}
	case Op:
		parts = []Expr{e.X, e.Y}
	case Composite:
		for _, field := range e.Fields {
			parts = append(parts, field.Value)
		}
	}
	visit(expr)
	for _, part := range parts {
		Visit(part, visit)
	}
}

// Walk calls visit for every expression in some steps, however deep. A declared
// variable counts as one.
func Walk(steps []Step, visit func(Expr)) {
	for _, step := range steps {
		for _, operand := range Operands(step) {
			Visit(operand, func(e Expr) {
				visit(e)
				if literal, ok := e.(*Func); ok {
					Walk(literal.Body, visit)
				}
			})
		}
		switch s := step.(type) {
		case Declare:
			visit(TypeName{s.Var.Type})
		case Branch:
			Walk(s.Then, visit)
			Walk(s.Else, visit)
		case Range:
			Walk(s.Body, visit)
		}
	}
}

// Prune drops the steps that have no effect, and marks the variables that are
// used, since Go allows no others.
func Prune(steps []Step) []Step {
	var kept []Step
	for _, step := range slices.Backward(steps) {
		switch s := step.(type) {
		case Bind:
			if s.Pure && !slices.ContainsFunc(s.Vars, func(v *Var) bool { return v.Used }) {
				continue
			}
		case Declare:
			if !s.Var.Used {
				continue
			}
		case Assign:
			// To assign to a variable is not to use it.
			s.Targets = slices.Clone(s.Targets)
			for i, target := range s.Targets {
				if v, ok := target.(*Var); ok && !v.Used {
					s.Targets[i] = nil
				}
			}
			step = s
		case Branch:
			if s.Else, s.Then = effective(Prune(s.Else)), effective(Prune(s.Then)); len(s.Then)+len(s.Else) == 0 {
				continue
			}
			step = s
		case Range:
			s.Body = Prune(s.Body)
			step = s
		}
		for _, operand := range Operands(step) {
			Visit(operand, markUsed)
		}
		kept = append(kept, step)
	}
	slices.Reverse(kept)
	return kept
}

func markUsed(expr Expr) {
	switch e := expr.(type) {
	case *Var:
		e.Used = true
	case *Func:
		e.Body = Prune(e.Body)
	}
}

// effective gives nil for steps that are only comments.
func effective(steps []Step) []Step {
	for _, step := range steps {
		if _, isComment := step.(Comment); !isComment {
			return steps
		}
	}
	return nil
}
