package formula

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/internal/table"
	"scaup/internal/text/suggest"
)

// Scope is what the names in a formula mean.
type Scope struct {
	// Table gives a query's rows, and Variable the value of a name that has no column.
	Table    func(name string) (*table.Table, error)
	Variable func(name string) (table.Cell, error)
	// Row is the row that [*] stands for, from 1.
	Row int
	// Lenient lets a filter find its row by another case or by the start of its text, as a model may cite it.
	Lenient bool

	indexes map[indexKey]map[string][]int
}

type indexKey struct {
	rows    *table.Table
	columns string
}

// NoRowError says that a result has no one row for a reference. On fresh data that is news, not a typo.
type NoRowError struct{ Problem, Advice string }

func (e *NoRowError) Error() string { return e.Problem + e.Advice }

// Resolve returns the reference to the same cell by the place of its row and column.
func (s *Scope) Resolve(r Ref) (Ref, *table.Table, error) {
	t, err := s.Table(r.Name)
	if err != nil {
		return r, nil, err
	}
	column, err := columnOf(r.Name, t, r.Column, r.Position)
	if err != nil {
		return r, nil, err
	}
	var row int
	switch {
	case len(r.Where) > 0:
		row, err = s.rowWhere(r, t)
	case r.Each && s.Row == 0:
		err = fmt.Errorf("%s stands for several rows, and one is needed here", r)
	case r.Each:
		row, err = rowAt(r.Name, t, s.Row)
	case s.Lenient && r.Row > len(t.Cells):
		// In q1[2024].revenue, the number is a key.
		row, err = s.rowWhere(Ref{Name: r.Name, Where: []Filter{{Text: strconv.Itoa(r.Row)}}}, t)
	default:
		row, err = rowAt(r.Name, t, r.Row)
	}
	return Ref{Name: r.Name, Row: row, Position: column + 1}, t, err
}

func columnOf(query string, t *table.Table, name string, position int) (int, error) {
	if position != 0 {
		if position < 0 || position > len(t.Columns) {
			return 0, fmt.Errorf("%s has no column %d. Its last is column %d", query, position, len(t.Columns))
		}
		return position - 1, nil
	}
	named := func(c table.Column) bool { return strings.EqualFold(c.Name, name) }
	found := slices.IndexFunc(t.Columns, named)
	if found >= 0 && slices.ContainsFunc(t.Columns[found+1:], named) {
		return 0, fmt.Errorf("%s has several columns called %s. Rename one with AS", query, name)
	}
	if found >= 0 {
		return found, nil
	}
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = quoteName(c.Name)
	}
	list := fmt.Sprintf(" Its columns are %.300s.", strings.Join(names, ", "))
	return 0, fmt.Errorf("%s has no column %s.%s", query, name, cmp.Or(suggest.Hint(name, names), list))
}

func tooLong(query string, t *table.Table) error {
	return fmt.Errorf("only the first %s of %s can be read here, and it has more. Filter or aggregate in the query", display.Count(len(t.Cells), "row"), query)
}

func rowAt(query string, t *table.Table, index int) (int, error) {
	rows, row := len(t.Cells), cmp.Or(index, 1)
	if index < 0 {
		row = rows + 1 + index
	}
	switch {
	case (index < 0 || row > rows) && !t.Whole():
		return 0, tooLong(query, t)
	case row < 1 || row > rows:
		return 0, &NoRowError{Problem: fmt.Sprintf("%s has %s, so there is no row %d", query, display.Count(rows, "row"), cmp.Or(index, 1))}
	}
	return row, nil
}

// Wanted returns the column of a query that a filter is about, from 0, and the text that it asks for.
func (s *Scope) Wanted(query string, t *table.Table, f Filter) (column int, text string, err error) {
	if text = f.Text; f.Ref != nil {
		v, err := s.Eval(Expr{Ref: *f.Ref})
		if err != nil {
			return 0, "", err
		}
		text = v.String()
	}
	if f.Column != "" {
		column, err = columnOf(query, t, f.Column, 0)
		return column, text, err
	}
	for column := range t.Columns {
		if len(s.index(t, []int{column})[strconv.Quote(text)]) > 0 {
			return column, text, nil
		}
	}
	return 0, text, nil
}

func (s *Scope) rowWhere(r Ref, t *table.Table) (int, error) {
	var columns []int
	var texts, described []string
	var key string
	for _, f := range r.Where {
		column, text, err := s.Wanted(r.Name, t, f)
		if err != nil {
			return 0, err
		}
		columns, texts, key = append(columns, column), append(texts, text), key+strconv.Quote(text)
		described = append(described, strings.TrimSpace(f.Column+" "+strconv.Quote(text)))
	}
	found := s.index(t, columns)[key]
	if len(found) == 0 && s.Lenient {
		found = rowsLike(t, columns, texts)
	}
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) == 0 && !t.Whole() {
		return 0, tooLong(r.Name, t)
	}
	return 0, &NoRowError{
		Problem: fmt.Sprintf("%s has %s with %s", r.Name, display.Count(len(found), "row"), strings.Join(described, " and ")),
		Advice:  ", and one is needed. Change the query or this wording",
	}
}

// index gives the rows by what these columns hold, so that many references to one result take linear time.
func (s *Scope) index(t *table.Table, columns []int) map[string][]int {
	at := indexKey{t, fmt.Sprint(columns)}
	if s.indexes[at] == nil {
		rows := map[string][]int{}
		for i, row := range t.Cells {
			var key string
			for _, column := range columns {
				key += strconv.Quote(row[column].TextOrNull())
			}
			rows[key] = append(rows[key], i+1)
		}
		if s.indexes == nil {
			s.indexes = map[indexKey]map[string][]int{}
		}
		s.indexes[at] = rows
	}
	return s.indexes[at]
}

// rowsLike finds the rows whose cells start with the texts, up to the end of a word: 2025-03 finds 2025-03-01.
func rowsLike(t *table.Table, columns []int, texts []string) (rows []int) {
	for i, row := range t.Cells {
		alike := true
		for j, column := range columns {
			rest, found := strings.CutPrefix(strings.ToLower(row[column].Text), strings.ToLower(texts[j]))
			alike = alike && found && (rest == "" || strings.ContainsAny(rest[:1], " -") || strings.Trim(rest, "0") == ".")
		}
		if alike {
			rows = append(rows, i+1)
		}
	}
	return rows
}

// ColumnOf returns the place, from 0, of the column that a reference names.
func ColumnOf(r Ref, t *table.Table) (int, error) { return columnOf(r.Name, t, r.Column, r.Position) }
