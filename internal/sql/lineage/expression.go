package lineage

import (
	"slices"
	"strings"

	"scaup/internal/sql"
)

var (
	// counters give a fact about the rows, whatever their argument.
	counters = []string{"count", "count_star", "count_if", "countif", "sum", "row_number", "rank", "dense_rank",
		"percent_rank", "cume_dist", "ntile", "approx_count_distinct"}
	// blenders turn a choice among constants, such as CASE WHEN late THEN 1 ELSE 0 END, into a measure.
	blenders = []string{"avg", "mean", "favg", "fsum", "product", "stddev", "stddev_pop", "stddev_samp", "variance",
		"var_pop", "var_samp", "corr"}
	choosers = []string{"greatest", "least", "ifnull", "list_value"}
)

func (s *scope) expression(e sql.Expr) Origin {
	switch e := e.(type) {
	case *sql.Constant:
		if e.Null() {
			return Origin{}
		}
		return Origin{typed: []string{e.Text}}
	case *sql.Column:
		return s.column(e.Path)
	case *sql.Parameter:
		return data
	case *sql.Star, *sql.Positional:
		return s.from.any()
	case *sql.Cast:
		return s.expression(e.Expr)
	case *sql.Case:
		return s.choice(e)
	case *sql.Subquery:
		result := s.query(e.Query)
		if e.Kind != "SCALAR" && result.readsData {
			return data
		}
		return result.any()
	case *sql.Call:
		return s.call(e.Name(), s.arguments(e.Args))
	case *sql.Window:
		return s.call(e.Name(), s.arguments(e.Args))
	case *sql.Operator:
		if e.Op == "OPERATOR_COALESCE" || e.Op == "ARRAY_CONSTRUCTOR" {
			return either(s.operands(e)...)
		}
	}
	return derived(s.operands(e)...)
}

func (s *scope) choice(c *sql.Case) Origin {
	result := s.expression(c.Else)
	for _, when := range c.Whens {
		result = either(result, s.expression(when.Then), Origin{Varies: s.expression(when.If).Varies})
	}
	return result
}

func (s *scope) call(name string, arguments []Origin) Origin {
	constantZero := func(o Origin) bool { return !o.Varies && !o.computed && len(o.typed) == 1 && isZero(o.typed[0]) }
	switch {
	case name == "getvariable",
		slices.Contains(counters, name) && s.from.readsData,
		slices.Contains(blenders, name) && either(arguments...).Varies:
		return data
	case slices.Contains(choosers, name):
		return either(arguments...)
	case name == "*" && slices.ContainsFunc(arguments, constantZero):
		return Origin{computed: true}
	default:
		return derived(arguments...)
	}
}

// arguments leaves out a call's FILTER, ORDER BY and window, which choose or order rows but give no value.
func (s *scope) arguments(args []*sql.Argument) []Origin {
	origins := make([]Origin, len(args))
	for i, arg := range args {
		origins[i] = s.expression(arg.Expr)
	}
	return origins
}

func (s *scope) operands(e sql.Expr) []Origin {
	var origins []Origin
	for _, child := range sql.Children(e) {
		if operand, ok := child.(sql.Expr); ok {
			origins = append(origins, s.expression(operand))
		}
	}
	return origins
}

// column resolves a name from the innermost query outwards. Only then may it be a column of a real table.
func (s *scope) column(path []string) Origin {
	var unnamed []Origin
	for ; s != nil; s = s.outer {
		for _, c := range slices.Concat(s.from.columns, s.aliases) {
			if c.wild {
				unnamed = append(unnamed, c.origin)
			} else if len(path) > 0 && c.answersTo(path) {
				return c.origin
			}
		}
	}
	return derived(unnamed...)
}

func (c column) answersTo(path []string) bool {
	// A longer path is table.column or column.field.
	if len(path) > 1 && strings.EqualFold(c.table, path[0]) {
		return strings.EqualFold(c.name, path[1])
	}
	return strings.EqualFold(c.name, path[0])
}
