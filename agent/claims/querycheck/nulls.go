package querycheck

import (
	"fmt"
	"slices"
	"strings"

	"scaup/internal/sql"
)

func findDroppedNulls(s *scope) {
	for _, not := range sql.Own[*sql.Operator](s.Select) {
		if in := notIn(not); in != nil {
			s.checkNotIn(in)
		}
	}
	if s.InExpr && !s.Groups() || len(s.tables) == 0 {
		return
	}
	where := sql.Conjuncts(s.Where)
	for _, condition := range filter(where, s.forgetsNull) {
		s.checkNegative(condition, where)
	}
	for _, call := range filter(sql.Aggregates(s.Select), isAdditive) {
		conditions := sql.Conjuncts(conditionOf(call))
		for _, condition := range filter(conditions, s.forgetsNull) {
			if d, ok := s.droppedNulls(condition, slices.Concat(where, conditions), []*sql.Call{unconditional(call)}); ok {
				d.Columns, _ = s.c.spoiled(dependenceOn(call))
				s.c.report(d)
			}
		}
	}
}

// notIn returns the subquery of x NOT IN (subquery), or nil.
func notIn(not *sql.Operator) *sql.Subquery {
	if not.Op == "OPERATOR_NOT" {
		if in, ok := not.Operands[0].(*sql.Subquery); ok && in.Kind == "ANY" && in.Comparison == "COMPARE_EQUAL" {
			return in
		}
	}
	return nil
}

func (s *scope) checkNotIn(in *sql.Subquery) {
	var nulls float64
	if !s.measure(fmt.Sprintf("SELECT count(*) FROM (%s) AS listed(item) WHERE item IS NULL", s.c.sql(in.Query)), &nulls) || nulls == 0 {
		return
	}
	subject := namesIn(in.Operand)
	for _, t := range sql.All[*sql.Table](in.Query) {
		subject = append(subject, t.Path.Name())
	}
	s.c.report(Doubt{
		Kind:    NullDropped,
		Text:    fmt.Sprintf("The subquery of %s NOT IN (…) gives NULL in %s, so the condition is true of no row at all.", s.c.quote(in.Operand), rowCount(nulls)),
		Advice:  "Use NOT EXISTS or an ANTI JOIN, or keep NULLs out of the subquery with IS NOT NULL.",
		Subject: subject,
	})
}

// forgetsNull reports whether a condition says what to leave out, and so reads as if it kept NULLs.
func (s *scope) forgetsNull(condition sql.Expr) bool {
	if !isNegative(condition) || mindsNull(condition) {
		return false
	}
	// Whoever leaves out the empty values does not want the NULLs either.
	if slices.ContainsFunc(sql.Own[*sql.Constant](condition), isEmptyValue) {
		return false
	}
	names := namesIn(condition)
	for _, other := range s.c.scopes {
		for _, test := range sql.Own[*sql.Operator](other.Select) {
			if test.Op == "OPERATOR_IS_NULL" && slices.ContainsFunc(namesIn(test), func(name string) bool { return indexOfName(names, name) >= 0 }) {
				return false
			}
		}
	}
	return len(names) > 0
}

func isEmptyValue(value *sql.Constant) bool {
	return slices.Contains([]string{"", "0", "n/a", "na", "unknown", "null"}, strings.ToLower(strings.TrimSpace(value.Text)))
}

func isNegative(condition sql.Expr) bool {
	switch e := condition.(type) {
	case *sql.Comparison:
		// Between two columns, <> asks for those that differ.
		return e.Op == "COMPARE_NOTEQUAL" && (len(namesIn(e.Left)) == 0 || len(namesIn(e.Right)) == 0)
	case *sql.Operator:
		if e.Op == "OPERATOR_NOT" {
			exists, ok := e.Operands[0].(*sql.Subquery)
			return !ok || exists.Kind != "EXISTS"
		}
		return e.Op == "COMPARE_NOT_IN"
	case *sql.Call:
		return strings.HasPrefix(e.Name(), "!~~")
	case *sql.Conjunction:
		return !slices.ContainsFunc(e.Operands, func(operand sql.Expr) bool { return !isNegative(operand) })
	}
	return false
}

// mindsNull reports whether an expression says what to do with a NULL.
func mindsNull(e sql.Expr) bool {
	return slices.ContainsFunc(sql.Own[sql.Expr](e), func(part sql.Expr) bool {
		switch p := part.(type) {
		case *sql.Operator:
			return p.Op == "OPERATOR_IS_NULL" || p.Op == "OPERATOR_IS_NOT_NULL" || p.Op == "OPERATOR_COALESCE"
		case *sql.Comparison:
			return strings.HasSuffix(p.Op, "DISTINCT_FROM")
		}
		return false
	})
}

func (s *scope) checkNegative(condition sql.Expr, where []sql.Expr) {
	// The NULLs would be a group of their own, and change no other.
	names := namesIn(condition)
	if len(names) == 1 && len(s.readers)+len(sql.Own[*sql.Window](s.Select)) == 0 && slices.ContainsFunc(s.keys(), func(key sql.Expr) bool {
		column, ok := key.(*sql.Column)
		return ok && sql.SameName(column.Path.Name(), names[0])
	}) {
		return
	}
	if d, ok := s.droppedNulls(condition, where, s.aggregates()); ok {
		d.Columns = s.spoiledTotals()
		s.c.report(d)
	}
}

// aggregates returns the aggregates that take the scope's rows, in its own terms. It returns nil if a row may count in another way.
func (s *scope) aggregates() []*sql.Call {
	if s.Groups() {
		return sql.Aggregates(s.Select)
	}
	var calls []*sql.Call
	for _, reader := range s.readers {
		if !reader.Groups() {
			return nil
		}
		for _, call := range sql.Aggregates(reader.Select) {
			column, ok := argument(call).(*sql.Column)
			if !ok {
				return nil
			}
			defined := reader.definitions(column)
			if len(defined) != 1 || defined[0].scope != s {
				return nil
			}
			calls = append(calls, &sql.Call{Path: call.Path, Args: []*sql.Argument{{Expr: defined[0].expr}}})
		}
	}
	return calls
}

// droppedNulls counts the rows for which one of the conditions is NULL, and which an aggregate would have taken.
func (s *scope) droppedNulls(condition sql.Expr, conditions []sql.Expr, aggregates []*sql.Call) (Doubt, bool) {
	names := namesIn(condition)
	where := "true"
	for _, other := range conditions {
		if other != condition && !s.forgetsNull(other) {
			where += " AND (" + s.c.sql(other) + ")"
			continue
		}
		if slices.Equal(namesIn(other), names) && slices.Index(conditions, other) < slices.Index(conditions, condition) {
			return Doubt{}, false // The first filter on a column speaks for all.
		}
		where += " AND (" + s.c.sql(other) + ") IS NOT FALSE"
	}
	var taken, null []string
	for _, call := range aggregates {
		taken = append(taken, s.counts(call))
	}
	if len(taken) > 0 {
		where += " AND (" + strings.Join(unique(taken), " OR ") + ")"
	}
	for _, column := range sql.Own[*sql.Column](condition) {
		null = append(null, s.c.sql(column)+" IS NULL")
	}
	lost := fmt.Sprintf("(%s) IS NULL AND (%s) AS probe_lost", s.c.sql(condition), strings.Join(null, " OR "))
	var rows, dropped float64
	if !s.measure("SELECT count(*), count(*) FILTER (probe_lost) FROM "+s.rows(where, lost), &rows, &dropped) || dropped == 0 || dropped < negligible*rows {
		return Doubt{}, false
	}
	d := Doubt{
		Kind:    NullDropped,
		Text:    fmt.Sprintf("The filter %s also leaves out the %s in which %s is NULL.", s.c.quote(condition), share(dropped, rows), strings.Join(names, " or ")),
		Advice:  fmt.Sprintf("Keep those rows with IS DISTINCT FROM or with OR %s IS NULL. If they should go, add IS NOT NULL and say so in the answer.", names[0]),
		Subject: names,
	}
	for _, r := range filter(s.tablesOf(condition), func(r *relation) bool { return r != nil }) {
		d.Subject = append(d.Subject, r.name())
		if slices.Contains(s.joins().optional, r) {
			d.Kind = JoinDrops
			d.Text = strings.TrimSuffix(d.Text, ".") + fmt.Sprintf(", as it is wherever the LEFT JOIN with %s finds no match.", r.name())
		}
	}
	return d, true
}
