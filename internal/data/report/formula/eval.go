package formula

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

// maxValueLength bounds one value in prose.
const maxValueLength = 10_000

// Value is what a formula gives.
type Value struct {
	table.Cell
	// From is the cell that the value is or, for arithmetic, starts with, by its place. It has no Row for
	// a whole column or a count, and no Name for a constant or a variable.
	From   Ref
	Column table.Column
}

func (v Value) String() string { return v.TextOrNull() }

// Format writes the value. Beside the formats of cells, rose|fell chooses a word by the sign.
func (v Value) Format(format string) (string, error) {
	if v.Null || format == Worded {
		return v.String(), nil
	}
	if len(v.Text) > maxValueLength {
		return "", errors.New("the value is longer than 10,000 bytes. Shorten it in the query, as with left()")
	}
	if positive, negative, isChoice := choices(format); isChoice {
		if _, err := v.exact(); err != nil {
			return "", err
		}
		if v.Float() < 0 {
			return negative, nil
		}
		return positive, nil
	}
	apply, err := cellfmt.Parse(format)
	if err != nil {
		return "", err
	}
	return apply(v.Text)
}

// IsChoice reports whether a format gives one of two words.
func IsChoice(format string) bool {
	_, _, isChoice := choices(format)
	return isChoice
}

func choices(format string) (positive, negative string, isChoice bool) {
	positive, negative, isChoice = strings.Cut(format, "|")
	return positive, negative, isChoice && positive != "" && negative != "" && !strings.ContainsAny(format, "%0123456789")
}

// exact keeps the digits of decimals and of large integers, which a float would lose.
func (v Value) exact() (*big.Rat, error) {
	const longest = 400
	if value := v.Float(); len(v.Text) < longest && !math.IsNaN(value) && !math.IsInf(value, 0) {
		if value == 0 {
			return new(big.Rat), nil
		}
		if x, ok := new(big.Rat).SetString(v.Text); ok {
			return x, nil
		}
	}
	return nil, fmt.Errorf("%.40q is not a number", v.String())
}

func (v Value) with(x *big.Rat) Value {
	// Enough for any format, and for a quotient to keep its leading digits.
	const places = 12
	digits, terminates := x.FloatPrec()
	if !terminates || digits > places {
		digits = places + max(0, len(x.Denom().String())-len(x.Num().String()))
	}
	v.Cell = table.Cell{Text: x.FloatString(digits)}
	return v
}

// Eval works out a value. As in SQL, arithmetic on NULL and division by zero give NULL.
func (s *Scope) Eval(e Expr) (Value, error) {
	switch {
	case e.Op == "" && e.Name == "":
		return Value{Cell: table.Cell{Text: e.Constant}}, nil
	case e.Op == "" && !e.IsCell():
		cell, err := s.Variable(e.Name)
		return Value{Cell: cell}, err
	case e.Op == "":
		at, t, err := s.Resolve(e.Ref)
		if err != nil {
			return Value{}, err
		}
		return Value{Cell: t.Cells[at.Row-1][at.Position-1], From: at, Column: t.Columns[at.Position-1]}, nil
	case e.Op == Count:
		return s.count(e.Args[0].Name)
	case e.IsAggregate():
		return s.aggregate(e.Op, e.Args[0].Ref)
	case e.Op == RowNumber:
		v, err := s.Eval(e.Args[0])
		return Value{Cell: table.Cell{Text: strconv.Itoa(v.From.Row)}}, err
	case e.Op == Abs || precedence[e.Op] > 1:
		return s.arithmetic(e)
	default:
		return Value{}, fmt.Errorf("%s is a condition, not a value. Write {{while %[1]s}}", e)
	}
}

func (s *Scope) count(query string) (Value, error) {
	t, err := s.Table(query)
	if err != nil {
		return Value{}, err
	}
	if !t.Exact {
		return Value{}, fmt.Errorf("the rows of %s were not all counted. Use count(*) in a query", query)
	}
	return Value{Cell: table.Cell{Text: strconv.FormatInt(t.Rows, 10)}, From: Ref{Name: query}}, nil
}

func (s *Scope) arithmetic(e Expr) (Value, error) {
	var result Value
	var operands []*big.Rat
	null := false
	for _, arg := range e.Args {
		v, err := s.Eval(arg)
		if err != nil {
			return v, err
		}
		if result.From.Name == "" {
			result = v
		}
		x, err := v.exact()
		if null = null || v.Null; err != nil && !v.Null {
			return v, err
		}
		operands = append(operands, x)
	}
	if null || e.Op == "/" && operands[1].Sign() == 0 {
		result.Cell = table.Cell{Null: true}
		return result, nil
	}
	x := operands[0]
	switch e.Op {
	case "+":
		x.Add(x, operands[1])
	case "-":
		x.Sub(x, operands[1])
	case "*":
		x.Mul(x, operands[1])
	case "/":
		x.Quo(x, operands[1])
	default:
		x.Abs(x)
	}
	return result.with(x), nil
}

// Rows returns the first and last row, from 1, that a reference to a column or a range of it stands for.
func (s *Scope) Rows(r Ref) (t *table.Table, first, last int, err error) {
	if t, err = s.Table(r.Name); err != nil {
		return nil, 0, 0, err
	}
	if r.LastRow > 0 && r.LastRow <= len(t.Cells) {
		return t, r.Row, r.LastRow, nil
	}
	if !t.Whole() {
		return nil, 0, 0, tooLong(r.Name, t)
	}
	return t, max(r.Row, 1), len(t.Cells), nil
}

func (s *Scope) aggregate(op string, r Ref) (Value, error) {
	if len(r.Where) > 0 || r.Row != 0 && !r.Each {
		return Value{}, fmt.Errorf("%s() takes a column, as in %[1]s(top.total), or a range of it, as in %[1]s(top[1..3].total)", op)
	}
	t, first, last, err := s.Rows(r)
	if err != nil {
		return Value{}, err
	}
	column, err := columnOf(r.Name, t, r.Column, r.Position)
	if err != nil {
		return Value{}, err
	}
	result := Value{Cell: table.Cell{Null: true}, From: Ref{Name: r.Name, Position: column + 1}, Column: t.Columns[column]}
	sum, count := new(big.Rat), int64(0)
	for _, row := range t.Cells[min(first-1, last):last] {
		v := Value{Cell: row[column]}
		switch {
		case v.Null:
		case op == Sum || op == Avg:
			x, err := v.exact()
			if err != nil {
				return Value{}, err
			}
			sum.Add(sum, x)
			count++
		case result.Null || (compare(v.Cell, result.Cell) > 0) == (op == Max):
			result.Cell = v.Cell
		}
	}
	if count == 0 {
		return result, nil
	}
	if op == Avg {
		sum.Quo(sum, big.NewRat(count, 1))
	}
	return result.with(sum), nil
}
