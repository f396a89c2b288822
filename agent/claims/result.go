package claims

import (
	"context"
	"strings"
	"sync"

	"scaup/internal/answer"
	"scaup/internal/sql/lineage"
	"scaup/internal/table"
)

// result is a query whose rows the model saw.
type result struct {
	answer.Query
	lineage.Lineage
	order  int
	labels []bool
	// scaled says that the query may give its values in thousands or millions.
	scaled bool
}

// studies holds the results of the latest trace, so that a turn pays only for its own queries.
type studies map[studyKey]*result

type studyKey struct {
	sql     string
	rows    *table.Table
	sources int
}

// results works out where the columns of each result came from. A query that cannot be parsed proves nothing.
func (e *Evidence) results(ctx context.Context) []*result {
	tracer := sync.OnceValue(func() *lineage.Tracer { return e.tracer(ctx) })
	var results []*result
	before, now := e.studied.Load(), studies{}
	for i, q := range e.queries {
		key := studyKey{q.SQL, q.Result, len(e.sources)}
		var r *result
		if before != nil {
			r = (*before)[key]
		}
		if r == nil && q.Result != nil {
			r = e.study(ctx, tracer(), q)
		}
		if r != nil {
			now[key] = r
			own := *r
			own.ID, own.Earlier, own.order = q.ID, q.Earlier, i
			results = append(results, &own)
		}
	}
	e.studied.Store(&now)
	return results
}

// tracer knows the queries that made the saved tables.
func (e *Evidence) tracer(ctx context.Context) *lineage.Tracer {
	var tracer lineage.Tracer
	for _, s := range e.sources {
		if s.SQL == "" {
			continue
		}
		if tree, err := e.parser.ParseTree(ctx, s.SQL); err == nil {
			tracer.Define(s.Table, tree)
		}
	}
	return &tracer
}

func (e *Evidence) study(ctx context.Context, tracer *lineage.Tracer, q answer.Query) *result {
	tree, err := e.parser.ParseTree(ctx, parsable(q))
	if err != nil {
		return nil
	}
	names := make([]string, len(q.Result.Columns))
	for i, c := range q.Result.Columns {
		names[i] = c.Name
	}
	r := &result{Query: q, Lineage: tracer.Trace(tree, names), scaled: scaledInSQL().MatchString(q.SQL)}
	r.Excerpt = r.excerpt()
	r.labels = Labels(r.Excerpt)
	return r
}

// parsable quotes Spark's names as DuckDB does. A remote query that DuckDB still cannot parse vouches for no number.
func parsable(q answer.Query) string {
	if q.Engine == "" {
		return q.SQL
	}
	return strings.ReplaceAll(q.SQL, "`", `"`)
}

func (r *result) excerpt() *answer.Excerpt {
	table := r.Result
	x := &answer.Excerpt{
		Columns: table.Columns, Cells: make([][]*string, len(table.Cells)),
		Whole: table.Exact && table.Rows == int64(len(table.Cells)), Ordered: r.Ordered, OrderedBy: r.OrderedBy,
	}
	for i, row := range table.Cells {
		x.Cells[i] = make([]*string, len(row))
		for j, cell := range row {
			if !cell.Null && len(cell.Text) <= maxNameLength {
				x.Cells[i][j] = &cell.Text
			}
		}
	}
	return x
}
