package claims

import (
	"scaup/internal/data/report/formula"
)

// operation is the kind of arithmetic that a model may have done in its head.
type operation int

const (
	total operation = iota
	subtraction
	relativeChange
	quotient
	product
	otherOperation
)

// How plainly the words name a calculation's operands. The vaguer they are, the more digits must agree.
const (
	// tierQuoted operands are figures of the same passage, or of the table above.
	tierQuoted = iota
	// tierNamed operands are in rows that the passage names.
	tierNamed
	// tierImplied operands are any others.
	tierImplied
)

// calc is a calculation on cells.
type calc struct {
	operation
	expr  formula.Expr
	value float64
	// first is the cell that it starts with, and cells are all those that it reads one by one.
	first cell
	cells []cell
	tier  int
	// oriented is set if the words say which operand is the baseline, so that the sign is a direction.
	oriented bool
	// reversed is set if it takes the later period from the earlier, and summed if it adds rows up.
	reversed, summed bool
	// byTime is set if only the order of two periods orients it.
	byTime bool
	// ofShares is set for a sum or difference of percentages.
	ofShares bool
}

// apply returns f with the formula and the value of f op g, where op is one of + - * /.
func (f calc) apply(op string, g calc) calc {
	f.expr = formula.Call(op, f.expr, g.expr)
	switch op {
	case "+":
		f.value += g.value
	case "-":
		f.value -= g.value
	case "*":
		f.value *= g.value
	default:
		f.value /= g.value
	}
	return f
}

// changeFrom is the relative change from a baseline to f.
func (f calc) changeFrom(baseline calc) calc { return f.apply("/", baseline).apply("-", constant(1)) }

func constant(value float64) calc { return calc{expr: formula.Number(value), value: value} }

// operand is a cell, or a sum of cells, with what the sentence says of it.
type operand struct {
	calc
	baseline bool
	// earlier is set if it is the baseline only for being the earlier period.
	earlier bool
}

func cellOperand(c cell, baseline bool) operand {
	return operand{calc{expr: c.expr(), value: c.number(), first: c, cells: []cell{c}, ofShares: c.columnInfo().isShare()}, baseline, false}
}

// calcOf describes arithmetic that the model cited.
func (t *reader) calcOf(e formula.Expr) *calc {
	f := &calc{operation: otherOperation, expr: e, tier: tierQuoted}
	for _, ref := range e.Refs() {
		if c := t.results.cellOf(formula.Expr{Ref: ref}); c.Result != nil {
			f.cells = append(f.cells, c)
		}
	}
	switch {
	case e.Op == "-" && len(f.cells) == 2 && e.Args[0].IsRef() && e.Args[1].IsRef():
		f.operation, f.ofShares = subtraction, f.cells[0].columnInfo().isShare() && f.cells[1].columnInfo().isShare()
		if a, b := f.cells[0], f.cells[1]; a.in(0) == b.in(0) && a.timeColumn >= 0 {
			periods := a.Columns[a.timeColumn].periods
			f.oriented, f.byTime, f.reversed = true, true, periods[a.row].before(periods[b.row])
		}
	case e.Op == "-" && e.Args[0].Op == "/" && e.Args[1].Constant == "1", e.Op == "/" && e.Args[0].Op == "-":
		f.operation, f.oriented = relativeChange, len(f.cells) >= 2 && (e.Op == "-" || f.cells[len(f.cells)-1] == f.cells[1])
	}
	return f
}

func (f *calc) unitMismatch(c *claim) string {
	if f.operation == subtraction && f.ofShares && c.percent() && !c.points {
		return "a difference of two percentages is in points, not percent"
	}
	if f.operation == relativeChange && c.points {
		return "a relative change is in percent, not points"
	}
	return ""
}

// shiftsFor lists the powers of ten by which a calculation may be the figure. There are none if the words ask for other arithmetic.
func (f *calc) shiftsFor(c *claim, directed bool) []int {
	shares := []int{0}
	if f.first.Result != nil && f.first.columnInfo().IsFraction() {
		shares = []int{2}
	}
	switch {
	case c.times:
		return shiftsIf(f.operation == quotient, 0)
	case c.outOf > 0:
		return shiftsIf(f.operation == quotient, 2)
	case c.points:
		return append(shiftsIf(f.operation == subtraction, shares...), shiftsIf(f.operation == quotient && len(f.cells) == 1, 2)...)
	case c.percent() && f.ofShares:
		return shiftsIf(f.operation == total && !directed || f.operation == subtraction, shares...)
	case c.percent():
		return shiftsIf(f.operation == relativeChange || f.operation == quotient && !directed, 2)
	case c.physical != "" && c.unit == "":
		return shiftsIf(f.operation != relativeChange, c.shifts()...)
	case c.unitInCaption:
		return shiftsIf(f.operation != relativeChange, c.shifts()...)
	default:
		return shiftsIf(f.operation == subtraction || f.operation != relativeChange && !directed, -powers[c.unit])
	}
}

func shiftsIf(holds bool, shifts ...int) []int {
	if holds {
		return shifts
	}
	return nil
}
