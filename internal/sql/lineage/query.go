package lineage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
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
func (t *Tracer) Define(table string, tree map[string]any) {
	t.root.tables = append(t.root.tables, namedRelation{table, t.root.query(tree)})
}

// Trace describes the result, which has these columns, of the query with this parse tree.
func (t *Tracer) Trace(tree map[string]any, names []string) Lineage {
	result := t.root.query(tree)
	l := Lineage{ReadsData: result.readsData, Columns: make([]Origin, len(names))}
	for i := range names {
		l.Columns[i] = result.at(i, names)
	}
	for _, modifier := range node(tree).children("modifiers") {
		if orders := modifier.children("orders"); len(orders) > 0 {
			l.Ordered, l.OrderedBy = true, position(orders[0].child("expression"), names)
		}
	}
	return l
}

func position(order node, names []string) int {
	if path := order.texts("column_names"); len(path) > 0 {
		return 1 + slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, path[len(path)-1]) })
	}
	if order.text("class") == "STAR" {
		return 1
	}
	n, _ := strconv.Atoi(order.child("literal").text("text")) // 0 for an expression
	return n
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

func (s *scope) query(n node) relation {
	inner := &scope{outer: s}
	for _, cte := range n.child("cte_map").children("map") {
		value := cte.child("value")
		defined := inner.query(value.child("query_node")).renamed("", value.texts("aliases"))
		inner.tables = append(inner.tables, namedRelation{cte.text("key"), defined})
	}
	switch n.text("type") {
	case "SET_OPERATION_NODE":
		return inner.setOperation(n)
	case "RECURSIVE_CTE_NODE":
		start := inner.query(n.child("left")).renamed("", n.texts("aliases"))
		inner.tables = append(inner.tables, namedRelation{n.text("cte_name"), start})
		return recursion(start, inner.query(n.child("right")))
	default:
		inner.from = inner.table(n.child("from_table"))
		return inner.project(n.children("select_list"))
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

func (s *scope) setOperation(n node) relation {
	var result relation
	for i, child := range n.children("children") {
		if next := s.query(child); i == 0 {
			result = next
		} else if strings.HasPrefix(n.text("setop_type"), "UNION") {
			result = union(result, next, n.text("setop_type") == "UNION_BY_NAME")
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

func (s *scope) project(list []node) relation {
	result := relation{readsData: s.from.readsData}
	for _, item := range list {
		if item.text("class") == "STAR" {
			result.columns = append(result.columns, s.star(item)...)
			continue
		}
		c := column{name: item.text("alias"), origin: s.expression(item)}
		if path := item.texts("column_names"); c.name == "" && len(path) > 0 {
			c.name = path[len(path)-1]
		} else if c.name != "" {
			s.aliases = append(s.aliases, c)
		}
		result.columns = append(result.columns, c)
	}
	return result
}

// star expands *. With REPLACE or EXCLUDE the places of columns are unknown, so it starts with a wild one.
func (s *scope) star(n node) []column {
	const maxColumns = 2000 // a chain of self-joins doubles them at each step
	var columns []column
	for _, replacement := range n.children("replace_list") {
		replaced := column{name: replacement.text("key"), origin: s.expression(replacement.child("value"))}
		columns = append(columns, column{wild: true}, replaced)
	}
	if excluded, _ := n["exclude_list"].([]any); len(excluded) > 0 {
		columns = append(columns, column{wild: true})
	}
	for _, c := range s.from.columns[:min(len(s.from.columns), maxColumns)] {
		if table := n.text("relation_name"); table == "" || strings.EqualFold(table, c.table) {
			columns = append(columns, c)
		}
	}
	return columns
}

func (s *scope) table(n node) relation {
	var r relation
	switch n.text("type") {
	case "EMPTY":
	case "JOIN":
		// The right side may be lateral.
		s.from = s.table(n.child("left"))
		left, right := s.from, s.table(n.child("right"))
		return relation{slices.Concat(left.columns, right.columns), left.readsData || right.readsData}
	case "SUBQUERY":
		r = s.query(n.child("subquery").child("node"))
	case "EXPRESSION_LIST":
		r = s.values(n)
	case "TABLE_FUNCTION":
		call := n.child("function")
		origin := derived(s.operands(call)...)
		r = relation{[]column{{name: call.text("function_name"), origin: origin}, {wild: true, origin: origin}}, origin.Varies}
	case "PIVOT":
		source := s.table(n.child("source"))
		r = relation{[]column{{wild: true, origin: derived(source.any())}}, source.readsData}
	default:
		r = s.named(n.text("table_name"))
	}
	return r.renamed(cmp.Or(n.text("alias"), n.text("table_name")), n.texts("column_name_alias"))
}

func (s *scope) values(n node) relation {
	var r relation
	rows, _ := n["values"].([]any)
	for _, row := range rows {
		for i, item := range nodes(row) {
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
