package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

// newScope gives formulas the report's queries and the notebook's variables.
func (r *run) newScope(ctx context.Context) *formula.Scope {
	return &formula.Scope{
		Table: func(name string) (*table.Table, error) {
			q, err := r.need(name)
			if err != nil {
				if source, missing := r.chartSource(ctx, name); missing == nil {
					err = fmt.Errorf("%s is a table, and a query of the report is needed here. Add a block that starts with ```sql q and holds %s, and name q", name, source)
				}
				return nil, err
			}
			return r.result(ctx, q)
		},
		Variable: r.variable,
	}
}

func (r *run) variable(name string) (table.Cell, error) {
	if r.find(name) != nil {
		return table.Cell{}, fmt.Errorf("%s is a whole table, and one value is needed here. Name a column, as in %[1]s.total", name)
	}
	r.DB.NoteVariables(name)
	v, err := r.variables.Lookup(name)
	if err != nil {
		known := slices.Concat(r.queryNames(), slices.Sorted(maps.Keys(r.variables)))
		return table.Cell{}, fmt.Errorf("there is no query or variable %s.%s", name, hint(name, known))
	}
	return table.Cell{Text: v.Text, Null: v.Null}, nil
}

// constant writes a value as SQL.
func constant(v formula.Value) string {
	switch {
	case v.Null:
		return "NULL"
	case v.Column.Type == "VARCHAR" || strings.HasPrefix(v.Column.Type, "ENUM"):
		return sqltext.Literal(v.Text)
	default:
		return "CAST(" + sqltext.Literal(v.Text) + " AS " + v.Column.Type + ")"
	}
}

// fill gives a placeholder's text and where it came from.
func (r *run) fill(ctx context.Context, p *formula.Placeholder) (answer.Number, formula.Value, error) {
	if p.Untraced != "" {
		return answer.Number{Mention: answer.Mention{Text: p.Untraced}}, formula.Value{}, nil
	}
	if p.Op == formula.Count {
		if err := r.countAll(ctx, p.Args[0].Name); err != nil {
			return answer.Number{}, formula.Value{}, err
		}
	}
	v, err := r.scope.Eval(p.Expr)
	if err != nil {
		return answer.Number{}, v, err
	}
	m := answer.Mention{Row: v.From.Row, Column: v.Column.Name, Value: v.String()}
	if q := r.find(v.From.Name); q != nil {
		m.Query = q.name
	}
	format := p.Format
	if p.IsRef() {
		format = cmp.Or(format, r.Formats.Spec(v.Column))
	} else if p.Op != formula.Count && p.Op != formula.RowNumber {
		m.Formula, format = p.Expr.String(), cmp.Or(format, formula.ReadableFormat(v.Text))
	}
	if m.Text, err = v.Format(format); err != nil {
		return answer.Number{}, v, fmt.Errorf("{{%s}}: %w", p, err)
	}
	if format == formula.Worded {
		m.Text = r.baseline.wording(v)
	}
	m.Caveat, err = r.caveat(v, p.For)
	return answer.Number{Mention: m, Traced: true}, v, err
}

// caveat says how a value's row differs from the one that the wording was written for.
func (r *run) caveat(v formula.Value, filters []formula.Filter) (string, error) {
	var changes []string
	for _, f := range filters {
		result := r.find(v.From.Name).result
		column, wanted, err := r.scope.Wanted(v.From.Name, result, f)
		if err != nil {
			return "", err
		}
		if now := result.Cells[v.From.Row-1][column].TextOrNull(); now != wanted {
			changes = append(changes, fmt.Sprintf("%s %.80s, not %.80s", f.Column, now, wanted))
		}
	}
	if len(changes) == 0 {
		return "", nil
	}
	return "now for " + strings.Join(changes, "; "), nil
}
