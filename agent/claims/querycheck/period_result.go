package querycheck

import (
	"slices"
	"time"

	"scaup/internal/sql"
	"scaup/internal/table"
)

// spoiledColumns takes the keys or conditions of the ticks inside the partial period.
func (p *comparison) spoiledColumns(inside [][]table.Cell) ([]int, bool) {
	var short, dayCounts []*sql.Call
	for i, call := range p.totals {
		if len(p.conditions) == 0 || slices.ContainsFunc(inside, func(row []table.Cell) bool { return row[i].Text == "true" }) {
			short = append(short, call)
			if call.Distinct && slices.Equal(namesIn(argument(call)), namesIn(p.date.expr)) {
				dayCounts = append(dayCounts, call)
			}
		}
	}
	c := p.scope.c
	// What is missing from both sides of a rate cancels.
	harmed := dependenceOn(short...)
	harmed.across = p.acrossPeriods()
	columns, matters := c.spoiled(harmed)
	if columns == nil {
		return nil, matters
	}
	// A count of the days is how a query shows its coverage.
	shown, _ := c.spoiled(dependenceOn(dayCounts...))
	columns = filter(columns, func(i int) bool { return !slices.Contains(shown, i) })
	return columns, len(columns) > 0
}

// acrossPeriods finds the terms that bring in another period: by a window, a self-join or a pivot.
func (p *comparison) acrossPeriods() *dependence {
	onKeys := p.onKeys()
	return dependenceWhere(func(s *scope, n sql.Node) bool {
		switch n := n.(type) {
		case *sql.Window:
			return !slices.ContainsFunc(n.PartitionBy, func(e sql.Expr) bool {
				return onKeys.reaches(s, e) || s == p.scope && len(bucketsOf(term{s, e})) > 0
			})
		case *sql.Call:
			if n.IsAggregate() {
				return s != p.scope && onKeys.reaches(s, conditionOf(n))
			}
			read := filter(s.tablesOf(n), func(r *relation) bool { return r != nil && r.inner != nil })
			return len(read) == 2 && read[0].inner == read[1].inner
		}
		return false
	})
}

func (p *comparison) onKeys() *dependence {
	var keys []sql.Expr
	for _, key := range p.keys {
		from, _ := term{p.scope, key}.origin()
		keys = append(keys, key, from.expr, p.item(key))
	}
	return dependenceOn(keys...)
}

// spoiledRows finds the partial period in the result. It reports false if the query has left it out.
func (p *comparison) spoiledRows(inside [][]table.Cell, edge period) ([]int, bool) {
	c := p.scope.c
	if len(p.keys) == 0 {
		return nil, true
	}
	onKeys := p.onKeys()
	unfiltered := !p.scope.filteredLater(onKeys) && !onKeys.reaches(p.scope, p.scope.Having)
	if c.result == nil {
		return nil, unfiltered
	}
	holds := p.rowTest(inside, edge, onKeys)
	if holds == nil {
		return nil, unfiltered
	}
	var rows []int
	for i, row := range c.result.Cells {
		if holds(row) {
			rows = append(rows, i)
		}
	}
	cut := !c.result.Exact || c.result.Rows > int64(len(c.result.Cells))
	return rows, rows != nil || cut && unfiltered
}

// item returns the item of the SELECT that shows a key, or else the key.
func (p *comparison) item(key sql.Expr) sql.Expr {
	s := p.scope
	if column, ok := key.(*sql.Column); ok {
		if _, aliased := s.resolve(column); aliased != nil {
			return aliased
		}
	}
	text := s.c.sql(key)
	for _, item := range s.List {
		if item == key || s.c.sql(item) == text {
			return item
		}
	}
	return key
}

// rowTest returns a test of whether a row of the result is of the partial period, or nil if the result does not tell.
func (p *comparison) rowTest(inside [][]table.Cell, edge period, onKeys *dependence) func([]table.Cell) bool {
	c := p.scope.c
	outputs := c.resultOutputs()
	var columns []int
	for _, key := range p.keys {
		shown, _ := term{p.scope, p.item(key)}.origin()
		columns = append(columns, slices.IndexFunc(outputs, func(terms []term) bool {
			return slices.ContainsFunc(terms, func(t term) bool {
				from, _ := t.origin()
				return from.expr == shown.expr
			})
		}))
	}
	if !slices.Contains(columns, -1) {
		return func(row []table.Cell) bool {
			return slices.ContainsFunc(inside, func(keys []table.Cell) bool {
				return slices.EqualFunc(columns, keys, func(i int, key table.Cell) bool { return row[i] == key })
			})
		}
	}
	// The key may be shown in another form, such as 2024-06 for a timestamp.
	for i, terms := range outputs {
		if !slices.ContainsFunc(terms, onKeys.holds) || len(c.result.Cells) == 0 {
			continue
		}
		for _, layout := range []string{time.DateOnly, "2006-01", "Jan 2006", "January 2006"} {
			if _, err := time.Parse(layout, c.result.Cells[0][i].Text); err == nil {
				return func(row []table.Cell) bool { return row[i].Text == edge.start.Format(layout) }
			}
		}
	}
	return nil
}
