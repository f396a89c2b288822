package freeze

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"scaup/agent/claims"
	"scaup/display"
	"scaup/internal/data/report"
	"scaup/internal/data/report/formula"
	"scaup/internal/duck"
	"scaup/internal/table"
)

// maxBaselineRows is the longest result that a baseline lists row by row. A longer one is summed up.
const maxBaselineRows = 40

// watch returns the condition that some results are unchanged or, given none, all that the answer may rest on.
func (f *freezer) watch(results []*claims.Result) []formula.Expr {
	condition := formula.Call(formula.Unchanged)
	watchable := 0
	for _, q := range f.queries {
		if q.ID == "" || f.isFirstLook(q) {
			continue
		}
		if watchable++; results == nil || slices.Contains(results, q.result) {
			q.watched, q.used = true, true
			condition.Args = append(condition.Args, formula.Expr{Ref: formula.Ref{Name: q.name}})
		}
	}
	if len(condition.Args) == 0 {
		return nil
	}
	if len(condition.Args) == watchable {
		condition.Args = nil
	}
	return []formula.Expr{condition}
}

// isFirstLook reports whether a query only sampled rows, or read a result that a rerun lacks, and nothing quotes it.
func (f *freezer) isFirstLook(q *query) bool {
	sample := q.Excerpt != nil && !q.Excerpt.Ordered && q.Excerpt.Limited
	return (sample || mentions(q.SQL, duck.LastResult)) && len(f.quoted([]*query{q})) == 0
}

func (f *freezer) baseline() string {
	var lines []string
	for _, q := range f.queries {
		for _, s := range q.series() {
			lines = append(lines, s.String())
		}
	}
	return display.Fence("baseline", strings.Join(lines, "\n"))
}

// series lists what the report must remember of a result: all of a watched one, and else the labels that it rewords.
func (q *query) series() []report.Series {
	count := report.Series{Expr: formula.Call(formula.Count, formula.Expr{Ref: formula.Ref{Name: q.name}}), Values: []table.Cell{{Text: strconv.FormatInt(q.Rows, 10)}}}
	r := q.result
	switch {
	case !q.used:
		return nil
	case q.watched && (r == nil || len(r.Table.Cells) == 0 || !q.Excerpt.Whole && !q.Excerpt.Ordered):
		return []report.Series{count}
	case r == nil:
		return nil
	case q.watched && (len(r.Table.Cells) > maxBaselineRows || !q.Excerpt.Whole || r.Key == nil && len(r.Table.Cells) > 1 && !q.Excerpt.Ordered):
		return append([]report.Series{count}, q.summary()...)
	}
	var all []report.Series
	for j, column := range r.Columns {
		s := report.Series{Expr: formula.Expr{Ref: q.column(formula.Ref{Name: q.name}, j)}, IsLabel: column.Label || !column.Numeric(), Words: q.words[j]}
		for _, row := range r.Table.Cells {
			s.Values = append(s.Values, brief(row[j], s.IsLabel))
		}
		// A text that was too long to keep reads as NULL, and would seem to have changed.
		lost := !column.Numeric() && !slices.Contains(r.Key, j) && slices.ContainsFunc(s.Values, func(c table.Cell) bool { return c.Null })
		if !s.IsLabel {
			s.Margin = margin(column, s.Values)
		}
		// The order of a list may differ from run to run.
		if q.watched && !lost && !strings.HasSuffix(column.Type, "]") || len(s.Words) > 0 {
			all = append(all, s)
		}
	}
	if len(all) == 0 && q.watched {
		return []report.Series{count}
	}
	return all
}

// summary describes a long result by the range and the mean of each column, and by the mean of its first half, which shows a trend.
func (q *query) summary() []report.Series {
	r := q.result
	scope := formula.Scope{Table: func(string) (*table.Table, error) { return r.Table, nil }}
	var all []report.Series
	for j, column := range r.Columns {
		whole := q.column(formula.Ref{Name: q.name}, j)
		if !q.Excerpt.Whole {
			whole.Each, whole.Row, whole.LastRow = true, 1, len(r.Table.Cells)
		}
		half := whole
		half.Each, half.Row, half.LastRow = true, 1, len(r.Table.Cells)/2
		var exprs []formula.Expr
		if !column.Label && column.Numeric() {
			exprs = append(exprs, formula.Call(formula.Avg, formula.Expr{Ref: whole}))
			if q.Excerpt.Ordered {
				exprs = append(exprs, formula.Call(formula.Avg, formula.Expr{Ref: half}))
			}
		}
		if len(exprs) > 0 || isDate(r.Table.Cells[0][j].Text) {
			exprs = append(exprs, formula.Call(formula.Min, formula.Expr{Ref: whole}), formula.Call(formula.Max, formula.Expr{Ref: whole}))
		}
		var values []table.Cell
		for _, row := range r.Table.Cells {
			values = append(values, row[j])
		}
		for _, e := range exprs {
			if v, err := scope.Eval(e); err == nil {
				all = append(all, report.Series{Expr: e, Margin: margin(column, values), Values: []table.Cell{brief(v.Cell, column.Label)}, IsLabel: column.Label})
			}
		}
	}
	return all
}

func brief(c table.Cell, isLabel bool) table.Cell {
	if value := c.Float(); !isLabel && !math.IsNaN(value) && len(c.Text) > len("12345.67") {
		c.Text = strconv.FormatFloat(rounded(value, 5), 'f', -1, 64)
	}
	return c
}

func rounded(value float64, digits int) float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // It is a number.
	return value
}

// margin is how far a small value may move beside the others of its column. A difference of two large
// numbers moves far more than they do, so it gets more room.
func margin(column claims.Column, values []table.Cell) float64 {
	var sizes []float64
	for _, c := range values {
		if value := c.Float(); !math.IsNaN(value) && !math.IsInf(value, 0) {
			sizes = append(sizes, math.Abs(value))
		}
	}
	if len(sizes) == 0 || column.Label {
		return 0
	}
	slices.Sort(sizes)
	var room float64
	if len(sizes) > 2 {
		room = sizes[len(sizes)/2] / 20
	}
	if difference, percent := column.IsRelative(); difference {
		room = sizes[len(sizes)-1] / 10
		if percent {
			room = max(min(room, 2), 1)
		} else if column.IsFraction() {
			room = max(min(room, 0.02), 0.01)
		}
	} else if percent {
		room = max(room, 0.2)
	}
	// One that is no wider than the usual share of every value says nothing.
	if room <= sizes[0]/20 {
		return 0
	}
	return rounded(room, 2)
}
