package claims

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"scaup/internal/answer"
	"scaup/internal/sql"
	"scaup/internal/sql/lineage"
	"scaup/internal/table"
	"scaup/internal/text/lazy"
)

// resultCache holds the results of the latest check, so that a turn pays only for its own queries.
type resultCache map[cacheKey]*Result

type cacheKey struct {
	sql     string
	rows    *table.Table
	sources int
}

// results works out what the columns of each result are, and where they came from.
func (e *Evidence) results(ctx context.Context) results {
	tracer := sync.OnceValue(func() *lineage.Tracer { return e.tracer(ctx) })
	var all results
	for _, o := range e.overviews {
		all = append(all, o.result)
	}
	before, now := e.cache.Load(), resultCache{}
	for _, q := range e.queries {
		key := cacheKey{q.SQL, q.Result, len(e.sources)}
		var r *Result
		if before != nil {
			r = (*before)[key]
		}
		if r == nil && q.Result != nil {
			r = e.analyze(ctx, tracer(), q)
		}
		if r != nil {
			now[key] = r
			own := *r
			own.ID, own.Earlier, own.Anchor = q.ID, q.Earlier, q.Anchor
			all = append(all, &own)
		}
	}
	e.cache.Store(&now)
	return all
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

// analyze reads a query's tree. One in a dialect that DuckDB cannot parse is taken at its word, if it reads a table.
func (e *Evidence) analyze(ctx context.Context, tracer *lineage.Tracer, q answer.Query) *Result {
	q.Excerpt = excerpt(q.Result)
	tree, err := e.parser.ParseTree(ctx, parsable(q))
	if err != nil {
		if !readsTable().MatchString(q.SQL) {
			return nil
		}
		return newResult(q, nil)
	}
	names := make([]string, len(q.Result.Columns))
	for i, c := range q.Result.Columns {
		names[i] = c.Name
	}
	traced, x := tracer.Trace(tree, names), q.Excerpt
	x.Ordered, x.OrderedBy, x.Limited = traced.Ordered, traced.OrderedBy, isLimited(tree, q.Rows)
	x.Traits, x.Constants = traitsOf(tree, names), constantsOf(tree)
	r := newResult(q, traced.Columns)
	r.countable = traced.ReadsData
	return r
}

var readsTable = lazy.Regexp(`(?i)\b(?:from|pivot)\s+[\pL"` + "`" + `]`)

// isLimited reports whether a result has just as many rows as a LIMIT in its query allows.
func isLimited(tree sql.Query, rows int64) bool {
	return slices.ContainsFunc(sql.All[*sql.Limit](tree), func(limit *sql.Limit) bool {
		count, ok := limit.Count.(*sql.Constant)
		return ok && count.Text == strconv.FormatInt(rows, 10)
	})
}

// parsable quotes Spark's and MySQL's names as DuckDB does.
func parsable(q answer.Query) string {
	if q.Engine == "" {
		return q.SQL
	}
	return strings.ReplaceAll(q.SQL, "`", `"`)
}

func excerpt(t *table.Table) *answer.Excerpt {
	x := &answer.Excerpt{Columns: t.Columns, Cells: make([][]*string, len(t.Cells)), Whole: t.Whole()}
	for i, row := range t.Cells {
		x.Cells[i] = make([]*string, len(row))
		for j, cell := range row {
			if !cell.Null && len(cell.Text) <= maxNameLength {
				x.Cells[i][j] = &cell.Text
			}
		}
	}
	return x
}
