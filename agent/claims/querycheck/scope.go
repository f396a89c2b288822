package querycheck

import (
	"slices"

	"scaup/internal/sql"
	"scaup/internal/table"
)

// scope is one SELECT, with the tables that its names refer to.
type scope struct {
	*sql.Block
	c      *checker
	tables []*relation
	// readers are the scopes that have this one in their FROM.
	readers []*scope
	graph   *joinGraph
}

// relation is one table, CTE or subquery of a FROM.
type relation struct {
	from  sql.From
	scope *scope
	// query defines a CTE or subquery, and inner is its scope if it is one SELECT.
	query sql.Query
	inner *scope
	// renamed are the names that an alias gives to the first columns.
	renamed []string
	schema  []table.Column
}

// term is an expression in its scope.
type term struct {
	scope *scope
	expr  sql.Expr
}

// enter makes the scopes of a query and of all that it reads, and returns those that give its rows.
func (c *checker) enter(query sql.Query) []*scope {
	switch q := query.(type) {
	case *sql.Select:
		return []*scope{c.scopeOf(q)}
	case *sql.SetOperation:
		var branches []*scope
		for _, branch := range q.Queries {
			branches = append(branches, c.enter(branch)...)
		}
		return branches
	}
	return nil
}

func (c *checker) scopeOf(q *sql.Select) *scope {
	if i := slices.IndexFunc(c.scopes, func(s *scope) bool { return s.Select == q }); i >= 0 {
		return c.scopes[i]
	}
	s := &scope{Block: c.blocks[q], c: c}
	c.scopes = append(c.scopes, s)
	for _, from := range sql.Leaves(q.From) {
		s.tables = append(s.tables, s.newRelation(from))
	}
	for _, subquery := range sql.Own[*sql.Subquery](q) {
		c.enter(subquery.Query)
	}
	return s
}

func (s *scope) newRelation(from sql.From) *relation {
	r := &relation{from: from, scope: s}
	switch f := from.(type) {
	case *sql.Derived:
		r.query, r.renamed = f.Query, f.Columns
	case *sql.Table:
		if cte := s.CTE(f); cte != nil {
			r.query, r.renamed = cte.Query, slices.Concat(f.Columns, cte.Columns[min(len(f.Columns), len(cte.Columns)):])
		}
	}
	for _, inner := range s.c.enter(r.query) {
		inner.readers = append(inner.readers, s)
		if r.query == sql.Query(inner.Select) {
			r.inner = inner
		}
	}
	return r
}

// name is what a reader calls the relation.
func (r *relation) name() string {
	if t, ok := r.from.(*sql.Table); ok {
		return t.Path.Name()
	}
	if alias := r.from.As(); alias != "" {
		return alias
	}
	return "a subquery"
}

// columns asks DuckDB for the relation's columns. It returns nil if it cannot tell.
func (r *relation) columns() []table.Column {
	if r.schema == nil {
		if empty := r.scope.probe("SELECT * FROM " + r.sql() + " LIMIT 0"); empty != nil {
			r.schema = empty.Columns
		}
	}
	return r.schema
}

func (r *relation) columnNames() []string {
	// A function such as unnest may read other tables, and then cannot be asked by itself.
	if function, ok := r.from.(*sql.TableFunction); ok && len(function.Columns) > 0 {
		return function.Columns
	}
	var names []string
	if r.inner == nil || slices.ContainsFunc(r.inner.List, func(item sql.Expr) bool { return expands(item) || itemName(item) == "" }) {
		for _, column := range r.columns() {
			names = append(names, column.Name)
		}
		return names
	}
	for _, item := range r.inner.List {
		names = append(names, itemName(item))
	}
	copy(names, r.renamed)
	return names
}

// position returns the index of the named column, or -1.
func (r *relation) position(name string) int { return indexOfName(r.columnNames(), name) }

func indexOfName(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return sql.SameName(other, name) })
}

func expands(item sql.Expr) bool { return len(sql.Own[*sql.Star](item)) > 0 }

func itemName(item sql.Expr) string {
	if column, ok := item.(*sql.Column); ok && item.As() == "" {
		return column.Path.Name()
	}
	return item.As()
}

// column makes a reference to one of the relation's columns.
func (r *relation) column(name string) *sql.Column {
	column := &sql.Column{ExprBase: sql.ExprBase{Op: "COLUMN_REF"}, Path: sql.Path{name}}
	if qualifier := sql.Qualifier(r.from); qualifier != "" {
		column.Path = sql.Path{qualifier, name}
	}
	return column
}

// resolve returns the relation that has the column, or else the item of the SELECT that it is an alias of.
func (s *scope) resolve(column *sql.Column) (*relation, sql.Expr) {
	if s.c.late() {
		return nil, nil
	}
	if n := len(column.Path); n > 1 {
		for _, r := range s.tables {
			if sql.SameName(sql.Qualifier(r.from), column.Path[n-2]) {
				return r, nil
			}
		}
		return nil, nil
	}
	aliased := s.aliased(column)
	if aliased == nil && len(s.tables) == 1 {
		return s.tables[0], nil
	}
	for _, r := range s.tables {
		if r.position(column.Path.Name()) >= 0 {
			return r, nil
		}
	}
	return nil, aliased
}

// aliased returns the item with the column's name. An item sees only those before it.
func (s *scope) aliased(column *sql.Column) sql.Expr {
	for _, item := range s.List {
		if slices.Contains(sql.All[*sql.Column](item), column) {
			break
		}
		if sql.SameName(item.As(), column.Path.Name()) {
			return item
		}
	}
	return nil
}

// tablesOf returns the relations whose columns the expression reads. A name that none has gives a nil.
func (s *scope) tablesOf(e sql.Expr) []*relation {
	var tables []*relation
	for _, column := range sql.Own[*sql.Column](e) {
		if r, aliased := s.resolve(column); aliased != nil {
			tables = append(tables, s.tablesOf(aliased)...)
		} else {
			tables = append(tables, r)
		}
	}
	return unique(tables)
}

// definitions returns what a column stands for, one step back: an aliased item, or an item of a subquery,
// with one for each branch of a set operation. A column of a stored table has none.
func (s *scope) definitions(column *sql.Column) []term {
	r, aliased := s.resolve(column)
	if aliased != nil {
		return []term{{s, aliased}}
	}
	if r == nil || r.query == nil {
		return nil
	}
	if i, outputs := r.position(column.Path.Name()), s.c.outputs(r.query); 0 <= i && i < len(outputs) {
		return outputs[i]
	}
	return nil
}

// origin follows a term that only names a column back to where that is computed or stored.
// It also returns the subqueries that it entered, outermost first.
func (t term) origin() (term, []*scope) {
	var entered []*scope
	for {
		column, ok := t.expr.(*sql.Column)
		if !ok {
			return t, entered
		}
		defined := t.scope.definitions(column)
		if len(defined) != 1 {
			return t, entered
		}
		if defined[0].scope != t.scope {
			entered = append(entered, defined[0].scope)
		}
		t = defined[0]
	}
}

// passesRows reports whether each row of the SELECT is one row of its FROM.
func (s *scope) passesRows() bool { return !s.Groups() && s.Distinct() == nil }

func namesIn(e sql.Expr) []string {
	var names []string
	for _, column := range sql.Own[*sql.Column](e) {
		names = append(names, column.Path.Name())
	}
	return unique(names)
}

// uncast strips the casts around an expression.
func uncast(e sql.Expr) sql.Expr {
	for {
		cast, ok := e.(*sql.Cast)
		if !ok {
			return e
		}
		e = cast.Expr
	}
}
