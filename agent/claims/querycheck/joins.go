package querycheck

import (
	"fmt"
	"slices"
	"strings"

	"scaup/internal/sql"
)

// joinGraph is how the tables of one FROM are joined.
type joinGraph struct {
	// links holds each equality join twice, once from each side.
	links []*link
	// filters are the other conditions of WHERE and of inner joins.
	filters []sql.Expr
	// optional tables may be all NULL in a row. Those of a SEMI, ANTI or ASOF join match at most once.
	optional, once []*relation
}

// link says that fromKeys equal toKeys.
type link struct {
	from, to         *relation
	fromKeys, toKeys []sql.Expr
	back             *link
}

func (s *scope) joins() *joinGraph {
	if s.graph == nil {
		s.graph = &joinGraph{}
		for _, join := range sql.Own[*sql.Join](s.From) {
			s.addJoin(join)
		}
		s.addConditions(s.Where, true)
	}
	return s.graph
}

func (s *scope) under(from sql.From) []*relation {
	leaves := sql.Leaves(from)
	return filter(s.tables, func(r *relation) bool { return slices.Contains(leaves, r.from) })
}

func (s *scope) addJoin(join *sql.Join) {
	g, left, right := s.graph, s.under(join.Left), s.under(join.Right)
	if join.Kind == "LEFT" || join.Kind == "FULL" {
		g.optional = append(g.optional, right...)
	}
	if join.Kind == "RIGHT" || join.Kind == "FULL" {
		g.optional = append(g.optional, left...)
	}
	if join.Kind == "SEMI" || join.Kind == "ANTI" || join.Match == "ASOF" || join.Match == "POSITIONAL" {
		g.once = append(g.once, right...)
		return
	}
	using := join.Using
	if join.Match == "NATURAL" && len(right) == 1 {
		using = right[0].columnNames()
	}
	for _, name := range using {
		if a, b := firstWith(left, name), firstWith(right, name); a != nil && b != nil {
			g.connect(a, b, a.column(name), b.column(name))
		}
	}
	s.addConditions(join.On, join.Kind == "INNER")
}

func firstWith(tables []*relation, column string) *relation {
	for _, r := range tables {
		if r.position(column) >= 0 {
			return r
		}
	}
	return nil
}

func (s *scope) addConditions(condition sql.Expr, filters bool) {
	for _, conjunct := range sql.Conjuncts(condition) {
		if equal, ok := conjunct.(*sql.Comparison); ok && equal.Op == "COMPARE_EQUAL" {
			a, b := s.tablesOf(equal.Left), s.tablesOf(equal.Right)
			if len(a) == 1 && len(b) == 1 && a[0] != nil && b[0] != nil && a[0] != b[0] {
				s.graph.connect(a[0], b[0], equal.Left, equal.Right)
				continue
			}
		}
		if filters {
			s.graph.filters = append(s.graph.filters, conjunct)
		}
	}
}

func (g *joinGraph) connect(a, b *relation, aKey, bKey sql.Expr) {
	i := slices.IndexFunc(g.links, func(l *link) bool { return l.from == a && l.to == b })
	if i < 0 {
		i = len(g.links)
		there, back := &link{from: a, to: b}, &link{from: b, to: a}
		there.back, back.back = back, there
		g.links = append(g.links, there, back)
	}
	l := g.links[i]
	l.fromKeys, l.toKeys = append(l.fromKeys, aKey), append(l.toKeys, bKey)
	l.back.fromKeys, l.back.toKeys = l.toKeys, l.fromKeys
}

// reach returns start and the tables that the links which pass follow lead to from there.
func (g *joinGraph) reach(start *relation, follow func(*link) bool) []*relation {
	reached := []*relation{start}
	for i := 0; i < len(reached); i++ {
		for _, l := range g.links {
			if l.from == reached[i] && !slices.Contains(reached, l.to) && follow(l) {
				reached = append(reached, l.to)
			}
		}
	}
	return reached
}

func (l *link) condition() string {
	c := l.from.scope.c
	var equal []string
	for i := range l.fromKeys {
		equal = append(equal, fmt.Sprintf("(%s) = (%s)", c.sql(l.fromKeys[i]), c.sql(l.toKeys[i])))
	}
	return strings.Join(equal, " AND ")
}

// keyNames returns the columns of the key on the near side.
func (l *link) keyNames() []string {
	var names []string
	for _, key := range l.fromKeys {
		names = append(names, namesIn(key)...)
	}
	return unique(names)
}

// key writes the key on the near side as a list, and a condition that it has no NULL.
func (l *link) key() (list, present string) {
	var keys []string
	for _, key := range l.fromKeys {
		keys = append(keys, "("+l.from.scope.c.sql(key)+")")
	}
	return strings.Join(keys, ", "), strings.Join(keys, " IS NOT NULL AND ") + " IS NOT NULL"
}

// fanOut returns how many rows the far side has for each of its keys, on average, or 0 if that is unknown.
func (l *link) fanOut() float64 {
	list, present := l.back.key()
	var rows, keys float64
	if !l.to.scope.measure(fmt.Sprintf("SELECT count(*), count(DISTINCT hash(%s)) FROM %s WHERE %s", list, l.to.sql(), present), &rows, &keys) {
		return 0
	}
	return max(rows, 1) / max(keys, 1)
}

func (l *link) toOne() bool { return l.fanOut() == 1 }

// toFlawedLookup reports whether the far side is a table that is meant to have one row for each key, and does not:
// the key is its first column, few keys repeat, and the near side has more rows for each.
func (l *link) toFlawedLookup() bool {
	const mostRowsPerKey = 1.5
	fanOut, key := l.fanOut(), l.back.keyNames()
	return 1 < fanOut && fanOut <= mostRowsPerKey && len(key) == 1 && l.to.position(key[0]) == 0 && l.back.fanOut() > max(fanOut, mostRowsPerKey)
}
