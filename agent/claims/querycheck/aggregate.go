package querycheck

import (
	"fmt"
	"slices"

	"scaup/internal/sql"
)

// totals returns the sums, counts and averages that are taken over the scope's rows, here or by its readers.
func (s *scope) totals() []*sql.Call {
	if s.Groups() || s.c.late() {
		return filter(sql.Aggregates(s.Select), isTotal)
	}
	var calls []*sql.Call
	for _, reader := range unique(s.readers) {
		calls = append(calls, reader.totals()...)
	}
	return unique(calls)
}

func isSum(call *sql.Call) bool { return slices.Contains([]string{"sum", "fsum"}, call.Name()) }

func isCount(call *sql.Call) bool {
	return slices.Contains([]string{"count", "count_star", "count_if", "countif"}, call.Name())
}

func isAverage(call *sql.Call) bool {
	return slices.Contains([]string{"avg", "mean", "favg"}, call.Name())
}

func isAdditive(call *sql.Call) bool { return isSum(call) || isCount(call) }

func isTotal(call *sql.Call) bool { return isAdditive(call) || isAverage(call) }

// argument returns a call's first argument, or nil for one such as count(*).
func argument(call *sql.Call) sql.Expr {
	if len(call.Args) == 0 || expands(call.Args[0].Expr) {
		return nil
	}
	return call.Args[0].Expr
}

// label returns the alias of the item that holds the call, or "".
func (s *scope) label(call *sql.Call) string {
	for _, item := range s.List {
		if slices.Contains(sql.Aggregates(item), call) {
			return item.As()
		}
	}
	return ""
}

// conditionOf returns an aggregate's FILTER, or the condition of the CASE or if() that it takes.
func conditionOf(call *sql.Call) sql.Expr {
	if call.Filter != nil {
		return call.Filter
	}
	switch value := uncast(argument(call)).(type) {
	case *sql.Case:
		if otherwise, ok := value.Else.(*sql.Constant); ok && len(value.Whens) == 1 && (otherwise.Null() || otherwise.Text == "0") {
			return value.Whens[0].If
		}
	case *sql.Call:
		if value.Name() == "if" {
			return argument(value)
		}
	case *sql.Comparison, *sql.Conjunction, *sql.Between:
		return value
	}
	return nil
}

// unconditional returns an aggregate without what conditionOf finds in it.
func unconditional(call *sql.Call) *sql.Call {
	bare := &sql.Call{Path: call.Path}
	if call.Filter != nil {
		bare.Args = call.Args
	} else if picked, ok := uncast(argument(call)).(*sql.Case); ok {
		bare.Args = []*sql.Argument{{Expr: picked.Whens[0].Then}}
	}
	return bare
}

// counts writes the condition under which a row makes a difference to an aggregate.
func (s *scope) counts(call *sql.Call) string {
	condition := s.c.all(sql.Conjuncts(call.Filter))
	if value := argument(call); value != nil {
		text := s.c.sql(value)
		condition += fmt.Sprintf(" AND (%s) IS NOT NULL", text)
		if isAdditive(call) && call.Name() != "count" {
			condition += fmt.Sprintf(" AND try_cast(%s AS DOUBLE) IS DISTINCT FROM 0", text)
		}
	}
	return condition
}
