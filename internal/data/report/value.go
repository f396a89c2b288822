package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/internal/answer"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
	"scaup/internal/text/suggest"
)

// maxValueLength bounds one value in prose.
const maxValueLength = 10_000

// value is a cell of a query or, with no query, a variable.
type value struct {
	table.Cell
	column table.Column
	query  *query
	row    int
}

func (v value) text() string {
	if v.Null {
		return "NULL"
	}
	return v.Text
}

func (v value) constant() string {
	switch {
	case v.Null:
		return "NULL"
	case v.column.Type == "VARCHAR" || strings.HasPrefix(v.column.Type, "ENUM"):
		return sqltext.Literal(v.Text)
	default:
		return "CAST(" + sqltext.Literal(v.Text) + " AS " + v.column.Type + ")"
	}
}

// fill gives a placeholder's text and where it came from.
func (r *run) fill(ctx context.Context, p *Placeholder) (answer.Number, error) {
	if p.Untraced != "" {
		return answer.Number{Mention: answer.Mention{Text: p.Untraced}}, nil
	}
	var (
		v   value
		err error
	)
	if p.Count {
		v.Text, err = r.count(ctx, p.Name)
		v.query = r.find(p.Name)
	} else {
		v, err = r.lookUp(ctx, p.Ref)
	}
	if err != nil {
		return answer.Number{}, err
	}
	m := answer.Mention{Row: v.row, Column: v.column.Name, Value: v.text()}
	if v.query != nil {
		m.Query = v.query.name
	}
	if m.Text, err = v.format(p.Format); err != nil {
		return answer.Number{}, fmt.Errorf("{{%s}}: %w", p, err)
	}
	m.Caveat, err = r.caveat(ctx, v, p.For)
	return answer.Number{Mention: m, Traced: true}, err
}

func (v value) format(format string) (string, error) {
	if v.Null {
		return v.text(), nil
	}
	if len(v.Text) > maxValueLength {
		return "", fmt.Errorf("the value is longer than %s bytes. Shorten it in the query, as with left()", display.Thousands(maxValueLength))
	}
	apply, err := cellfmt.Parse(format)
	if err != nil {
		return "", err
	}
	return apply(v.Text)
}

// caveat says how a value's row differs from the one that the wording was written for.
func (r *run) caveat(ctx context.Context, v value, conditions []Condition) (string, error) {
	var changes []string
	for _, c := range conditions {
		column, wanted, err := r.resolve(ctx, v.query, c)
		if err != nil {
			return "", err
		}
		if now := (value{Cell: v.query.result.Cells[v.row-1][column]}).text(); now != wanted {
			changes = append(changes, fmt.Sprintf("%s %.80s, not %.80s", c.Column, now, wanted))
		}
	}
	if len(changes) == 0 {
		return "", nil
	}
	return "now for " + strings.Join(changes, "; "), nil
}

func (r *run) lookUp(ctx context.Context, ref Ref) (value, error) {
	if !ref.IsCell() {
		return r.variable(ref.Name)
	}
	q, err := r.need(ref.Name)
	if err != nil {
		return value{}, err
	}
	result, err := r.result(ctx, q)
	if err != nil {
		return value{}, err
	}
	column, err := q.column(ref.Column, ref.Position)
	if err != nil {
		return value{}, err
	}
	var row int
	if len(ref.Where) > 0 {
		row, err = r.rowWhere(ctx, q, ref.Where)
	} else {
		row, err = q.rowAt(ref.Row)
	}
	if err != nil {
		return value{}, err
	}
	return value{Cell: result.Cells[row-1][column], column: result.Columns[column], query: q, row: row}, nil
}

func (r *run) variable(name string) (value, error) {
	if r.find(name) != nil {
		return value{}, fmt.Errorf("%s is a whole table, and one value is needed here. Name a column, as in %[1]s.total", name)
	}
	v, err := r.variables.Lookup(name)
	if err != nil {
		known := slices.Concat(r.queryNames(), slices.Sorted(maps.Keys(r.variables)))
		return value{}, fmt.Errorf("there is no query or variable %s.%s", name, hint(name, known))
	}
	return value{Cell: table.Cell{Text: v.Text, Null: v.Null}}, nil
}

func (q *query) column(name string, position int) (int, error) {
	columns := q.result.Columns
	if position != 0 {
		if position < 0 || position > len(columns) {
			return 0, fmt.Errorf("%s has %s, so there is no column %d", q.name, display.Count(int64(len(columns)), "column"), position)
		}
		return position - 1, nil
	}
	var names []string
	var found []int
	for i, c := range columns {
		names = append(names, quoteName(c.Name))
		if strings.EqualFold(c.Name, name) {
			found = append(found, i)
		}
	}
	switch len(found) {
	case 0:
		list := fmt.Sprintf(" Its columns are %.300s.", strings.Join(names, ", "))
		return 0, fmt.Errorf("%s has no column %s.%s", q.name, name, cmp.Or(suggest.Hint(name, names), list))
	case 1:
		return found[0], nil
	default:
		return 0, fmt.Errorf("%s has several columns called %s. Rename one with AS", q.name, name)
	}
}

func (q *query) whole() bool { return q.result.Exact && q.result.Rows == int64(len(q.result.Cells)) }

func (q *query) tooLong() error {
	return fmt.Errorf("a value can be picked from the first %s rows only, and %s has more. Filter the query", display.Thousands(maxPickedRows), q.name)
}

func (q *query) rowAt(index int) (int, error) {
	rows, row := len(q.result.Cells), cmp.Or(index, 1)
	if index < 0 {
		row = rows + 1 + index
	}
	switch {
	case (index < 0 || row > rows) && !q.whole():
		return 0, q.tooLong()
	case row < 1 || row > rows:
		return 0, fmt.Errorf("%s has %s, so there is no row %d", q.name, display.Count(int64(rows), "row"), cmp.Or(index, 1))
	}
	return row, nil
}

func (r *run) rowWhere(ctx context.Context, q *query, conditions []Condition) (int, error) {
	wanted := map[int]string{}
	var described []string
	for _, c := range conditions {
		column, text, err := r.resolve(ctx, q, c)
		if err != nil {
			return 0, err
		}
		wanted[column], described = text, append(described, c.Column+" "+strconv.Quote(text))
	}
	var found []int
	for i, row := range q.result.Cells {
		if holds(row, wanted) {
			found = append(found, i+1)
		}
	}
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) == 0 && !q.whole() {
		return 0, q.tooLong()
	}
	return 0, fmt.Errorf("%s has %s with %s, and one is needed. Change the query or this wording",
		q.name, display.Count(int64(len(found)), "row"), strings.Join(described, " and "))
}

func holds(row []table.Cell, wanted map[int]string) bool {
	for column, text := range wanted {
		if (value{Cell: row[column]}).text() != text {
			return false
		}
	}
	return true
}

// resolve returns the column of q that a condition is about, and the text that it asks for.
func (r *run) resolve(ctx context.Context, q *query, c Condition) (int, string, error) {
	column, err := q.column(c.Column, 0)
	if err != nil || c.Ref == nil {
		return column, c.Text, err
	}
	v, err := r.lookUp(ctx, *c.Ref)
	return column, v.text(), err
}
