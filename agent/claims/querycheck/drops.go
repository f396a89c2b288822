package querycheck

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/sql"
)

// mostDropped is the share of unmatched rows above which a join is taken for a filter, as one with a table of returns is.
const mostDropped = 0.5

func findDroppedRows(s *scope) {
	if len(s.tables) < 2 || s.InExpr && !s.Groups() {
		return
	}
	totalled := len(s.totals()) > 0
	if !totalled && !slices.ContainsFunc(s.tables, (*relation).grouped) {
		return
	}
	g := s.joins()
	for _, l := range g.links {
		switch {
		case slices.Contains(g.optional, l.from):
		case slices.Contains(g.optional, l.to):
			s.checkLeftJoin(l)
		case totalled || l.from.grouped():
			s.checkInnerJoin(l)
		}
	}
}

func (r *relation) grouped() bool {
	return r.inner != nil && r.inner.Groups() && len(r.inner.totals()) > 0
}

// whole reports whether the relation has every row of a stored table.
func (r *relation) whole() bool {
	if r.query == nil {
		_, stored := r.from.(*sql.Table)
		return stored
	}
	s := r.inner
	return s != nil && s.Where == nil && s.Limit() == nil && !s.Groups() && s.Qualify == nil && len(s.tables) == 1 && s.tables[0].whole()
}

// checkInnerJoin looks for the rows of a fact table that a lookup table has no row for.
func (s *scope) checkInnerJoin(l *link) {
	g := s.joins()
	beyond := g.reach(l.to, func(next *link) bool { return next.to != l.from && !slices.Contains(g.optional, next.to) })
	// A filter on the lookup's side would drop the unmatched rows anyway.
	if l.from.name() == l.to.name() || slices.ContainsFunc(beyond, func(r *relation) bool { return !r.whole() }) ||
		slices.ContainsFunc(g.filters, func(e sql.Expr) bool { return s.reads(e, beyond) }) || s.readersFilter(beyond) ||
		!l.toOne() && !l.toFlawedLookup() {
		return
	}
	found := s.unmatched(l, []*relation{l.from})
	if near := g.reach(l.from, func(next *link) bool {
		return !slices.Contains(beyond, next.to) && !slices.Contains(g.optional, next.to)
	}); found.dropped > 0 && len(near) > 1 {
		found = s.unmatched(l, near)
	}
	if found.dropped == 0 || found.dropped < negligible*found.rows || found.dropped > mostDropped*found.rows || !s.missesRows(l, found) {
		return
	}
	key := strings.Join(l.keyNames(), ", ")
	cause := "has no match there"
	if found.null == found.dropped {
		cause = "is NULL"
	} else if found.null > 0 {
		cause = "is NULL or has no match there"
	}
	s.c.report(Doubt{
		Kind:    JoinDrops,
		Text:    fmt.Sprintf("The join with %s leaves out %s of %s, whose %s %s.", l.to.name(), share(found.dropped, found.rows), l.from.name(), key, cause),
		Advice:  fmt.Sprintf("Keep every row of %s with a LEFT JOIN to %s and label the unmatched ones, or say in the answer that they are left out.", l.from.name(), l.to.name()),
		Columns: s.spoiledTotals(),
		Subject: append([]string{l.from.name(), l.to.name()}, l.keyNames()...),
	})
}

// missesRows tells lost facts from rows that have nothing to do with the far side.
func (s *scope) missesRows(l *link, found unmatched) bool {
	if l.back.toOne() && found.null == 0 && !l.from.grouped() {
		return false // In a join of one to one, either side may be a subset by design.
	}
	// A row with no key belongs to no leader, so it takes nothing from a ranking by the lookup's rows.
	ranking := s.limited() && len(sql.Own[*sql.Window](s.Select)) == 0 &&
		slices.ContainsFunc(s.keys(), func(key sql.Expr) bool { return s.reads(key, []*relation{l.to}) })
	return !ranking || found.null < found.dropped
}

// limited reports whether a LIMIT may have kept rows out.
func (s *scope) limited() bool {
	if s.Limit() == nil {
		return false
	}
	result := s.c.result
	count, _ := strconv.Atoi(literal(s.Limit().Count))
	return result == nil || s.c.root != sql.Query(s.Select) || result.Rows >= int64(count)
}

func (s *scope) reads(e sql.Expr, tables []*relation) bool {
	return slices.ContainsFunc(s.tablesOf(e), func(r *relation) bool { return slices.Contains(tables, r) })
}

// readersFilter reports whether a query around this one filters on what the tables give.
func (s *scope) readersFilter(tables []*relation) bool {
	if len(s.readers) == 0 {
		return false
	}
	var given []sql.Expr
	for _, t := range slices.Concat(s.outputs()...) {
		if s.isRowLevel(t.expr) && s.reads(t.expr, tables) {
			given = append(given, t.expr)
		}
	}
	return s.filteredLater(dependenceOn(given...))
}

// filteredLater reports whether a query around this one filters on something dependent, other than to join.
func (s *scope) filteredLater(d *dependence) bool {
	return !s.c.late() && slices.ContainsFunc(s.readers, func(reader *scope) bool {
		return slices.ContainsFunc(reader.joins().filters, func(condition sql.Expr) bool {
			read := reader.tablesOf(condition)
			selfJoin := len(read) == 2 && read[0] != nil && read[1] != nil && read[0].name() == read[1].name()
			return !selfJoin && d.reaches(reader, condition)
		}) || reader.filteredLater(d)
	})
}

type unmatched struct{ rows, dropped, null float64 }

// unmatched counts the rows on the near side of a link that pass the joins and filters among the tables near.
func (s *scope) unmatched(l *link, near []*relation) (found unmatched) {
	g := s.joins()
	var own, shared []sql.Expr
	for _, condition := range g.filters {
		tables := s.tablesOf(condition)
		if !slices.ContainsFunc(tables, func(r *relation) bool { return r != l.from }) {
			own = append(own, condition)
		} else if !slices.ContainsFunc(tables, func(r *relation) bool { return !slices.Contains(near, r) }) {
			shared = append(shared, condition)
		}
	}
	where := s.c.all(own)
	if len(near) > 1 {
		var others []string
		for _, r := range near[1:] {
			others = append(others, r.sql())
		}
		joined := s.c.all(shared)
		for _, other := range g.links {
			if i := slices.Index(near, other.from); 0 <= i && i < slices.Index(near, other.to) {
				joined += " AND " + other.condition()
			}
		}
		where += fmt.Sprintf(" AND EXISTS (SELECT 1 FROM %s WHERE %s)", strings.Join(others, ", "), joined)
	}
	_, present := l.key()
	query := fmt.Sprintf(`SELECT count(*), count(*) FILTER (lost), count(*) FILTER (NOT present)
		FROM (SELECT NOT EXISTS (SELECT 1 FROM %s WHERE %s) AS lost, %s AS present FROM %s WHERE %s)`,
		l.to.sql(), l.condition(), present, l.from.sql(), where)
	if !s.measure(query, &found.rows, &found.dropped, &found.null) {
		return unmatched{}
	}
	return found
}

// checkLeftJoin looks for a WHERE that removes the rows which a LEFT JOIN was written to keep.
// A negative filter is left to findDroppedNulls.
func (s *scope) checkLeftJoin(l *link) {
	right := []*relation{l.to}
	var undoing, others []sql.Expr
	for _, condition := range sql.Conjuncts(s.Where) {
		switch {
		case !s.reads(condition, right):
			others = append(others, condition)
		case mindsNull(condition):
			return
		default:
			undoing = append(undoing, condition)
		}
	}
	reported := slices.ContainsFunc(s.c.doubts, func(d Doubt) bool { return d.Kind == JoinDrops && slices.Contains(d.Subject, l.to.name()) })
	if len(undoing) == 0 || reported || !s.expectsUnmatched(right) || !l.back.toOne() {
		return
	}
	key, _ := l.key()
	var rows, dropped float64
	query := fmt.Sprintf("SELECT count(*), count(*) FILTER (kept IS NOT TRUE) FROM (SELECT bool_or(probe_kept) AS kept FROM %s GROUP BY probe_key)",
		s.rows(s.c.all(others), "hash("+key+") AS probe_key", s.c.all(undoing)+" AS probe_kept"))
	if !s.measure(query, &rows, &dropped) || dropped == 0 || dropped < negligible*rows {
		return
	}
	s.c.report(Doubt{
		Kind: JoinDrops,
		Text: fmt.Sprintf("The filter %s undoes the LEFT JOIN with %s, and leaves out %s of %s that have no such match.",
			s.c.quote(undoing[0]), l.to.name(), share(dropped, rows), l.from.name()),
		Advice:  fmt.Sprintf("Move the conditions on %s from WHERE into the join's ON, or write an inner join if only matched rows are wanted.", l.to.name()),
		Columns: s.spoiledTotals(),
		Subject: append([]string{l.from.name(), l.to.name()}, namesIn(undoing[0])...),
	})
}

// expectsUnmatched reports whether the query is written for rows that have nothing on the right side:
// it turns their NULLs into something, counts their matches, or sets totals of the two sides together.
func (s *scope) expectsUnmatched(right []*relation) bool {
	if order := s.OrderBy(); s.Having != nil || s.Limit() != nil && len(order) > 0 && order[0].Descending() {
		return false // Rows with nothing would not be shown.
	}
	if slices.ContainsFunc(s.List, func(item sql.Expr) bool { return mindsNull(item) && s.reads(item, right) }) {
		return true
	}
	totals := filter(sql.Aggregates(s.Select), isTotal)
	ofRight := filter(totals, func(call *sql.Call) bool { return s.reads(call, right) })
	ofLeft := filter(totals, func(call *sql.Call) bool { return argument(call) != nil && !s.reads(call, right) })
	byLeft := len(s.keys()) > 0 && !slices.ContainsFunc(s.keys(), func(key sql.Expr) bool { return s.reads(key, right) })
	return len(ofRight) > 0 && len(ofLeft) > 0 || byLeft && slices.ContainsFunc(ofRight, isCount)
}
