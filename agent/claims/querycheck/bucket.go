package querycheck

import (
	"slices"
	"strings"
	"time"

	"scaup/internal/sql"
)

// bucket is an expression that puts dates into periods.
type bucket struct {
	date term
	// nested are the subqueries between the scope that uses the bucket and the one that has the date.
	nested []*scope
	unit   unit
	// cyclic is set for one such as month(date), which is a period only along with the year.
	cyclic bool
}

// bucketsOf finds the buckets in a term, and in the columns of subqueries that it names.
func bucketsOf(t term) []bucket {
	var found []bucket
	sql.Walk(t.expr, func(n sql.Node) bool {
		switch n := n.(type) {
		case *sql.Subquery, *sql.Window:
			return false
		case *sql.Case:
			found = append(found, t.scope.caseBuckets(n)...)
			return false
		case *sql.Column:
			found = append(found, t.scope.columnBuckets(n)...)
		case *sql.Cast:
			if name, ok := n.Type.(*sql.TypeName); ok && strings.EqualFold(name.Name, "date") && t.scope.hasType(n.Expr, "TIMESTAMP") {
				found = append(found, bucket{date: term{t.scope, n.Expr}, unit: day})
			}
		case *sql.Call:
			if date, u, cyclic := bucketCall(n); u != 0 && len(namesIn(date)) > 0 {
				found = append(found, bucket{date: term{t.scope, date}, unit: u, cyclic: cyclic})
				return false
			}
			// A difference of dates, such as an age, is no period.
			return !n.IsAggregate() && n.Name() != "-" && !strings.Contains(n.Name(), "diff")
		}
		return true
	})
	return found
}

// caseBuckets finds the buckets of a CASE whose every branch picks a period.
func (s *scope) caseBuckets(e *sql.Case) []bucket {
	var found []bucket
	for _, when := range e.Whens {
		picked := s.conditionBuckets(when.If)
		if len(picked) == 0 {
			return nil
		}
		found = append(found, picked...)
	}
	return found
}

func (s *scope) columnBuckets(column *sql.Column) []bucket {
	defined := s.definitions(column)
	if len(defined) == 0 {
		return s.storedBucket(column)
	}
	inner := defined[0].scope
	if len(defined) > 1 || inner != s && !inner.passesRows() {
		return nil
	}
	found := bucketsOf(defined[0])
	for i := range found {
		if inner != s {
			found[i].nested = append([]*scope{inner}, found[i].nested...)
		}
	}
	return found
}

// storedBucket recognises a column such as year that repeats a part of a date in the same table.
func (s *scope) storedBucket(column *sql.Column) []bucket {
	name := words(column.Path.Name())
	if len(name) == 0 || unitNamed(name[len(name)-1]) < month {
		return nil
	}
	u := unitNamed(name[len(name)-1])
	r, _ := s.resolve(column)
	if r == nil {
		return nil
	}
	for _, other := range r.columns() {
		if date := r.column(other.Name); other.Type == "DATE" || strings.HasPrefix(other.Type, "TIMESTAMP") {
			var agrees float64
			if s.measure("SELECT bool_and("+u.String()+"("+s.c.sql(date)+") = "+s.c.sql(column)+")::INT FROM "+r.sql(), &agrees) && agrees == 1 {
				return []bucket{{date: term{s, date}, unit: u, cyclic: u != year}}
			}
		}
	}
	return nil
}

// hasType reports whether an expression is a column whose type starts so.
func (s *scope) hasType(e sql.Expr, prefix string) bool {
	column, ok := e.(*sql.Column)
	if !ok {
		return false
	}
	r, _ := s.resolve(column)
	if r == nil {
		return false
	}
	i, columns := r.position(column.Path.Name()), r.columns()
	return 0 <= i && i < len(columns) && strings.HasPrefix(columns[i].Type, prefix)
}

func unitNamed(name string) unit {
	return unit(max(0, slices.Index(unitNames, strings.TrimSuffix(strings.TrimPrefix(strings.ToLower(name), "1 "), "s"))))
}

// bucketCall reads a call that puts a date into a period. The unit is 0 for any other.
func bucketCall(call *sql.Call) (date sql.Expr, u unit, cyclic bool) {
	if len(call.Args) == 0 {
		return nil, 0, false
	}
	first, last := call.Args[0].Expr, call.Args[len(call.Args)-1].Expr
	switch name := call.Name(); name {
	case "date_trunc", "datetrunc":
		return last, unitNamed(literal(first)), false
	case "time_bucket":
		if len(call.Args) == 2 {
			return last, intervalUnit(first), false
		}
	case "date_part", "datepart":
		u, cyclic = datePart(strings.ToLower(literal(first)))
		return last, u, cyclic
	case "strftime":
		if literal(last) == "" {
			first, last = last, first
		}
		u, cyclic = formatUnit(literal(last))
		return first, u, cyclic
	case "left", "substr", "substring":
		if literal(last) == "7" && (len(call.Args) == 2) == (name == "left") {
			return uncast(first), month, false
		}
	default:
		u, cyclic = datePart(name)
		return first, u, cyclic
	}
	return nil, 0, false
}

func datePart(name string) (u unit, cyclic bool) {
	switch name {
	case "year":
		return year, false
	case "quarter", "month", "week":
		return unitNamed(name), true
	case "monthname":
		return month, true
	case "weekofyear":
		return week, true
	case "yearweek":
		return week, false
	case "last_day":
		return month, false
	case "date":
		return day, false
	}
	return 0, false
}

func formatUnit(format string) (u unit, cyclic bool) {
	has := func(letters string) bool {
		return slices.ContainsFunc(strings.Split(strings.ReplaceAll(format, "%-", "%"), "%")[1:], func(code string) bool {
			return code != "" && strings.Contains(letters, code[:1])
		})
	}
	switch dated := has("YyG"); {
	case has("HIMSaAwuU"):
		return 0, false
	case has("dj"):
		if dated {
			return day, false
		}
	case has("WV"):
		return week, !dated
	case has("mbB"):
		return month, !dated
	case dated:
		return year, false
	}
	return 0, false
}

// intervalUnit reads INTERVAL '1 month', and INTERVAL 1 MONTH, which the parser makes a call of to_months.
func intervalUnit(e sql.Expr) unit {
	text := literal(e)
	if call, ok := e.(*sql.Call); ok {
		if counts := sql.Own[*sql.Constant](call); len(counts) == 1 {
			text = counts[0].Text + " " + strings.TrimPrefix(call.Name(), "to_")
		}
	}
	if strings.EqualFold(text, "7 days") {
		return week
	}
	return unitNamed(text)
}

func literal(e sql.Expr) string {
	if value, ok := uncast(e).(*sql.Constant); ok {
		return value.Text
	}
	return ""
}

// conditionBuckets finds the buckets of a condition that picks a period: year(date) = 2024, or a range of dates
// that starts with a period and ends with it or not at all.
func (s *scope) conditionBuckets(condition sql.Expr) []bucket {
	var found []bucket
	var date sql.Expr
	var from, to time.Time
	bound := func(e sql.Expr) time.Time {
		text := literal(e)
		t, _ := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
		return t
	}
	for _, conjunct := range sql.Conjuncts(condition) {
		switch e := conjunct.(type) {
		case *sql.Between:
			date, from, to = e.Input, bound(e.Lower), bound(e.Upper)
		case *sql.Comparison:
			if t := bound(e.Right); e.Op == "COMPARE_EQUAL" {
				found = append(found, bucketsOf(term{s, e.Left})...)
			} else if !t.IsZero() && strings.HasPrefix(e.Op, "COMPARE_GREATER") {
				date, from = e.Left, t
			} else if !t.IsZero() {
				to = t
			}
		}
	}
	for u := year; u >= month && !from.IsZero(); u-- {
		if end := u.next(from); u.start(from).Equal(from) && (to.IsZero() || to.Equal(end) || to.AddDate(0, 0, 1).Equal(end)) {
			return append(found, bucket{date: term{s, date}, unit: u})
		}
	}
	return found
}
