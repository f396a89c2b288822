package querycheck

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"scaup/internal/sql"
)

// leastRepeated is the share of extra rows that is worth a warning.
const leastRepeated = 0.001

// Structure cannot tell a product's price, which adds up over its sales, from an order's total, which does not
// add up over its lines. The column's name has to.
var (
	priceWords   = strings.Fields("price cost")
	perUnitWords = strings.Fields("rate unit seat capacity weight distance duration minute second millisecond calorie point credit")
	wholeWords   = strings.Fields("total amount revenue shipping freight delivery order invoice limit budget")
	countWords   = strings.Fields("n no num number of count cnt total")
)

// route leads from a scope to a table whose rows it reads, through the subqueries in which that table is joined.
type route []*relation

func (r route) table() *relation { return r[len(r)-1] }

// joinsRows reports whether the scope, or a subquery whose rows it takes as they are, has a join.
func (s *scope) joinsRows() bool {
	return len(s.tables) > 1 || slices.ContainsFunc(s.tables, (*relation).holdsJoin)
}

func (r *relation) holdsJoin() bool {
	return r.inner != nil && r.inner.passesRows() && r.inner.joinsRows()
}

// routes leads to each table that is joined into the scope's rows.
func (s *scope) routes() []route {
	var routes []route
	for _, r := range s.tables {
		switch {
		case slices.Contains(s.joins().once, r):
		case r.holdsJoin():
			for _, rest := range r.inner.routes() {
				routes = append(routes, append(route{r}, rest...))
			}
		default:
			routes = append(routes, route{r})
		}
	}
	return routes
}

// measured is what an aggregate takes its values from.
type measured struct {
	routes []route
	names  []string
	// unknown is set for a value, such as a window's, that may already allow for the repeats.
	unknown bool
}

// add finds the values in an expression. A condition only picks rows, and gives none.
func (m *measured) add(s *scope, through route, e sql.Node) {
	sql.Walk(e, func(n sql.Node) bool {
		switch n := n.(type) {
		case *sql.Window, *sql.Subquery:
			m.unknown = true
		case *sql.When:
			m.add(s, through, n.Then)
		case *sql.Column:
			m.addColumn(s, through, n)
		case *sql.Comparison, *sql.Between, *sql.Conjunction:
		case *sql.Operator:
			return n.Op == "OPERATOR_COALESCE"
		default:
			return true
		}
		return false
	})
}

func (m *measured) addColumn(s *scope, through route, column *sql.Column) {
	r, aliased := s.resolve(column)
	here := slices.Concat(through, route{r})
	switch {
	case aliased != nil:
		m.add(s, through, aliased)
	case r == nil:
		m.unknown = true
	case r.holdsJoin():
		defined := s.definitions(column)
		m.unknown = m.unknown || len(defined) == 0
		for _, t := range defined {
			m.add(t.scope, here, t.expr)
		}
	default:
		m.names = append(m.names, column.Path.Name())
		if !slices.ContainsFunc(m.routes, func(old route) bool { return slices.Equal(old, here) }) {
			m.routes = append(m.routes, here)
		}
	}
}

func findMultiplied(s *scope) {
	if !s.Groups() || !s.joinsRows() {
		return
	}
	for _, call := range filter(s.totals(), func(call *sql.Call) bool { return !call.Distinct }) {
		var m measured
		m.add(s, nil, argument(call))
		if m.unknown || s.checkLookups(call, m) {
			continue
		}
		if len(m.routes) == 0 {
			s.checkRowCount(call)
		} else if by := repeater(m.routes); by != nil && !s.meansRepeats(call, m, by) {
			s.reportRepeats(call, m.routes, by, s.repeats(call, m.routes, s.groupItem()))
		}
	}
}

// repeater returns a joined table that may have several rows for one combination of the routes' rows, or nil.
func repeater(routes []route) *relation {
	steps := slices.Concat(routes...)
	for _, step := range slices.Backward(steps) {
		s := step.scope
		g := s.joins()
		single := slices.Clone(g.once)
		for _, r := range filter(steps, func(r *relation) bool { return r.scope == s }) {
			single = append(single, g.reach(r, (*link).toOne)...)
		}
		for _, r := range slices.Concat(g.reach(step, func(*link) bool { return true }), s.tables) {
			if !slices.Contains(single, r) {
				return r
			}
		}
	}
	return nil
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
	if hasWord([]string{s.label(call)}, []string{"pair", "combination", "row", "match"}) || slices.ContainsFunc(routes, func(r route) bool {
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

// counts writes the condition under which a row makes a difference to an aggregate.
func (s *scope) counts(call *sql.Call) string {
	condition := s.c.all(sql.Conjuncts(call.Filter))
	if value := argument(call); value != nil {
		text := s.c.sql(value)
		condition += fmt.Sprintf(" AND (%s) IS NOT NULL", text)
		if isAdditive(call) && call.Name() != "count" {
			condition += fmt.Sprintf(" AND try_cast(%s AS DOUBLE) IS DISTINCT FROM 0", text)
		}
	}
	return condition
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

// countsRowsOf reports whether a name such as late_orders or order_count says that it counts the table's rows.
func countsRowsOf(label string, r *relation) bool {
	said := labelWords(label)
	name := words(r.name())
	return len(said) > 0 && len(name) > 0 && said[len(said)-1] == name[len(name)-1]
}

func labelWords(label string) []string {
	return filter(words(label), func(word string) bool { return !slices.Contains(countWords, word) })
}

// words splits a name into its words, in lower case and without a plural's s.
func words(name string) []string {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	for i, part := range parts {
		parts[i] = strings.TrimSuffix(part, "s")
	}
	return parts
}

func hasWord(names, list []string) bool {
	return slices.ContainsFunc(words(strings.Join(names, " ")), func(word string) bool { return slices.Contains(list, word) })
}
