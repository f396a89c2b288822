package lineage

import (
	"slices"
	"strconv"
	"strings"

	"scaup/internal/sql"
)

// Lineage describes one query's result.
type Lineage struct {
	Columns []Origin
	// ReadsData says that the query reads a real table, so that the number of its rows is a fact about data.
	ReadsData bool
	// Ordered says that the query has an ORDER BY. OrderedBy is the column that it sorts by first,
	// from 1, or 0 if it sorts by something else.
	Ordered   bool
	OrderedBy int
}

// Tracer follows columns through queries. The zero value takes every table for data.
type Tracer struct{ root scope }

// Define says that a table was made from a query, so that a constant does not become data by being stored.
func (t *Tracer) Define(table string, tree sql.Query) {
	t.root.tables = append(t.root.tables, namedRelation{table, t.root.query(tree)})
}

// Trace describes the result, which has these columns, of the query with this parse tree.
func (t *Tracer) Trace(tree sql.Query, names []string) Lineage {
	result := t.root.query(tree)
	l := Lineage{ReadsData: result.readsData, Columns: make([]Origin, len(names))}
	for i := range names {
		l.Columns[i] = result.at(i, names)
	}
	if keys := tree.Common().OrderBy(); len(keys) > 0 {
		l.Ordered, l.OrderedBy = true, position(keys[0].Expr, names)
	}
	return l
}

func position(key sql.Expr, names []string) int {
	switch key := key.(type) {
	case *sql.Column:
		return 1 + slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, key.Path.Name()) })
	case *sql.Star:
		return 1
	default:
		return sql.Position(key)
	}
}

type column struct {
	table, name string
	// wild stands for any number of columns whose names the tree does not give.
	wild   bool
	origin Origin
}

type relation struct {
	columns   []column
	readsData bool
}

type namedRelation struct {
	name string
	relation
}

func (r relation) any() Origin {
	origins := make([]Origin, len(r.columns))
	for i, c := range r.columns {
		origins[i] = c.origin
	}
	return either(origins...)
}

func isWild(c column) bool { return c.wild }

// at finds the origin of a result's column: by its place from either end, or else by name.
func (r relation) at(i int, names []string) Origin {
	wild, fromEnd := slices.IndexFunc(r.columns, isWild), len(r.columns)-len(names)+i
	switch {
	case i < wild, wild < 0 && len(r.columns) == len(names):
		return r.columns[i].origin
	case wild < 0:
		return r.any()
	case fromEnd > wild && !slices.ContainsFunc(r.columns[fromEnd:], isWild) && r.columns[fromEnd].name == "":
		return r.columns[fromEnd].origin
	default:
		return (&scope{from: r}).column([]string{names[i]})
	}
}

// renamed gives a relation the alias of a FROM clause or a WITH.
func (r relation) renamed(table string, names []string) relation {
	r.columns = slices.Clone(r.columns)
	for i := range r.columns {
		r.columns[i].table = table
		if i < len(names) && !slices.ContainsFunc(r.columns[:i+1], isWild) {
			r.columns[i].name = names[i]
		}
	}
	return r
}

// scope is what the names in one query can mean.
type scope struct {
	outer   *scope
	tables  []namedRelation
	from    relation
	aliases []column
}

func (s *scope) query(q sql.Query) relation {
	inner := &scope{outer: s}
	for _, cte := range q.Common().CTEs {
		inner.tables = append(inner.tables, namedRelation{cte.Name, inner.query(cte.Query).renamed("", cte.Columns)})
	}
	switch q := q.(type) {
	case *sql.SetOperation:
		return inner.setOperation(q)
	case *sql.Recursive:
		start := inner.query(q.Start).renamed("", q.Columns)
		inner.tables = append(inner.tables, namedRelation{q.Name, start})
		return recursion(start, inner.query(q.Step))
	case *sql.Select:
		inner.from = inner.table(q.From)
		return inner.project(q.List)
	default:
		return relation{readsData: true}
	}
}

// recursion takes a counter, such as the depth in a tree, for data if data drives it.
func recursion(start, step relation) relation {
	result := union(start, step, false)
	if step.readsData {
		for i := range result.columns {
			result.columns[i].origin = data
		}
	}
	return result
}

func (s *scope) setOperation(op *sql.SetOperation) relation {
	var result relation
	for i, child := range op.Queries {
		if next := s.query(child); i == 0 {
			result = next
		} else if strings.HasPrefix(op.Op, "UNION") {
			result = union(result, next, op.Op == "UNION_BY_NAME")
		}
	}
	return result
}

func union(a, b relation, byName bool) relation {
	result := relation{columns: slices.Clone(a.columns), readsData: a.readsData || b.readsData}
	if byName || len(a.columns) != len(b.columns) || slices.ContainsFunc(slices.Concat(a.columns, b.columns), isWild) {
		result.columns = []column{{wild: true, origin: either(a.any(), b.any())}}
		return result
	}
	for i, c := range b.columns {
		// Which branch a row came from is a label, as a CASE would give.
		result.columns[i].origin = either(a.columns[i].origin, c.origin, Origin{Varies: result.readsData})
	}
	return result
}

func (s *scope) project(list []sql.Expr) relation {
	result := relation{readsData: s.from.readsData}
	for _, item := range list {
		if star, ok := item.(*sql.Star); ok {
			result.columns = append(result.columns, s.star(star)...)
			continue
		}
		c := column{name: item.As(), origin: s.expression(item)}
		if named, ok := item.(*sql.Column); ok && c.name == "" {
			c.name = named.Path.Name()
		} else if c.name != "" {
			s.aliases = append(s.aliases, c)
		}
		result.columns = append(result.columns, c)
	}
	return result
}

// star expands *. With REPLACE or EXCLUDE the places of columns are unknown, so it starts with a wild one.
func (s *scope) star(star *sql.Star) []column {
	const maxColumns = 2000 // a chain of self-joins doubles them at each step
	var columns []column
	for _, replacement := range star.Replace {
		replaced := column{name: replacement.Name, origin: s.expression(replacement.Expr)}
		columns = append(columns, column{wild: true}, replaced)
	}
	if len(star.Exclude) > 0 {
		columns = append(columns, column{wild: true})
	}
	for _, c := range s.from.columns[:min(len(s.from.columns), maxColumns)] {
		if star.Table == "" || strings.EqualFold(star.Table, c.table) {
			columns = append(columns, c)
		}
	}
	return columns
}

func (s *scope) table(from sql.From) relation {
	switch f := from.(type) {
	case *sql.NoTable:
		return relation{}
	case *sql.Join:
		// The right side may be lateral.
		s.from = s.table(f.Left)
		left, right := s.from, s.table(f.Right)
		return relation{slices.Concat(left.columns, right.columns), left.readsData || right.readsData}
	case *sql.Derived:
		return s.query(f.Query).renamed(f.Alias, f.Columns)
	case *sql.Values:
		return s.values(f.Rows).renamed(f.Alias, nil)
	case *sql.TableFunction:
		if call, ok := f.Function.(*sql.Call); ok {
			origin := derived(s.arguments(call.Args)...)
			r := relation{[]column{{name: call.Name(), origin: origin}, {wild: true, origin: origin}}, origin.Varies}
			return r.renamed(f.Alias, f.Columns)
		}
	case *sql.Pivot:
		source := s.table(f.Source)
		return relation{[]column{{wild: true, origin: derived(source.any())}}, source.readsData}.renamed(f.Alias, f.Columns)
	case *sql.Table:
		return s.named(f.Path.Name()).renamed(sql.Qualifier(f), f.Columns)
	}
	return s.named("").renamed(from.As(), nil)
}

func (s *scope) values(rows [][]sql.Expr) relation {
	var r relation
	for _, row := range rows {
		for i, item := range row {
			if i == len(r.columns) {
				r.columns = append(r.columns, column{name: "col" + strconv.Itoa(i)})
			}
			r.columns[i].origin = derived(r.columns[i].origin, s.expression(item))
		}
	}
	return r
}

func (s *scope) named(name string) relation {
	for ; s != nil; s = s.outer {
		for _, t := range slices.Backward(s.tables) {
			if strings.EqualFold(t.name, name) {
				return t.relation
			}
		}
	}
	return relation{[]column{{wild: true, origin: data}}, true}
}
