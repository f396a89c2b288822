package freeze

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"scaup/agent/claims"
	"scaup/internal/answer"
	"scaup/internal/data/report"
	"scaup/internal/sql/sqltext"
	"scaup/internal/table"
)

var superlative = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:most|least|best|worst|top|bottom|peak\w*|lead\w*|led|last|max\w*|min|minimum|fewest|` +
		`(?:high|low|larg|small|bigg|great|long|short|heavi|light|busi|quiet|strong|weak|cheap|fast|slow|lat|new|old|warm|hott|cold|wett|dri)est)\b`)
})

// column returns the place of a mention's column, or -1.
func (q *query) column(m answer.Mention) int {
	if m.Position > 0 && m.Position <= len(q.Excerpt.Columns) {
		return m.Position - 1
	}
	return slices.IndexFunc(q.Excerpt.Columns, func(c table.Column) bool { return c.Name == m.Column })
}

// nameable reports whether a column's name tells it from the others.
func (q *query) nameable(column int) bool {
	name := q.Excerpt.Columns[column].Name
	return name != "" && !slices.ContainsFunc(slices.Delete(slices.Clone(q.Excerpt.Columns), column, column+1),
		func(c table.Column) bool { return strings.EqualFold(c.Name, name) })
}

// label is a cell that says what its row is about.
type label struct {
	column int
	value  string
}

func (q *query) labelsOf(row int) []label {
	var all []label
	for column, cell := range q.Excerpt.Cells[row-1] {
		if q.labels[column] && cell != nil && q.nameable(column) {
			all = append(all, label{column, *cell})
		}
	}
	return all
}

// key returns the fewest leading labels that tell a row from all others, or nil.
func (q *query) key(row int) []label {
	if !q.Excerpt.Whole || len(q.Excerpt.Cells) < 2 {
		return nil
	}
	labels := q.labelsOf(row)
	for n := range labels {
		alike := 0
		for _, other := range q.Excerpt.Cells {
			if !slices.ContainsFunc(labels[:n+1], func(l label) bool { return *cmp.Or(other[l.column], new("NULL")) != l.value }) {
				alike++
			}
		}
		if alike == 1 {
			return labels[:n+1]
		}
	}
	return nil
}

// inRankOrder reports whether the query's own order says which row is the greatest or least.
func (q *query) inRankOrder() bool {
	by := q.Excerpt.OrderedBy
	return q.Excerpt.Ordered && (by < 1 || by > len(q.labels) || !q.labels[by-1])
}

// inTimeOrder reports whether the query is sorted by a date or a number that names its rows.
func (q *query) inTimeOrder() bool {
	if !q.Excerpt.Ordered || q.inRankOrder() {
		return false
	}
	first := q.Excerpt.Cells[0][q.Excerpt.OrderedBy-1]
	return first != nil && strings.IndexAny(*first, "0123456789") == 0
}

// rank sorts anew each result in which the model picked out the greatest or least row by eye.
func (f *freezer) rank() {
	for _, t := range f.texts {
		// Numbers come first: they say which column the superlative is about.
		for _, m := range slices.Backward(t.Cited()) {
			q := f.query(m.Query)
			if m.Row == 0 || q.rankedBy >= 0 || !q.Excerpt.Whole || len(q.Excerpt.Cells) < 2 || q.inRankOrder() || !t.superlativeAt(m) {
				continue
			}
			column := q.column(m)
			for i, isLabel := range q.labels {
				if !isLabel && q.labels[q.column(m)] {
					column = i
				}
			}
			if rank := q.rankOf(m.Row, column); (rank == 1 || rank == len(q.Excerpt.Cells)) && !q.labels[column] && q.nameable(column) {
				q.rankedBy = column
			}
		}
	}
}

// rankOf returns a row's place by a column, greatest first. It is 0 if any two rows tie or one has no number.
func (q *query) rankOf(row, column int) int {
	values := make([]float64, len(q.Excerpt.Cells))
	for i, cells := range q.Excerpt.Cells {
		value, err := strconv.ParseFloat(*cmp.Or(cells[column], new("")), 64)
		if err != nil || math.IsNaN(value) || slices.Contains(values[:i], value) {
			return 0
		}
		values[i] = value
	}
	own := values[row-1]
	slices.Sort(values)
	return len(values) - slices.Index(values, own)
}

func (q *query) rankedName() string { return q.name + "_ranked" }

func (q *query) rankedSQL() string {
	column := sqltext.Ident(q.Excerpt.Columns[q.rankedBy].Name)
	return "FROM " + q.name + " WHERE " + column + " IS NOT NULL ORDER BY " + column + " DESC"
}

// follows reports whether a row is meant by its place, such as the top one, so that fresh data may put
// another name there. Otherwise it is meant by its name.
func (f *freezer) follows(q *query, row int) bool {
	if slices.ContainsFunc(q.labelsOf(row), f.pinned) {
		return false
	}
	key := q.key(row)
	switch {
	case len(q.Excerpt.Cells) == 1:
		return true
	case len(key) > 0 && !slices.ContainsFunc(key, func(l label) bool { return !occursIn(f.answer.Question, l.value) }):
		return false
	default:
		return q.inRankOrder() || q.rankedBy >= 0 || q.inTimeOrder() || q.Excerpt.Ordered && !q.Excerpt.Whole
	}
}

// pinned reports whether a value is fixed by the SQL or by a variable.
func (f *freezer) pinned(l label) bool {
	anchor, anchored := f.anchors[l.value]
	return anchored && (anchor == nil || !anchor.IsCell())
}

// place refers to a row by its place.
func (f *freezer) place(q *query, row int) report.Ref {
	ref := report.Ref{Name: q.name, Row: row}
	if q.rankedBy >= 0 {
		ref = report.Ref{Name: q.rankedName(), Row: q.rankOf(row, q.rankedBy)}
	}
	switch {
	case ref.Row == 1:
		ref.Row = 0
	case ref.Row == len(q.Excerpt.Cells) && q.Excerpt.Whole && f.calledExtreme(q, row):
		ref.Row = -1
	}
	return ref
}

// calledExtreme reports whether a sentence with a superlative is about this row and no other of its result.
func (f *freezer) calledExtreme(q *query, row int) bool {
	for _, t := range f.texts {
		for _, m := range t.Cited() {
			if m.Query != q.ID || m.Row != row {
				continue
			}
			// In "North sold most, ahead of South", the superlative is North's.
			start, end := claims.Sentence(t.wording, m.Start)
			for _, at := range superlative().FindAllStringIndex(t.wording[start:end], -1) {
				if t.nearestRow(q, start+at[0]) == row {
					return true
				}
			}
		}
	}
	return false
}

func (t text) nearestRow(q *query, at int) int {
	row, least := 0, len(t.Text)
	for _, m := range t.Cited() {
		if distance := max(m.Start-at, at-m.End()); m.Query == q.ID && distance < least {
			row, least = m.Row, distance
		}
	}
	return row
}

func (t text) superlativeAt(m answer.Mention) bool {
	start, end := claims.Sentence(t.wording, m.Start)
	return superlative().MatchString(t.wording[start:end])
}

func occursIn(text, value string) bool { return len(claims.Occurrences(text, text, value)) > 0 }
