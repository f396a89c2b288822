package claims

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"scaup/internal/answer"
	"scaup/internal/data/report/formula"
	"scaup/internal/sql/lineage"
	"scaup/internal/table"
	"scaup/internal/text/lazy"
)

// maxNameLength bounds the cells that prose is searched for.
const maxNameLength = 200

// Result is a query's rows as the model saw them, with what each column is.
type Result struct {
	answer.Query
	Table   *table.Table
	Columns []Column
	// Key lists the fewest leading labels that tell the rows apart. It is empty for one row, or if none do.
	Key []int
	// SortedBy is the measure whose order the rows are in, or -1.
	SortedBy   int
	Descending bool

	// numbers holds the cells as numbers, and NaN where a cell is none or was only typed into the SQL.
	numbers [][]float64
	// timeColumn is the only key, if that is a period. Otherwise it is -1.
	timeColumn int
	// countable is set if the number of rows is a fact about data.
	countable bool
	// overview is set for what describe_data told, which holds so many numbers that one may fit by chance.
	overview bool
	origins  []lineage.Origin
	// sqlWords holds the stems of the names in the query.
	sqlWords []string
}

// Column is what a result's column holds.
type Column struct {
	table.Column
	// Label is set if it names a row rather than measures it.
	Label  bool
	traits trait
	words  []string
	// periods holds each row's cell as a period, if the column is one of periods.
	periods []period
	// largest is the greatest magnitude in the column.
	largest float64
	signed  bool
	// counted is set if the SQL shows the column to be a count.
	counted bool
	// unique is set for a label other than a date that tells the rows apart by itself, as a name does beside an id.
	unique bool
}

// newResult reads a query that has an Excerpt. With no origins, every cell counts as data.
func newResult(q answer.Query, origins []lineage.Origin) *Result {
	x := q.Excerpt
	r := &Result{Query: q, SortedBy: -1, timeColumn: -1, countable: true, origins: origins}
	r.Table = &table.Table{Columns: x.Columns, Rows: q.Rows, Exact: x.Whole || q.Rows > int64(len(x.Cells))}
	for _, row := range x.Cells {
		cells, numbers := make([]table.Cell, len(row)), make([]float64, len(row))
		for j, cell := range row {
			if cells[j].Null, numbers[j] = cell == nil, math.NaN(); cell == nil {
				continue
			}
			cells[j].Text = *cell
			if value, err := strconv.ParseFloat(*cell, 64); err == nil && !math.IsInf(value, 0) && r.fromData(j, *cell) {
				numbers[j] = value
			}
		}
		r.Table.Cells, r.numbers = append(r.Table.Cells, cells), append(r.numbers, numbers)
	}
	if q.Result != nil {
		r.Table.Exact = q.Result.Exact
	}
	for j := range x.Columns {
		r.Columns = append(r.Columns, r.describe(j))
	}
	r.sqlWords = nameWords(q.SQL)
	r.findKey()
	r.findOrder()
	return r
}

func (r *Result) fromData(column int, text string) bool {
	return r.origins == nil || r.origins[column].FromData(text)
}

// varies is false for a column that the query only typed.
func (r *Result) varies(column int) bool { return r.origins == nil || r.origins[column].Varies }

var labelColumn = lazy.Regexp(`(?i)(?:^|[_ ])(?:id|key|code|zip|postcode|no|year|yr|quarter|qtr|month|week|day|dow|hour|cohort|season|rank|decile)$|` +
	`^(?:year|quarter|month|week|day|hour)(?:\(|_?num|_of_)|(?-i:[a-z]I[Dd])$`)

func (r *Result) describe(j int) Column {
	c := Column{Column: r.Table.Columns[j]}
	c.words = nameWords(c.Name)
	if j < len(r.Excerpt.Traits) {
		c.traits = parseTrait(r.Excerpt.Traits[j])
		c.counted = c.traits.has(isCount)
	}
	for i, row := range r.Table.Cells {
		if value := r.numbers[i][j]; !math.IsNaN(value) {
			c.largest, c.signed = max(c.largest, math.Abs(value)), c.signed || value < 0
		}
		// A query may format its own numbers, as 12.5% or $1,200.
		if text := row[j].Text; !c.Numeric() && !row[j].Null && (!isFigure(text) || strings.Trim(text, "0123456789") == "") {
			c.Label = true
		}
	}
	if c.whole() && !c.traits.has(isCount|isAmount|isRatio|isDifference) && !slices.Contains(c.words, "per") {
		c.Label = labelColumn().MatchString(c.Name)
	}
	c.addTraitsOfName()
	return c
}

func (c *Column) whole() bool {
	return strings.HasSuffix(c.Type, "INT") || strings.HasSuffix(c.Type, "INTEGER")
}

func (r *Result) findKey() {
	isLabel := func(c Column) bool { return c.Label }
	if len(r.Table.Cells) > 1 && len(r.Columns) > 1 && !slices.ContainsFunc(r.Columns, isLabel) {
		r.Columns[0].Label = true
	}
	keys, distinct, found := make([]string, len(r.Table.Cells)), 1, false
	for j := range r.Columns {
		if !r.Columns[j].Label {
			continue
		}
		r.Columns[j].periods = periodsOf(r.Table, j)
		labels := map[table.Cell]bool{}
		for _, row := range r.Table.Cells {
			labels[row[j]] = true
		}
		r.Columns[j].unique = len(keys) > 1 && len(labels) == len(keys) && !dateLike().MatchString(r.Table.Cells[0][j].Text) && j < 3
		if found || len(keys) < 2 || !r.Nameable(j) {
			continue
		}
		seen := map[string]bool{}
		for i, row := range r.Table.Cells {
			keys[i] += strconv.Quote(row[j].TextOrNull())
			seen[keys[i]] = true
		}
		if len(seen) > distinct {
			r.Key, distinct, found = append(r.Key, j), len(seen), len(seen) == len(keys)
		}
	}
	if !found {
		r.Key = nil
	}
	if len(r.Key) == 1 && r.Columns[r.Key[0]].periods != nil {
		r.timeColumn = r.Key[0]
	}
	if j := slices.IndexFunc(r.Columns, func(c Column) bool { return c.unique && c.periods != nil }); r.timeColumn < 0 && j >= 0 {
		r.timeColumn = j
	}
}

func (r *Result) findOrder() {
	by := r.Excerpt.OrderedBy - 1
	for j, c := range r.Columns {
		if !r.Excerpt.Ordered || c.Label || by >= 0 && j != by || r.SortedBy >= 0 {
			continue
		}
		rising, falling := true, true
		var values []float64
		for i, row := range r.numbers {
			if !math.IsNaN(row[j]) && !formula.IsTotal(r.Table, i) {
				values = append(values, row[j])
			}
		}
		for i := 1; i < len(values); i++ {
			rising, falling = rising && values[i] >= values[i-1], falling && values[i] <= values[i-1]
		}
		// A result that is sorted by an expression shows its order only if it has enough rows.
		if rising != falling && (j == by || len(values) > 2 && r.timeColumn < 0) {
			r.SortedBy, r.Descending = j, falling
		}
	}
}

// Nameable reports whether a column's name tells it from the others.
func (r *Result) Nameable(column int) bool {
	name := r.Table.Columns[column].Name
	for j, other := range r.Table.Columns {
		if j != column && strings.EqualFold(other.Name, name) {
			return false
		}
	}
	return name != ""
}

// Complete reports whether the result holds every row that its query found, before any LIMIT.
func (r *Result) Complete() bool { return r.Excerpt.Whole && !r.Excerpt.Limited }

// measures lists the columns of numbers that are no labels.
func (r *Result) measures() (columns []int) {
	for j, c := range r.Columns {
		if !c.Label && c.Numeric() {
			columns = append(columns, j)
		}
	}
	return columns
}

// rowBefore returns the row of the period before this one's, or -1.
func (r *Result) rowBefore(row int) int {
	if r.timeColumn < 0 {
		return -1
	}
	periods, before := r.Columns[r.timeColumn].periods, -1
	for i, p := range periods {
		if p != (period{}) && p.before(periods[row]) && (before < 0 || periods[before].before(p)) {
			before = i
		}
	}
	return before
}

// inTimeOrder sorts two rows by a period in which they differ.
func (r *Result) inTimeOrder(a, b int) (earlier, later int, ok bool) {
	for _, j := range r.Key {
		switch periods := r.Columns[j].periods; {
		case periods == nil:
		case periods[a].before(periods[b]):
			return a, b, true
		case periods[b].before(periods[a]):
			return b, a, true
		}
	}
	return a, b, false
}

// cell is a place in a result, from 0.
type cell struct {
	*Result
	row, column int
}

func (c cell) number() float64     { return c.numbers[c.row][c.column] }
func (c cell) text() string        { return c.Table.Cells[c.row][c.column].Text }
func (c cell) columnInfo() *Column { return &c.Columns[c.column] }
func (c cell) valid() bool         { return c.Result != nil && c.row >= 0 && !math.IsNaN(c.number()) }

func (c cell) in(row int) cell { return cell{c.Result, row, c.column} }

func (c cell) expr() formula.Expr {
	return formula.Expr{Ref: formula.Ref{Name: c.ID, Row: c.row + 1, Position: c.column + 1}}
}

// results are those that a text may rest on, oldest first.
type results []*Result

func (all results) find(id string) *Result {
	if i := slices.IndexFunc(all, func(r *Result) bool { return strings.EqualFold(r.ID, id) }); i >= 0 {
		return all[i]
	}
	return nil
}

// cellOf returns the cell that an expression is, if it is a resolved reference to one.
func (all results) cellOf(e formula.Expr) cell {
	if !e.IsRef() || e.Row < 1 || e.Each {
		return cell{}
	}
	return cell{all.find(e.Name), e.Row - 1, e.Position - 1}
}

func isFigure(text string) bool {
	if len(text) > contextBytes || !strings.ContainsAny(text, "0123456789") {
		return false
	}
	found := figures(text, text)
	return len(found) == 1 && found[0].start == 0 && found[0].end == len(text)
}
