package total

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
	"scaup/internal/text/lazy"
)

// addUp totals the result's own rows. s is nil unless its items are the result's columns.
func (j *job) addUp(ctx context.Context, s *sql.Select) ([]table.Cell, error) {
	if s != nil && s.Distinct() != nil {
		s = nil // An added item would change its rows.
	}
	adds := make([]bool, len(j.Result.Columns))
	for i, column := range j.Result.Columns {
		adds[i] = j.mayAdd(i) && j.nameAdds(column.Name, map[string]bool{}) && (s == nil || j.exprAdds(s.List[i], map[string]bool{}))
	}
	// parts are the numerators and denominators, which are selected after the result's own columns.
	var parts []sql.Expr
	list := make([]string, len(adds))
	for i, column := range j.Result.Columns {
		list[i] = "NULL"
		if !column.Numeric() {
			continue
		}
		if s != nil && divides(s.List[i]) {
			if text, ok := j.ratioOfSums(s.List[i], &parts); ok {
				list[i] = text
			}
		} else if text := j.ratioInRows(i, adds); text != "" {
			list[i] = text
		} else if adds[i] {
			list[i] = sumOf(i)
		}
	}
	query := j.SQL
	if len(parts) > 0 {
		wider := *s
		wider.List = slices.Concat(s.List, parts)
		if query = j.runnable(ctx, &wider); query == "" {
			return j.addUp(ctx, nil)
		}
	}
	names := make([]string, len(list)+len(parts))
	for i := range names {
		names[i] = "c" + strconv.Itoa(i)
	}
	// count(*) makes it one row even if no column has a total.
	result, err := j.db.Guarded(ctx, fmt.Sprintf("%s SELECT %s, count(*) FROM %s t(%s)",
		j.With, strings.Join(list, ", "), sqltext.Subquery(query), strings.Join(names, ", ")), 1)
	if err != nil {
		return nil, err
	}
	return result.Cells[0][:len(list)], nil
}

func sumOf(column int) string { return fmt.Sprintf("sum(c%d)", column) }

// notAnAmount matches the names of columns that hold a rate or a level. A loaded table tells no more than that.
var notAnAmount = lazy.Regexp(`(^|[\W_])(avg|average|mean|median|min|max|rate|ratio|pct|percent|percentage|share|margin|growth|per|price|` +
	`rank|score|rating|index|age|month|quarter|week|day|hour|cumulative|running)($|[\W_])|%`)

// mayAdd reports whether nothing in a column's type, format, name or values speaks against a sum.
func (j *job) mayAdd(i int) bool {
	column := j.Result.Columns[i]
	format, _ := cellfmt.ParseNumber(j.Formats.Spec(column))
	return column.Numeric() && !format.Percent && !notAnAmount().MatchString(strings.ToLower(column.Name)) &&
		!cellfmt.Ungrouped(column.Name, nil) && !looksLikeShares(j.Result.Cells, i)
}

// nameAdds reports whether each item of that name, in the query and in those beneath it, adds up.
func (j *job) nameAdds(name string, seen map[string]bool) bool {
	if seen[sql.Fold(name)] {
		return true
	}
	seen[sql.Fold(name)] = true
	for _, tree := range j.trees {
		for _, s := range sql.All[*sql.Select](tree) {
			for _, item := range s.List {
				if sql.SameName(item.As(), name) && !j.exprAdds(item, seen) {
					return false
				}
			}
		}
	}
	// The columns of a PIVOT are named by the data.
	for _, pivot := range sql.All[*sql.Pivot](j.whole) {
		if slices.ContainsFunc(pivot.Aggregates, func(e sql.Expr) bool { return !j.exprAdds(e, seen) }) {
			return false
		}
	}
	return !strings.Contains(name, "(") || strings.HasPrefix(name, "sum(") || name == "count_star()"
}

func (j *job) exprAdds(e sql.Expr, seen map[string]bool) bool {
	adds := !divides(e)
	sql.Walk(e, func(n sql.Node) bool {
		switch n := n.(type) {
		case *sql.Window:
			adds = false
		case *sql.Column:
			adds = adds && j.nameAdds(n.Path.Name(), seen)
		case *sql.Call:
			if n.IsAggregate() {
				adds = adds && !n.Distinct && slices.Contains([]string{"sum", "fsum", "count", "count_star", "count_if", "countif"}, n.Name())
				return false
			}
		}
		return adds
	})
	return adds
}

// divides reports whether an expression divides by something other than a constant, outside any aggregate.
func divides(e sql.Expr) (found bool) {
	sql.Walk(e, func(n sql.Node) bool {
		call, ok := n.(*sql.Call)
		if ok && (call.Name() == "/" || call.Name() == "//") && len(call.Args) == 2 && !isConstant(call.Args[1].Expr) {
			found = true
		}
		return !ok || !call.IsAggregate()
	})
	return found
}

func isConstant(e sql.Expr) bool {
	return len(sql.All[*sql.Column](e))+len(sql.All[*sql.Window](e))+len(sql.All[*sql.Subquery](e))+len(sql.Aggregates(e)) == 0
}

// ratioOfSums rewrites arithmetic on amounts as the same arithmetic on their sums, and adds those amounts to parts.
func (j *job) ratioOfSums(e sql.Expr, parts *[]sql.Expr) (string, bool) {
	if c, ok := e.(*sql.Constant); ok {
		return "(" + c.Text + ")", c.Kind == "INTEGER" || c.Kind == "NUMERIC"
	}
	call, isCall := e.(*sql.Call)
	switch cast, isCast := e.(*sql.Cast); {
	case isCast:
		return j.ratioOfSums(cast.Expr, parts)
	case isCall && (call.Name() == "nullif" || call.Name() == "round") && len(call.Args) == 2:
		inner, ok := j.ratioOfSums(call.Args[0].Expr, parts)
		places, constant := call.Args[1].Expr.(*sql.Constant)
		if !ok || !constant || places.Kind != "INTEGER" {
			return "", false
		}
		return call.Name() + "(" + inner + ", " + places.Text + ")", true
	case !divides(e):
		return j.sumOfPart(e, parts)
	case !isCall || len(call.Args) != 2 || !slices.Contains([]string{"+", "-", "*", "/"}, call.Name()):
		return "", false
	}
	a, b := call.Args[0].Expr, call.Args[1].Expr
	left, leftOK := j.ratioOfSums(a, parts)
	right, rightOK := j.ratioOfSums(b, parts)
	if call.Name() == "/" {
		right = "nullif(" + right + ", 0)"
	}
	// A ratio times an amount is an amount again, and a constant over an amount is no ratio of sums.
	sound := (call.Name() != "*" || isConstant(a) || isConstant(b)) && (call.Name() != "/" || !isConstant(a))
	return "(" + left + " " + call.Name() + " " + right + ")", leftOK && rightOK && sound
}

func (j *job) sumOfPart(e sql.Expr, parts *[]sql.Expr) (string, bool) {
	place := len(j.Result.Columns) + len(*parts)
	window, isWindow := e.(*sql.Window)
	if _, isSubquery := e.(*sql.Subquery); isSubquery || isWindow && isGrandSum(window) {
		// The whole of a share is the same in each row.
		*parts = append(*parts, e)
		return fmt.Sprintf("(CASE WHEN min(c%d) = max(c%[1]d) THEN min(c%[1]d) END)", place), true
	}
	if !j.exprAdds(e, map[string]bool{}) {
		return "", false
	}
	if column, ok := e.(*sql.Column); ok && notAnAmount().MatchString(sql.Fold(column.Path.Name())) {
		return "", false
	}
	*parts = append(*parts, e)
	return sumOf(place), true
}
