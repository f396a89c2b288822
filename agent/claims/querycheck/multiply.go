package querycheck

import (
	"fmt"
	"slices"
	"strings"

	"scaup/internal/sql"
)

// leastRepeated is the share of extra rows that is worth a warning.
const leastRepeated = 0.001

func findMultiplied(s *scope) {
	if !s.Groups() || !s.joinsRows() {
		return
	}
	for _, call := range filter(s.totals(), func(call *sql.Call) bool { return !call.Distinct }) {
		var m measured
		m.add(s, nil, argument(call))
		if m.unknown || isCount(call) && hasWord([]string{s.label(call)}, joinRowWords) || s.checkLookups(call, m) {
			continue
		}
		if len(m.routes) == 0 {
			s.checkRowCount(call)
		} else if by := repeater(m.routes); by != nil && !s.meansRepeats(call, m, by) {
			s.reportRepeats(call, m.routes, by, s.repeats(call, m.routes, s.groupItem()))
		}
	}
}

// meansRepeats reports whether the query seems to want the value once for each row of the table by.
func (s *scope) meansRepeats(call *sql.Call, m measured, by *relation) bool {
	one := m.routes[0].table()
	summary := one.inner != nil && one.inner.Groups()
	if one.name() == by.name() || summary && len(one.inner.keys()) == 0 {
		return true // Pairs, or one row of grand totals.
	}
	routes := s.routes()
	if !slices.ContainsFunc(routes, func(r route) bool { return repeater([]route{r}) == nil }) {
		return false // No table has one row for each row of the join.
	}
	order := func(r *relation) int {
		return slices.IndexFunc(routes, func(other route) bool { return slices.Contains(other, r) })
	}
	// A table that is joined on later describes the rows before it.
	lookedUp := order(one) > order(by)
	switch {
	case isCount(call):
		return len(labelWords(s.label(call))) > 0 && !countsRowsOf(s.label(call), one)
	case hasWord(m.names, wholeWords) && !summary:
		return false
	case isAverage(call):
		return lookedUp || hasWord(m.names, priceWords)
	default:
		return !summary && (hasWord(m.names, priceWords) || lookedUp && hasWord(m.names, perUnitWords))
	}
}

// checkLookups reports a lookup table with repeated keys, which spoils a total even if the copies fall in different groups.
func (s *scope) checkLookups(call *sql.Call, m measured) bool {
	for _, facts := range s.routes() {
		for _, l := range facts.table().scope.joins().links {
			ofLookup := len(m.routes) == 1 && m.routes[0].table() == l.to
			if l.from != facts.table() || ofLookup || l.from.name() == l.to.name() || !l.toFlawedLookup() {
				continue
			}
			if found := s.repeats(call, s.finest(facts, l), "0 AS probe_group"); found.spoil(call) {
				key := strings.Join(l.back.keyNames(), ", ")
				s.reportMultiplied(call, Doubt{
					Text: fmt.Sprintf("%s has more than one row for some values of %s, so the join counts %s of %s as %s.",
						l.to.name(), key, rowCount(found.distinct), l.from.name(), rowCount(found.rows)),
					Advice:  fmt.Sprintf("Reduce %s to one row for each %s before the join, or join on its whole key.", l.to.name(), key),
					Subject: []string{l.from.name(), l.to.name(), key},
				})
				return true
			}
		}
	}
	return false
}

// finest returns facts and the routes on its side of the link, whose rows together would be distinct but for the link.
func (s *scope) finest(facts route, l *link) []route {
	near := l.from.scope.joins().reach(l.from, func(other *link) bool { return other != l && other.to != l.to })
	return filter(s.routes(), func(r route) bool {
		return slices.Equal(r, facts) || r.table() != l.from && slices.Contains(near, r.table())
	})
}

// checkRowCount checks an aggregate that takes no table's values, such as count(*). It rightly counts the rows of the
// most detailed table, unless its name says that it counts another, or every table is repeated.
func (s *scope) checkRowCount(call *sql.Call) {
	routes := s.routes()
	var names []string
	for _, r := range routes {
		names = append(names, r.table().name())
	}
	if len(routes) < 2 || len(unique(names)) < len(names) {
		return
	}
	if named := filter(routes, func(r route) bool { return countsRowsOf(s.label(call), r.table()) }); len(named) == 1 && !isAverage(call) {
		if by := repeater(named); by != nil {
			s.reportRepeats(call, named, by, s.repeats(call, named, s.groupItem()))
		}
		return
	}
	if slices.ContainsFunc(routes, func(r route) bool {
		return len(r.table().scope.joins().links) == 0 || repeater([]route{r}) == nil
	}) {
		return
	}
	for _, r := range routes {
		if !s.repeats(call, []route{r}, s.groupItem()).spoil(call) {
			return
		}
	}
	s.reportRepeats(call, routes[:1], repeater(routes[:1]), s.repeats(call, routes[:1], s.groupItem()))
}

// repeats tells how often an aggregate takes the same row.
type repeats struct {
	rows, distinct, groups float64
	// uneven counts the groups in which some rows repeat more than others.
	uneven float64
}

func (r repeats) spoil(call *sql.Call) bool {
	return r.rows > r.distinct*(1+leastRepeated) && (r.uneven > 0 || !isAverage(call))
}

func (s *scope) repeats(call *sql.Call, routes []route, groupItem string) (found repeats) {
	counts := s.counts(call)
	var p patch
	defer p.undo()
	var ids []string
	for i, r := range routes {
		id := fmt.Sprintf("probe_row%d", i)
		var nested []*scope
		for _, step := range r[1:] {
			nested = append(nested, step.scope)
		}
		p.number(r.table(), id)
		p.export(nested, id, id)
		ids = append(ids, id)
	}
	list := strings.Join(ids, ", ")
	query := fmt.Sprintf(`SELECT sum(n), sum(d), count(*), count(*) FILTER (uneven) FROM (
		SELECT sum(n) AS n, count(*) AS d, min(n) < max(n) AS uneven FROM (
			SELECT probe_group, count(*) AS n FROM %s WHERE coalesce(%s) IS NOT NULL GROUP BY probe_group, %[2]s
		) GROUP BY probe_group)`, s.rows(s.where()+" AND "+counts, groupItem, list), list)
	if !s.measure(query, &found.rows, &found.distinct, &found.groups, &found.uneven) {
		return repeats{}
	}
	return found
}

func (s *scope) reportRepeats(call *sql.Call, routes []route, by *relation, found repeats) {
	// With one such row in each group, a count can only mean the rows joined to it.
	if !found.spoil(call) || isCount(call) && found.groups == found.distinct && len(s.keys()) > 0 {
		return
	}
	one := routes[0].table().name()
	advice := fmt.Sprintf("Aggregate %s to one row for each join key before the join, or filter with EXISTS, or aggregate a column of %[1]s.", by.name())
	if isCount(call) {
		advice = fmt.Sprintf("Count the DISTINCT keys of %s, or aggregate %s to one row for each join key before the join.", one, by.name())
	}
	s.reportMultiplied(call, Doubt{
		Text: fmt.Sprintf("The join with %s repeats rows of %s, so %s under %s are repeats.",
			by.name(), one, share(found.rows-found.distinct, found.rows), s.c.quote(call)),
		Advice:  advice,
		Subject: append([]string{one, by.name()}, namesIn(argument(call))...),
	})
}

func (s *scope) reportMultiplied(call *sql.Call, d Doubt) {
	columns, matters := s.c.spoiled(dependenceOn(call))
	if matters || slices.Contains(sql.Aggregates(s.Having), call) {
		d.Kind, d.Columns = JoinMultiplies, columns
		s.c.report(d)
	}
}
