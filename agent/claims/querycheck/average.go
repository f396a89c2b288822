package querycheck

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"scaup/display"
	"scaup/internal/sql"
)

// noticeable is how far an average must be from the weighted one, as a share of the larger.
const noticeable = 0.02

func findAveragedAverages(s *scope) {
	if !s.Groups() || !slices.ContainsFunc(s.tables, func(r *relation) bool { return r.inner != nil }) {
		return
	}
	for _, call := range filter(s.totals(), isAverage) {
		if value := argument(call); value != nil && !call.Distinct && !s.weighsToo(call) {
			if w, ok := weightOf(term{s, value}); ok && !s.weighsByJoin(value) {
				s.checkAverage(call, w)
			}
		}
	}
}

// weighsToo reports whether the query knows the difference: it names the average for it, or also takes a weighted one.
func (s *scope) weighsToo(call *sql.Call) bool {
	names := namesIn(argument(call))
	return hasWord([]string{s.label(call)}, []string{"unweighted", "simple", "macro"}) ||
		slices.ContainsFunc(filter(s.totals(), isSum), func(sum *sql.Call) bool {
			summed := namesIn(argument(sum))
			return len(names) > 0 && len(summed) > 1 && indexOfName(summed, names[0]) >= 0
		})
}

// weighsByJoin reports whether a join repeats each group's value, as one back to the group's rows does.
func (s *scope) weighsByJoin(value sql.Expr) bool {
	var m measured
	m.add(s, nil, value)
	return repeater(m.routes) != nil
}

// weight is the size of the group behind an average or a ratio, as SQL in the last of the nested subqueries.
type weight struct {
	sql    string
	nested []*scope
}

// weightOf finds the weight of a term that is a group's average or ratio, however rounded or scaled.
func weightOf(t term) (weight, bool) {
	t, nested := unscaled(t)
	call, ok := t.expr.(*sql.Call)
	if !ok || len(nested) > 1 && slices.ContainsFunc(nested[:len(nested)-1], func(s *scope) bool { return !s.passesRows() }) {
		return weight{}, false
	}
	c := t.scope.c
	if value := argument(call); isAverage(call) && value != nil && !call.Distinct {
		return weight{fmt.Sprintf("count(%s) FILTER (%s)", c.sql(value), c.all(sql.Conjuncts(call.Filter))), nested}, true
	}
	above, below, ok := division(call)
	if !ok || dependenceOnWindows().holds(t) {
		return weight{}, false
	}
	part, _ := unscaled(term{t.scope, above})
	whole, _ := unscaled(term{t.scope, below})
	total, ok := whole.expr.(*sql.Call)
	if !ok || !isAdditive(total) || part.expr == whole.expr || !dependenceOn(whole.scope.totals()...).holds(part) {
		return weight{}, false
	}
	return weight{c.sql(below), nested}, true
}

// unscaled is origin that also looks through casts, rounding, NULLIF and constant factors.
func unscaled(t term) (term, []*scope) {
	var nested []*scope
	for {
		from, entered := t.origin()
		nested = append(nested, entered...)
		inner := scaledOperand(from.expr)
		if inner == nil {
			return from, nested
		}
		t = term{from.scope, inner}
	}
}

func scaledOperand(e sql.Expr) sql.Expr {
	if cast, ok := e.(*sql.Cast); ok {
		return cast.Expr
	}
	call, ok := e.(*sql.Call)
	if !ok || len(call.Args) == 0 {
		return nil
	}
	constant := func(i int) bool {
		_, ok := uncast(call.Args[i].Expr).(*sql.Constant)
		return ok
	}
	switch name, binary := call.Name(), len(call.Args) == 2; {
	case name == "round" || name == "nullif" || (name == "*" || name == "/") && binary && constant(1):
		return call.Args[0].Expr
	case name == "*" && binary && constant(0):
		return call.Args[1].Expr
	}
	return nil
}

func (s *scope) checkAverage(call *sql.Call, w weight) {
	columns, matters := s.c.spoiled(dependenceOn(call))
	if !matters {
		return
	}
	where, group := s.where()+" AND "+s.counts(call), s.groupItem()
	var p patch
	defer p.undo()
	item := w.sql + " AS probe_weight"
	if len(w.nested) > 0 {
		p.export(w.nested, w.sql, "probe_weight")
		item = "probe_weight"
	}
	query := fmt.Sprintf(`SELECT avg(probe_value) AS plain, sum(probe_value::DOUBLE * probe_weight) / sum(probe_weight) AS weighted,
		min(probe_weight), max(probe_weight) FROM %s GROUP BY probe_group HAVING min(probe_weight) >= 0 AND isfinite(plain + weighted)
		ORDER BY abs(plain - weighted) / greatest(abs(plain), abs(weighted), 1e-12) DESC LIMIT 1`,
		s.rows(where, group, s.c.sql(argument(call))+" AS probe_value", item))
	var plain, weighted, least, most float64
	if !s.measure(query, &plain, &weighted, &least, &most) || math.Abs(plain-weighted) <= noticeable*max(math.Abs(plain), math.Abs(weighted)) {
		return
	}
	// Groups that differ as little as months do are of one size to a reader.
	if most < 1.2*least {
		return
	}
	example := ""
	if len(s.keys()) > 0 {
		example = "in one row "
	}
	s.c.report(Doubt{
		Kind: AverageOfAverages,
		Text: fmt.Sprintf("%s gives equal weight to groups whose sizes run from %s to %s, so %sit is %s where the figure over all their rows is %s.",
			s.c.quote(call), rounded(least), rounded(most), example, rounded(plain), rounded(weighted)),
		Advice:  "Take the average or ratio over the underlying rows, or weight each group by its size. If each group should count the same, say so in the answer.",
		Columns: columns,
		Subject: namesIn(argument(call)),
	})
}

// rounded writes a number with its whole part, and at least four significant digits.
func rounded(x float64) string {
	if math.Abs(x) >= 1000 {
		return display.Grouped(strconv.FormatFloat(x, 'f', 0, 64))
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}
