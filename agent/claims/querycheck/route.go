package querycheck

import (
	"slices"

	"scaup/internal/sql"
)

// route leads from a scope to a table whose rows it reads, through the subqueries in which that table is joined.
type route []*relation

func (r route) table() *relation { return r[len(r)-1] }

// joinsRows reports whether the scope, or a subquery whose rows it takes as they are, has a join.
func (s *scope) joinsRows() bool {
	return len(s.tables) > 1 || slices.ContainsFunc(s.tables, (*relation).holdsJoin)
}

func (r *relation) holdsJoin() bool {
	return r.inner != nil && !r.scope.c.late() && r.inner.passesRows() && r.inner.joinsRows()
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
