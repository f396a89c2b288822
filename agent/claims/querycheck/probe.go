package querycheck

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

const (
	// maxProbeRows is enough for a row for each day of a century.
	maxProbeRows = 40_000
	// negligible is the share of rows whose loss is not worth a warning.
	negligible = 0.01
	// placeholder stands for a probe inside the WITH clauses that it needs.
	placeholder = "querycheck_probe"
)

// sql writes a node as SQL. On failure it gives text that does not parse, so that the probe fails too.
func (c *checker) sql(n sql.Node) string {
	text, err := c.db.FormatTree(c.ctx, n)
	if err != nil {
		return ")("
	}
	return text
}

func (r *relation) sql() string { return r.scope.c.sql(r.from) }

// all writes the conditions as one.
func (c *checker) all(conditions []sql.Expr) string {
	texts := []string{"true"}
	for _, condition := range conditions {
		texts = append(texts, "("+c.sql(condition)+")")
	}
	return strings.Join(texts, " AND ")
}

// probe runs a query that may name the scope's CTEs. It returns nil unless it has all the rows.
func (s *scope) probe(query string) *table.Table {
	hole := sql.SelectAll(&sql.Table{Path: sql.Path{placeholder}})
	if whole := s.Standalone(hole); whole != sql.Query(hole) {
		around := s.c.sql(whole)
		at := strings.LastIndex(around, placeholder)
		if at < 0 {
			return nil
		}
		query = around[:at] + "(" + query + ")" + around[at+len(placeholder):]
	}
	rows, done := s.c.probes[query]
	if !done {
		result, err := s.c.db.Guarded(s.c.ctx, query, maxProbeRows)
		if err == nil && result.Table != nil && result.Whole() {
			rows = result.Table
		}
		s.c.probes[query] = rows
	}
	return rows
}

// measure runs a probe that gives one row of numbers, and stores them. A NULL is 0.
func (s *scope) measure(query string, into ...*float64) bool {
	rows := s.probe(query)
	if rows == nil || len(rows.Cells) != 1 {
		return false
	}
	for i, cell := range rows.Cells[0] {
		value, err := strconv.ParseFloat(cell.Text, 64)
		if err != nil && !cell.Null {
			return false
		}
		*into[i] = value
	}
	return true
}

// rows writes a subquery of the scope's rows before grouping, with the given items and condition.
// It keeps the scope's own aliases, since its keys and conditions may use them.
func (s *scope) rows(where string, items ...string) string {
	var list []string
	for _, item := range s.List {
		if item.As() != "" && s.isRowLevel(item) {
			list = append(list, s.c.sql(item)+" AS "+sqltext.Ident(item.As()))
		}
	}
	return fmt.Sprintf("(SELECT %s FROM %s WHERE %s)", strings.Join(append(list, items...), ", "), s.c.sql(s.From), where)
}

func (s *scope) where() string { return s.c.all(sql.Conjuncts(s.Where)) }

// isRowLevel reports whether the expression has a value for each row before grouping.
func (s *scope) isRowLevel(e sql.Expr) bool {
	if len(sql.Aggregates(e))+len(sql.Own[*sql.Window](e)) > 0 || expands(e) ||
		slices.ContainsFunc(sql.Own[*sql.Operator](e), func(o *sql.Operator) bool { return o.Op == "GROUPING_FUNCTION" }) {
		return false
	}
	return !slices.ContainsFunc(sql.Own[*sql.Column](e), func(column *sql.Column) bool {
		if s.aliased(column) == nil {
			return false
		}
		_, aliased := s.resolve(column)
		return aliased != nil && !s.isRowLevel(aliased)
	})
}

func (s *scope) keys() []sql.Expr { return filter(s.GroupKeys(), s.isRowLevel) }

// groupItem writes an item named probe_group, whose value tells the scope's groups apart.
func (s *scope) groupItem() string {
	keys := []string{"0"}
	for _, key := range s.keys() {
		keys = append(keys, s.c.sql(key))
	}
	return "hash(" + strings.Join(keys, ", ") + ") AS probe_group"
}

// patch is a set of changes to the tree that last for one probe.
type patch []func()

func (p *patch) undo() {
	for _, restore := range slices.Backward(*p) {
		restore()
	}
}

// parse reads a SELECT that this package wrote. It returns nil on failure.
func (c *checker) parse(query string) *sql.Select {
	tree, _ := c.db.ParseTree(c.ctx, query)
	parsed, _ := tree.(*sql.Select)
	return parsed
}

// export adds a named value to the last of some nested subqueries, and passes it up through the others.
func (p *patch) export(nested []*scope, value, name string) {
	for _, s := range slices.Backward(nested) {
		if parsed := s.c.parse("SELECT " + value + " AS " + name); parsed != nil {
			list := s.List
			s.List = slices.Concat(list, parsed.List)
			*p = append(*p, func() { s.List = list })
		}
		value = name
	}
}

// number gives a relation a named column that tells its rows apart.
func (p *patch) number(r *relation, name string) {
	s := r.scope
	if parsed := s.c.parse(fmt.Sprintf("SELECT *, row_number() OVER () AS %s FROM %s", name, r.sql())); parsed != nil {
		from := s.From
		s.From = replaced(from, r.from, &sql.Derived{Query: parsed, FromBase: sql.FromBase{Alias: sql.Qualifier(r.from)}})
		*p = append(*p, func() { s.From = from })
	}
}

func replaced(from, old, with sql.From) sql.From {
	if from == old {
		return with
	}
	join, ok := from.(*sql.Join)
	if !ok {
		return from
	}
	changed := *join
	changed.Left, changed.Right = replaced(join.Left, old, with), replaced(join.Right, old, with)
	return &changed
}

// quote writes an expression for a sentence, without the outer parentheses that DuckDB adds.
func (c *checker) quote(e sql.Expr) string {
	if call, ok := e.(*sql.Call); ok && call.IsAggregate() && argument(call) != nil {
		return call.Name() + "(" + c.quote(argument(call)) + ")"
	}
	text := c.sql(e)
	if inner, ok := strings.CutPrefix(text, "("); ok && strings.HasSuffix(inner, ")") {
		text = strings.TrimSuffix(inner, ")")
	}
	text = operatorNames.Replace(text)
	if runes := []rune(text); len(runes) > 80 {
		return string(runes[:79]) + "…"
	}
	return text
}

var operatorNames = strings.NewReplacer(" !~~* ", " NOT ILIKE ", " !~~ ", " NOT LIKE ", " ~~* ", " ILIKE ", " ~~ ", " LIKE ",
	" != ", " <> ", "count_star()", "count(*)", `"nullif"(`, "nullif(")

func rowCount(n float64) string { return display.Count(int64(n), "row") }

// share writes "12 of 80 rows (15%)".
func share(part, whole float64) string {
	percent := fmt.Sprintf("%.0f", 100*part/whole)
	if percent == "0" || percent == "100" && part < whole {
		return fmt.Sprintf("%s of %s", display.Thousands(int64(part)), rowCount(whole))
	}
	return fmt.Sprintf("%s of %s (%s%%)", display.Thousands(int64(part)), rowCount(whole), percent)
}
