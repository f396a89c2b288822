package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/data/report/formula"
	"scaup/internal/duck"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
	"scaup/internal/text/suggest"
)

const (
	// maxPickedRows is how far into a result a placeholder can reach.
	maxPickedRows = 10_000
	maxQueries    = 200
)

// query is one ```sql block.
type query struct {
	block
	name string
	// bound has the values of earlier queries filled in, and sql also defines the earlier queries that it reads.
	bound, sql string
	reads      map[*query]bool
	result     *table.Table
}

// define checks a query, which may read the earlier ones as tables and their values as $name.column.
func (r *run) define(ctx context.Context, b block) error {
	if b.kind != sqlBlock {
		return nil
	}
	var engine string
	engine, b.args = engineOf(b.args)
	q := &query{block: b, name: b.args[0], reads: map[*query]bool{}}
	if err := r.checkName(q); err != nil {
		return atLine(b.line-1, err)
	}
	bound, err := r.localSQL(ctx, engine, b)
	if err != nil {
		return err
	}
	q.bound, q.sql = bound, bound
	if with := r.withClause(q); with != "" {
		q.sql = with + " SELECT * FROM " + sqltext.Subquery(bound)
	}
	// The block passes alone as well, or it could close the parenthesis around it.
	for _, sql := range slices.Compact([]string{q.bound, q.sql}) {
		if err := r.DB.Guard(ctx, sql); err != nil {
			return q.place(err)
		}
	}
	if _, err := r.DB.Columns(ctx, q.sql); err != nil {
		return q.place(err)
	}
	r.queries = append(r.queries, q)
	return nil
}

func (r *run) localSQL(ctx context.Context, engine string, b block) (string, error) {
	if engine != "" {
		return r.fetch(ctx, engine, b)
	}
	return r.bindValues(b, constant)
}

func (r *run) checkName(q *query) error {
	_, noVariable := r.variables.Lookup(q.name)
	switch {
	case len(q.args) > 1 || !formula.IsName(q.name):
		return fmt.Errorf("%q cannot name a query. Use one word of letters, digits and _", strings.Join(q.args, " "))
	case r.find(q.name) != nil:
		return fmt.Errorf("there are two queries called %s. Rename one", q.name)
	case noVariable == nil:
		return fmt.Errorf("%s is a variable, so a query cannot share the name. Rename the query", q.name)
	case sqltext.Trim(q.body) == "":
		return fmt.Errorf("the query %s is empty", q.name)
	case len(r.queries) == maxQueries:
		return fmt.Errorf("a report may hold %d queries. Split it over several cells", maxQueries)
	}
	return nil
}

// withClause defines the earlier queries that q names, and those that they name.
func (r *run) withClause(q *query) string {
	for _, t := range sqltext.Tokens(q.bound) {
		if earlier := r.find(t.Name()); earlier != nil && t.Kind != sqltext.Variable {
			q.reads[earlier] = true
			maps.Copy(q.reads, earlier.reads)
		}
	}
	var tables []string
	for _, earlier := range r.queries {
		if q.reads[earlier] {
			tables = append(tables, sqltext.Ident(earlier.name)+" AS "+sqltext.Subquery(earlier.bound))
		}
	}
	if len(tables) == 0 {
		return ""
	}
	return "WITH " + strings.Join(tables, ", ")
}

// bindValues turns each $name.column into what spell gives for the very value that the prose shows.
func (r *run) bindValues(b block, spell func(formula.Value) string) (string, error) {
	var sql strings.Builder
	done := 0
	for _, t := range sqltext.Tokens(b.body) {
		if t.Kind != sqltext.Variable || t.Start < done || r.find(t.Name()) == nil {
			continue
		}
		ref, rest, err := formula.ParseRef(b.body[t.Start+1:])
		var v formula.Value
		if err == nil {
			v, err = r.scope.Eval(formula.Expr{Ref: ref})
		}
		if err != nil {
			return "", atLine(b.line+strings.Count(b.body[:t.Start], "\n"), err)
		}
		sql.WriteString(b.body[done:t.Start] + " " + spell(v) + " ")
		done = len(b.body) - len(rest)
		if sql.Len() > maxSource {
			return "", fmt.Errorf("with its values filled in, the query is longer than %d KiB. Read the earlier query as a table", maxSource>>10)
		}
	}
	return sql.String() + b.body[done:], nil
}

// place gives an error the line that DuckDB points at, or else the query's first.
func (q *query) place(err error) error {
	line := q.line
	if failure, ok := errors.AsType[*duck.Error](err); ok && failure.Position >= 0 {
		if start := strings.LastIndex(failure.SQL, sqltext.Trim(q.bound)); start >= 0 && start <= failure.Position {
			lead := q.bound[:strings.Index(q.bound, sqltext.Trim(q.bound))]
			line += strings.Count(lead+failure.SQL[start:failure.Position], "\n")
		}
	}
	return atLine(line, err)
}

func (r *run) find(name string) *query {
	if i := slices.IndexFunc(r.queries, func(q *query) bool { return strings.EqualFold(q.name, name) }); i >= 0 {
		return r.queries[i]
	}
	return nil
}

func (r *run) need(name string) (*query, error) {
	if q := r.find(name); q != nil {
		return q, nil
	}
	return nil, fmt.Errorf("there is no query %s.%s", name, hint(name, r.queryNames()))
}

func (r *run) queryNames() []string {
	names := make([]string, len(r.queries))
	for i, q := range r.queries {
		names[i] = q.name
	}
	return names
}

func hint(name string, known []string) string {
	return cmp.Or(suggest.Hint(name, known), " Define it in a block that starts with ```sql "+name)
}

// result runs a query the first time that it is needed, so that all its values come from one run.
func (r *run) result(ctx context.Context, q *query) (*table.Table, error) {
	if q.result == nil {
		limit := r.TableRows
		if r.picked[strings.ToLower(q.name)] {
			limit = max(limit, maxPickedRows)
		}
		result, err := r.DB.Guarded(ctx, q.sql, limit)
		if err != nil {
			return nil, q.place(err)
		}
		q.result = result.Table
	}
	return q.result, nil
}

// countAll gives a result its exact number of rows, which a page of a slow query lacks.
func (r *run) countAll(ctx context.Context, name string) error {
	result, err := r.scope.Table(name)
	if err != nil || result.Exact {
		return err
	}
	counted, err := r.DB.Guarded(ctx, "SELECT count(*) FROM "+sqltext.Subquery(r.find(name).sql), 1)
	if err != nil {
		return err
	}
	result.Rows, err = strconv.ParseInt(counted.Cells[0][0].Text, 10, 64)
	result.Exact = true
	return err
}
