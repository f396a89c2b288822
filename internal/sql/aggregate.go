package sql

import (
	"slices"
	"strconv"
	"strings"
)

// aggregates are DuckDB's aggregate functions, and its macros over them. The parser does not tell them from other calls.
const aggregates = ` any_value approx_count_distinct approx_quantile approx_top_k arbitrary arg_max arg_max_null
 arg_max_nulls_last arg_min arg_min_null arg_min_nulls_last argmax argmin array_agg avg bit_and bit_or bit_xor
 bitstring_agg bool_and bool_or combine_aggr corr count count_if count_star countif covar_pop covar_samp decimal_average
 entropy favg first fsum geomean geometric_mean group_concat histogram histogram_exact json_group_array json_group_object
 json_group_structure kahan_sum kurtosis kurtosis_pop last list listagg lttb mad max max_by mean median min min_by mode
 product quantile quantile_cont quantile_disc regr_avgx regr_avgy regr_count regr_intercept regr_r2 regr_slope regr_sxx
 regr_sxy regr_syy reservoir_quantile sem skewness stddev stddev_pop stddev_samp string_agg sum sum_no_overflow sumkahan
 var_pop var_samp variance variant_group_array variant_group_object wavg weighted_avg`

var aggregateNames = strings.Fields(aggregates)

// IsAggregate reports whether the call is of one of DuckDB's own aggregates.
func (c *Call) IsAggregate() bool { return slices.Contains(aggregateNames, c.Name()) }

// Aggregates returns the aggregate calls at and below n, in its own query block.
func Aggregates(n Node) []*Call {
	return slices.DeleteFunc(Own[*Call](n), func(c *Call) bool { return !c.IsAggregate() })
}

// Groups reports whether the SELECT gives a row for each group, or one for all its rows.
func (s *Select) Groups() bool {
	return len(s.GroupSets) > 0 || s.Grouping == "FORCE_AGGREGATES" || s.Having != nil ||
		slices.ContainsFunc(s.List, func(item Expr) bool { return len(Aggregates(item)) > 0 })
}

// GroupKeys returns what the SELECT groups by, with ALL and positions replaced by the items that they stand for.
// An alias stays a *Column, since a column of that name would come first.
func (s *Select) GroupKeys() []Expr {
	if s.Grouping == "FORCE_AGGREGATES" {
		return slices.DeleteFunc(slices.Clone(s.List), func(item Expr) bool {
			return len(Aggregates(item)) > 0 || len(Own[*Window](item)) > 0 || len(Own[*Column](item))+len(Own[*Star](item)) == 0
		})
	}
	keys := slices.Clone(s.GroupBy)
	for i, key := range keys {
		if position := Position(key); 0 < position && position <= len(s.List) {
			keys[i] = s.List[position-1]
		}
	}
	return keys
}

// Position returns the column, from 1, that a key of GROUP BY or ORDER BY gives by number, or 0.
func Position(key Expr) int {
	switch k := key.(type) {
	case *Positional:
		return k.Index
	case *Constant:
		if n, err := strconv.Atoi(k.Text); err == nil && k.Kind == "INTEGER" {
			return n
		}
	}
	return 0
}
