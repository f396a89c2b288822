package total

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"scaup/internal/sql"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// picksOne are the aggregates that give the value of one row, which says nothing of a whole.
var picksOne = strings.Fields("any_value arbitrary first last arg_max arg_min argmax argmin max_by min_by mode")

// regroup runs a grouped query's aggregates again over the rows of all its groups together, which is right for
// ratios, averages, medians and distinct counts alike. It returns nil for any other query.
func (j *job) regroup(ctx context.Context, s *sql.Select) ([]table.Cell, error) {
	if s == nil || !s.Groups() || s.Sample != nil || s.Distinct() != nil {
		return nil, nil
	}
	once := &sql.Select{From: s.From, Where: s.Where}
	once.CTEs = s.CTEs
	var places []int
	var aliases []string
	for i, item := range s.List {
		if isMeasure(item, aliases) {
			once.List, places, aliases = append(once.List, item), append(places, i), append(aliases, sql.Fold(item.As()))
		}
	}
	if len(places) == 0 {
		return nil, nil
	}
	if s.Having != nil || s.Qualify != nil || s.Limit() != nil {
		shown, err := j.inShownGroup(ctx, s, places)
		if shown == nil {
			return nil, err
		}
		if once.Where = shown; s.Where != nil {
			once.Where = &sql.Conjunction{ExprBase: sql.ExprBase{Op: "CONJUNCTION_AND"}, Operands: []sql.Expr{s.Where, shown}}
		}
	}
	query := j.runnable(ctx, once)
	if query == "" {
		return nil, ctx.Err()
	}
	result, err := j.db.Guarded(ctx, j.from("*", query), 1)
	if err != nil {
		return nil, err
	}
	row := j.blankRow()
	for i, place := range places {
		if j.Result.Columns[place].Numeric() {
			row[place] = result.Cells[0][i]
		}
	}
	return row, nil
}

// runnable returns a changed query as SQL, or "" if DuckDB cannot bind it, as when it names an item that is gone.
func (j *job) runnable(ctx context.Context, s *sql.Select) string {
	query, err := j.db.FormatTree(ctx, s)
	if err == nil {
		_, err = j.db.Columns(ctx, j.from("*", query))
	}
	if err != nil {
		return ""
	}
	return query
}

// isMeasure reports whether an item is made only of aggregates, constants and the measures before it.
func isMeasure(item sql.Expr, measures []string) bool {
	parts, extremes, sound := 0, 0, true
	sql.Walk(item, func(n sql.Node) bool {
		switch n := n.(type) {
		case *sql.Subquery:
			return false
		case *sql.Window:
			sound = sound && isGrandSum(n)
		case *sql.Column:
			parts++
			sound = sound && len(n.Path) == 1 && slices.Contains(measures, sql.Fold(n.Path.Name()))
		case *sql.Call:
			if n.IsAggregate() {
				parts++
				sound = sound && !slices.Contains(picksOne, n.Name())
				if n.Name() == "min" || n.Name() == "max" {
					extremes++
				}
				return false
			}
		}
		return true
	})
	// In sum(sales) / max(target), max only carries a group's own value past the GROUP BY.
	return sound && parts > 0 && (extremes == 0 || extremes == parts)
}

// isGrandSum reports whether a window is sum(...) OVER (), as the whole of a share is.
func isGrandSum(w *sql.Window) bool {
	return w.Name() == "sum" && len(w.PartitionBy)+len(w.OrderBy) == 0
}

// inShownGroup returns the condition that a row belongs to a group which HAVING, QUALIFY and LIMIT have kept, or nil.
func (j *job) inShownGroup(ctx context.Context, s *sql.Select, measures []int) (sql.Expr, error) {
	var keys []string
	for _, key := range s.GroupKeys() {
		if slices.Contains(measures, slices.Index(s.List, key)) {
			continue
		}
		if name, ok := key.(*sql.Column); ok && len(name.Path) == 1 {
			if i := slices.IndexFunc(s.List, func(item sql.Expr) bool { return sql.SameName(item.As(), name.Path[0]) }); i >= 0 {
				key = s.List[i]
			}
		}
		text, err := j.db.FormatTree(ctx, key)
		if err != nil {
			return nil, err
		}
		keys = append(keys, text)
	}
	if len(keys) == 0 {
		return nil, nil
	}
	// As text, a key that is NULL equals itself.
	identity := "CAST(row(" + strings.Join(keys, ", ") + ") AS VARCHAR)"
	item, err := j.expression(ctx, identity+" AS scaup_group")
	if err != nil {
		return nil, err
	}
	keyed := *s
	keyed.List = append(slices.Clone(s.List), item)
	shown := j.runnable(ctx, &keyed)
	if shown == "" {
		return nil, ctx.Err()
	}
	return j.expression(ctx, fmt.Sprintf("%s IN (SELECT scaup_group FROM %s)", identity, sqltext.Subquery(shown)))
}

func (j *job) expression(ctx context.Context, text string) (sql.Expr, error) {
	tree, err := j.db.ParseTree(ctx, "SELECT "+text)
	if s, ok := tree.(*sql.Select); ok && err == nil {
		return s.List[0], nil
	}
	return nil, err
}
