package claims

import (
	"slices"
	"strconv"
	"strings"

	"scaup/internal/sql"
)

// trait is a set of things that a query's SQL shows of a column.
type trait uint

const (
	isCount trait = 1 << iota
	// isSubset counts only the rows that meet a condition, so it can share its noun with another count.
	isSubset
	isAmount
	// isRatio is a quotient or the mean of a condition, and isPercent one that was multiplied by 100.
	isRatio
	isPercent
	// isPoints is a difference of two percentages.
	isPoints
	isDifference
	// isChange is a difference from the row before, so its sign is a direction.
	isChange
	// isScaled was divided by a thousand or more.
	isScaled
	isExtreme
	inMinutes
	inHours
	inDays
	isEarlier
)

var traitNames = strings.Fields("count subset amount ratio percent points difference change scaled extreme minutes hours days earlier")

const anyTime = inMinutes | inHours | inDays

func (t trait) has(any trait) bool { return t&any != 0 }

func (t trait) String() string {
	var names []string
	for i, name := range traitNames {
		if t.has(1 << i) {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

func parseTrait(text string) (t trait) {
	for name := range strings.FieldsSeq(text) {
		if i := slices.Index(traitNames, name); i >= 0 {
			t |= 1 << i
		}
	}
	return t
}

// definitions holds each aliased expression of a query, in all its CTEs and subqueries.
type definitions struct {
	byAlias map[string][]sql.Expr
	known   map[sql.Expr]trait
}

// traitsOf describes the columns of a query's result.
func traitsOf(tree sql.Query, names []string) []string {
	d := definitions{byAlias: map[string][]sql.Expr{}, known: map[sql.Expr]trait{}}
	for _, block := range sql.Blocks(tree) {
		for _, item := range block.List {
			d.byAlias[sql.Fold(item.As())] = append(d.byAlias[sql.Fold(item.As())], item)
		}
	}
	delete(d.byAlias, "")
	traits := make([]string, len(names))
	top, _ := tree.(*sql.Select)
	_, isUnion := tree.(*sql.SetOperation)
	for i, name := range names {
		switch {
		case isUnion:
			// Each row may be of another kind.
		case top != nil && len(top.List) == len(names) && len(sql.Own[*sql.Star](top)) == 0:
			traits[i] = d.of(top.List[i]).String()
		default:
			traits[i] = d.named(name, nil).String()
		}
	}
	return traits
}

func (d definitions) named(name string, self sql.Expr) trait {
	for _, e := range d.byAlias[sql.Fold(name)] {
		if t := d.of(e); e != self && t != 0 {
			return t
		}
	}
	return traitOfName(name) & (isPercent | anyTime)
}

func (d definitions) of(e sql.Expr) trait {
	if t, seen := d.known[e]; seen || e == nil {
		return t
	}
	d.known[e] = 0 // An alias may name itself, as in sum(total) AS total.
	d.known[e] = d.derive(e)
	return d.known[e]
}

func (d definitions) derive(e sql.Expr) trait {
	switch e := e.(type) {
	case *sql.Column:
		return d.named(e.Path.Name(), e)
	case *sql.Cast:
		return d.of(e.Expr)
	case *sql.Case:
		return d.of(e.Whens[0].Then) | d.of(e.Else)
	case *sql.Operator:
		return d.of(e.Operands[0])
	case *sql.Subquery:
		if inner, ok := e.Query.(*sql.Select); ok && len(inner.List) == 1 {
			return d.of(inner.List[0])
		}
	case *sql.Window:
		if e.Name() == "lag" && len(e.Args) > 0 {
			return d.of(e.Args[0].Expr) | isEarlier
		}
		return d.call(e.Name(), e.Args, e.Filter)
	case *sql.Call:
		if len(e.Args) == 2 && strings.Contains("+-*//", e.Name()) {
			return d.arithmetic(e.Name(), e.Args[0].Expr, e.Args[1].Expr)
		}
		return d.call(e.Name(), e.Args, e.Filter)
	}
	return 0
}

func (d definitions) call(name string, args []*sql.Argument, filter sql.Expr) trait {
	var first sql.Expr
	if len(args) > 0 {
		first = args[0].Expr
	}
	inner := d.of(first)
	switch name {
	case "count", "count_star", "approx_count_distinct":
		if filter != nil || isCondition(first) {
			return isCount | isSubset
		}
		return isCount
	case "count_if", "countif":
		return isCount | isSubset
	case "sum":
		if isCondition(first) {
			return isCount | isSubset
		}
		if inner == 0 {
			return isAmount
		}
		return inner
	case "avg", "mean":
		if isCondition(first) {
			return isRatio
		}
		return inner &^ (isCount | isSubset)
	case "min", "max", "arg_min", "arg_max", "min_by", "max_by":
		return inner | isExtreme
	case "round", "nullif", "median", "quantile_cont", "any_value", "ifnull", "floor", "ceil", "first", "last":
		return inner
	case "abs", "-":
		return inner &^ isChange
	case "date_diff", "datediff", "date_sub":
		if part, ok := first.(*sql.Constant); ok {
			return timeUnits[strings.ToLower(part.Text)]
		}
	}
	return 0
}

// isCondition reports whether an expression is 1 or 0 by a condition.
func isCondition(e sql.Expr) bool {
	switch e := e.(type) {
	case *sql.Cast:
		return isCondition(e.Expr)
	case *sql.Case:
		return constantOf(e.Whens[0].Then) == 1
	case *sql.Comparison, *sql.Conjunction, *sql.Between:
		return true
	case *sql.Operator:
		return strings.HasSuffix(e.Op, "_NULL")
	}
	return false
}

func constantOf(e sql.Expr) float64 {
	if c, ok := e.(*sql.Constant); ok {
		value, _ := strconv.ParseFloat(strings.ReplaceAll(c.Text, "_", ""), 64) // 0 for a text
		return value
	}
	return 0
}

func (d definitions) arithmetic(op string, left, right sql.Expr) trait {
	const signed = isDifference | isChange
	a, b, x, y := d.of(left), d.of(right), constantOf(left), constantOf(right)
	switch {
	case op == "*" && (x == 100 || y == 100):
		if (a | b).has(isRatio) && (a | b).has(isPoints) {
			return isPercent | isPoints | (a|b)&signed
		}
		return isPercent | (a|b)&(signed|isRatio)
	case op == "*" && (x == 1 || y == 1):
		return a | b
	case op == "*":
		return 0
	case op == "+":
		return a & b
	case op == "-":
		return difference(a, b, x, y)
	case y >= 1000:
		return isScaled | a&signed
	case y != 0:
		return a & signed
	default:
		return isRatio | a&(signed|isPercent)&^(b&isPercent) | changeFrom(b)&isEarlier
	}
}

func changeFrom(baseline trait) trait {
	if baseline.has(isEarlier) {
		return isChange | isEarlier
	}
	return 0
}

func difference(a, b trait, x, y float64) trait {
	switch {
	case a.has(isRatio) && (y == 1 || y == 100):
		return a&^isEarlier | isDifference | changeFrom(a)&isChange
	case b.has(isRatio|isPercent) && (x == 1 || x == 100):
		return b
	case a.has(isPercent) && b.has(isPercent), a.has(isRatio) && b.has(isRatio):
		return a&(isPercent|isRatio) | isPoints | isDifference | changeFrom(b)&isChange
	default:
		return a&b&(isCount|isAmount|anyTime) | isDifference | changeFrom(b)&isChange
	}
}

// constantsOf lists what a query compares with, limits by or calls its columns. A number that it merely selects is not among them.
func constantsOf(tree sql.Query) []string {
	var texts []string
	add := func(n sql.Node) {
		for _, c := range sql.Own[*sql.Constant](n) {
			texts = append(texts, c.Text)
		}
	}
	sql.Walk(tree, func(n sql.Node) bool {
		if e, ok := n.(sql.Expr); ok {
			texts = append(texts, e.As())
		}
		switch n := n.(type) {
		case *sql.Comparison, *sql.Between, *sql.Operator, *sql.Limit, *sql.Window:
			if operator, ok := n.(*sql.Operator); !ok || strings.HasSuffix(operator.Op, "_IN") {
				add(n)
			}
		case *sql.Call:
			if name := n.Name(); strings.Contains(name, "quantile") || strings.Contains(name, "~") || strings.HasPrefix(name, "to_") {
				add(n)
			}
		case *sql.Constant:
			if n.Kind == "STRING" {
				texts = append(texts, n.Text)
			}
		}
		return true
	})
	const most = 200
	slices.Sort(texts)
	texts = slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" || len(text) > maxNameLength })
	return texts[:min(len(texts), most)]
}
