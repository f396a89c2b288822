package querycheck

import (
	"slices"

	"scaup/internal/sql"
)

// outputs returns, for each column of a query, the terms that give it. It returns nil if it cannot tell.
func (c *checker) outputs(query sql.Query) [][]term {
	if union, ok := query.(*sql.SetOperation); ok && union.Op != "UNION_BY_NAME" {
		var all [][]term
		for i, branch := range union.Queries {
			columns := c.outputs(branch)
			if i == 0 {
				all = make([][]term, len(columns))
			}
			if len(columns) != len(all) {
				return nil
			}
			for j := range all {
				all[j] = append(all[j], columns[j]...)
			}
		}
		return all
	}
	if q, ok := query.(*sql.Select); ok {
		return c.scopeOf(q).outputs()
	}
	return nil
}

func (s *scope) outputs() [][]term {
	var columns [][]term
	for _, item := range s.List {
		star, isStar := item.(*sql.Star)
		switch {
		case isStar && !star.IsColumns:
			for _, e := range s.expand(star) {
				columns = append(columns, []term{{s, e}})
			}
		case expands(item):
			return nil
		default:
			columns = append(columns, []term{{s, item}})
		}
	}
	return columns
}

func (s *scope) expand(star *sql.Star) []sql.Expr {
	var merged, seen []string
	for _, join := range sql.Own[*sql.Join](s.From) {
		merged = append(merged, join.Using...)
	}
	var items []sql.Expr
	for _, r := range s.tables {
		if star.Table != "" && !sql.SameName(star.Table, sql.Qualifier(r.from)) {
			continue
		}
		for _, name := range r.columnNames() {
			if indexOfName(star.Exclude, name) >= 0 || indexOfName(merged, name) >= 0 && indexOfName(seen, name) >= 0 {
				continue
			}
			seen = append(seen, name)
			if i := slices.IndexFunc(star.Replace, func(r *sql.Replacement) bool { return sql.SameName(r.Name, name) }); i >= 0 {
				items = append(items, star.Replace[i].Expr)
			} else {
				items = append(items, r.column(name))
			}
		}
	}
	return items
}

// dependence tells which terms are computed from some chosen nodes.
type dependence struct {
	chosen func(*scope, sql.Node) bool
	// across, if set, makes a ratio of two dependent terms independent, unless the ratio depends on across.
	across *dependence
	known  map[sql.Node]bool
}

func dependenceOn[T sql.Node](nodes ...T) *dependence {
	return dependenceWhere(func(_ *scope, n sql.Node) bool {
		return slices.ContainsFunc(nodes, func(node T) bool { return sql.Node(node) == n })
	})
}

func dependenceWhere(chosen func(*scope, sql.Node) bool) *dependence {
	return &dependence{chosen: chosen, known: map[sql.Node]bool{}}
}

func dependenceOnWindows() *dependence {
	return dependenceWhere(func(_ *scope, n sql.Node) bool {
		_, ok := n.(*sql.Window)
		return ok
	})
}

func (d *dependence) holds(t term) bool { return d.reaches(t.scope, t.expr) }

func (d *dependence) reaches(s *scope, n sql.Node) bool {
	if n == nil {
		return false
	}
	found, ok := d.known[n]
	if !ok {
		found = d.chosen(s, n) || d.reachesBelow(s, n)
		d.known[n] = found
	}
	return found
}

func (d *dependence) reachesBelow(s *scope, n sql.Node) bool {
	switch n := n.(type) {
	case *sql.Column:
		return slices.ContainsFunc(s.definitions(n), d.holds)
	case *sql.Subquery:
		return n.Kind == "SCALAR" && slices.ContainsFunc(slices.Concat(s.c.outputs(n.Query)...), d.holds)
	case *sql.Call:
		if above, below, ok := division(n); ok && d.across != nil && d.reaches(s, above) && d.reaches(s, below) {
			return d.across.reaches(s, n)
		}
	}
	return slices.ContainsFunc(sql.Children(n), func(child sql.Node) bool { return d.reaches(s, child) })
}

func division(call *sql.Call) (above, below sql.Expr, ok bool) {
	if call.Name() != "/" || len(call.Args) != 2 {
		return nil, nil, false
	}
	return call.Args[0].Expr, call.Args[1].Expr, true
}

// resultOutputs is outputs for the whole query, or nil if they do not line up with the result.
func (c *checker) resultOutputs() [][]term {
	outputs := c.outputs(c.root)
	if c.result != nil && len(outputs) != len(c.result.Columns) {
		return nil
	}
	return outputs
}

// spoiled returns the columns of the result that are dependent, or nil if that is unknown.
// It reports false if the dependence shows neither in a column nor in the order of the rows.
func (c *checker) spoiled(d *dependence) (columns []int, matters bool) {
	outputs := c.resultOutputs()
	for i, terms := range outputs {
		if slices.ContainsFunc(terms, d.holds) {
			columns = append(columns, i)
		}
	}
	if columns != nil || outputs == nil {
		return columns, true
	}
	return nil, slices.ContainsFunc(c.scopes, func(s *scope) bool {
		return slices.ContainsFunc(s.OrderBy(), func(key *sql.Order) bool { return d.reaches(s, key.Expr) })
	})
}

// spoiledTotals returns the columns of the result that lack the rows which a scope lost.
func (s *scope) spoiledTotals() []int {
	columns, _ := s.c.spoiled(dependenceOn(s.totals()...))
	return columns
}
