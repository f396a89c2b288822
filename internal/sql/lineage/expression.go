package lineage

import (
	"maps"
	"slices"
	"strings"
)

var (
	// counters give a fact about the rows, whatever their argument.
	counters = []string{"count", "count_star", "count_if", "countif", "sum", "row_number", "rank", "dense_rank",
		"percent_rank", "cume_dist", "ntile", "approx_count_distinct"}
	// blenders turn a choice among constants, such as CASE WHEN late THEN 1 ELSE 0 END, into a measure.
	blenders = []string{"avg", "mean", "favg", "fsum", "product", "stddev", "stddev_pop", "stddev_samp", "variance",
		"var_pop", "var_samp", "corr"}
	choosers = []string{"greatest", "least", "ifnull", "list_value"}
	// bystanders are the parts of an expression that choose or order rows but give no value.
	bystanders = []string{"filter", "filter_expr", "order_bys", "orders", "arg_orders", "partitions", "type_expr", "start_expr", "end_expr"}
)

func (s *scope) expression(n node) Origin {
	switch n.text("class") {
	case "CONSTANT":
		if literal := n.child("literal"); !strings.Contains(literal.text("kind"), "NULL") {
			return Origin{typed: []string{literal.text("text")}}
		}
		return Origin{}
	case "COLUMN_REF":
		return s.column(n.texts("column_names"))
	case "PARAMETER":
		return data
	case "STAR", "POSITIONAL_REFERENCE":
		return s.from.any()
	case "CAST":
		return s.expression(n.child("child"))
	case "CASE":
		return s.choice(n)
	case "SUBQUERY":
		result := s.query(n.child("subquery").child("node"))
		if n.text("subquery_type") != "SCALAR" && result.readsData {
			return data
		}
		return result.any()
	case "FUNCTION", "WINDOW":
		return s.call(strings.ToLower(n.text("function_name")), s.operands(n))
	}
	if n.text("type") == "OPERATOR_COALESCE" || n.text("type") == "ARRAY_CONSTRUCTOR" {
		return either(s.operands(n)...)
	}
	return derived(s.operands(n)...)
}

func (s *scope) choice(n node) Origin {
	result := s.expression(n.child("else_expr"))
	for _, check := range n.children("case_checks") {
		result = either(result, s.expression(check.child("then_expr")), Origin{Varies: s.expression(check.child("when_expr")).Varies})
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

// operands returns the origins of the expressions directly below n, however they are wrapped.
func (s *scope) operands(n node) []Origin {
	var origins []Origin
	for _, key := range slices.Sorted(maps.Keys(n)) {
		if slices.Contains(bystanders, key) {
			continue
		}
		for _, child := range append(n.children(key), n.child(key)) {
			if child.text("class") != "" {
				origins = append(origins, s.expression(child))
			} else {
				origins = append(origins, s.operands(child)...)
			}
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
