package chart

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"scaup/display"
	"scaup/display/plot"
	"scaup/display/scale"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

const (
	maxCategories = 50
	// maxKept is the most categories that stay when the rest are folded.
	maxKept  = 25
	maxLabel = 100
)

// level is one value of a category.
type level struct {
	// hash stands for the value in SQL, whatever its type and length.
	hash string
	text table.Cell
	// position is NaN unless the value is a number or time.
	position float64
	// firstRow is where the value first appears, and rank its place among the sorted values.
	firstRow, rank float64
	// together says that its rows follow one another.
	together bool
}

// levels returns up to limit values of c, the largest by m first, and the number of all.
func (j *job) levels(ctx context.Context, c *column, m measure, limit int) ([]level, int, error) {
	position := "NULL"
	if c.scale != plot.Category {
		position = c.position()
	}
	table, err := j.db.Query(ctx, fmt.Sprintf(`
		SELECT h, left(v::VARCHAR, %d), p, a, rank() OVER (ORDER BY v ASC NULLS LAST), together, total FROM (
			SELECT hash(%s) AS h, min(%[2]s) AS v, min(%s) AS p, abs(%s) AS w, min(n) AS a,
				max(n) - min(n) + 1 = count(*) AS together, count(*) OVER () AS total
			FROM (SELECT *, row_number() OVER () AS n FROM %s) GROUP BY 1
			ORDER BY w DESC NULLS LAST, v ASC NULLS LAST LIMIT %d)
		ORDER BY w DESC NULLS LAST, v ASC NULLS LAST`, 2*maxLabel, c.level(), position, m.sql(), j.from, limit))
	if err != nil || len(table.Cells) == 0 {
		return nil, 0, err
	}
	levels := make([]level, len(table.Cells))
	for i, row := range table.Cells {
		levels[i] = level{row[0].Text, row[1], row[2].Float(), row[3].Float(), row[4].Float(), row[5].Text == "true"}
	}
	return levels, int(table.Cells[0][6].Float()), nil
}

// categories groups by c's values. Past limit, the smallest are folded into one.
func (j *job) categories(ctx context.Context, c *column, m measure, limit int) (*dimension, error) {
	if c == nil {
		return none(), nil
	}
	levels, total, err := j.levels(ctx, c, m, limit)
	if err != nil {
		return nil, err
	}
	if total > limit {
		levels = levels[:min(limit-1, maxKept, len(levels))]
		j.notef("%s has %s values: the %d largest are shown and %s are folded into Other.",
			label(c.heading), display.Thousands(total), len(levels), display.Thousands(total-len(levels)))
	}
	return categoriesOf(c, levels, total > limit), nil
}

func categoriesOf(c *column, levels []level, folded bool) *dimension {
	d := &dimension{Field: c.field(), column: c, levels: levels}
	d.Scale, d.Folded = plot.Category, folded
	if c.scale == plot.Category && !c.enum() && !c.listed {
		d.calendar = readCalendar(levels)
	}
	hashes := make([]string, len(levels))
	for i, l := range levels {
		hashes[i] = l.hash
	}
	d.key = fmt.Sprintf("(list_position([%s]::UBIGINT[], hash(%s)) - 1)", strings.Join(hashes, ", "), c.level())
	if folded {
		d.key = fmt.Sprintf("coalesce(%s, %d)", d.key, len(levels))
	}
	return d
}

// size is the number of groups, for sharing out a budget of marks.
func (d *dimension) size() int {
	if d.Folded {
		return len(d.levels) + 1
	}
	return max(len(d.levels), 1)
}

func (d *dimension) other(key float64) bool { return d.Folded && int(key) == len(d.levels) }

// sequential reports whether the values have an order of their own. Text that starts with a year has.
func (d *dimension) sequential() bool {
	if c := d.column; c.scale != plot.Category || c.enum() {
		return !c.identifier()
	}
	return d.calendar != nil || !slices.ContainsFunc(d.levels, func(l level) bool {
		return !l.text.Null && (len(l.text.Text) < 4 || strings.Trim(l.text.Text[:4], "0123456789") != "")
	})
}

// order returns the levels' indexes in the order in which they are drawn. The source's order is kept where it has one.
// Totals are given where the levels may be ranked, as bars may.
func (d *dimension) order(totals []float64, combined bool) (order []int, sequence bool) {
	by := func(key func(int) float64) []int {
		order := make([]int, len(d.levels))
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(key(a), key(b)) })
		return order
	}
	rank, total := func(i int) float64 { return d.levels[i].rank }, func(i int) float64 { return -totals[i] }
	arrival := by(func(i int) float64 { return d.levels[i].firstRow })
	ordered := !combined || d.column.listed || !slices.ContainsFunc(d.levels, func(l level) bool { return !l.together })
	switch {
	case ordered && d.calendar.wraps(d.levels, arrival):
		return arrival, true
	case d.sequential():
		// Rows that GROUP BY left in no order would scramble the months, so only a ranking or a reversal is kept.
		if ordered && totals != nil && !slices.Equal(arrival, by(rank)) && len(arrival) > 2 &&
			(monotone(arrival, rank) || monotone(arrival, total) && total(arrival[0]) != total(arrival[len(arrival)-1]) && !d.calendar.alphabetical(d.levels, arrival)) {
			return arrival, false
		}
		return by(rank), !d.Folded && !d.column.enum()
	case ordered:
		return arrival, false
	case totals != nil:
		return by(total), false
	default:
		return by(rank), false
	}
}

func monotone(order []int, key func(int) float64) bool {
	return slices.IsSortedFunc(order, func(a, b int) int { return cmp.Compare(key(a), key(b)) }) ||
		slices.IsSortedFunc(order, func(a, b int) int { return cmp.Compare(key(b), key(a)) })
}

// arrange orders and labels the levels, and renumbers the value that at finds in each mark to match.
// It returns the levels as they are drawn, and whether they follow one another.
func (j *job) arrange(d *dimension, at func(*plot.Mark) *float64, ranked bool) ([]level, bool) {
	marks := j.figure.Marks
	if d.findYears(marks, at); d.Scale != plot.Category || d.Levels != nil {
		return nil, true
	}
	var totals []float64
	if ranked {
		totals = make([]float64, d.size())
		for i := range marks {
			totals[int(*at(&marks[i]))] += marks[i].Y
		}
	}
	order, sequence := d.order(totals, j.combined)
	levels, places := make([]level, len(order)), make([]float64, d.size())
	for i, index := range order {
		levels[i] = d.levels[index]
	}
	d.Calendar = sequence && d.calendar.named()
	if d.Sequence = sequence || len(levels) > maxCategories; sequence && d.spaced {
		levels = d.withGaps(levels)
	}
	for _, index := range order {
		places[index] = float64(slices.IndexFunc(levels, func(l level) bool { return l.hash == d.levels[index].hash }))
	}
	d.Levels = labels(levels, d.column)
	if d.Folded {
		places[len(d.levels)] = float64(len(levels))
		d.Levels = append(d.Levels, "Other")
	}
	d.Levels = distinctLabels(d.Levels)
	for _, m := range slices.Concat(j.allMarks(), pointers(j.holes)) {
		*at(m) = places[int(*at(m))]
	}
	return levels, sequence || d.column.enum()
}

func positions(levels []level) []float64 {
	var found []float64
	for _, l := range levels {
		if !math.IsNaN(l.position) {
			found = append(found, l.position)
		}
	}
	return found
}

// withGaps adds the missing members of a regular series, so that a month with no rows shows as a gap.
func (d *dimension) withGaps(levels []level) []level {
	values := positions(levels)
	step, regular := scale.Through(values, d.column.scale == plot.Time || d.calendar != nil && !d.calendar.named())
	if !regular || levels[0].position != values[0] || !slices.IsSorted(values) {
		return levels
	}
	first, last := step.Index(values[0]), step.Index(values[len(values)-1])
	if last-first >= float64(min(3*len(values), 2*maxCategories)) {
		return levels
	}
	var filled []level
	for i := first; i <= last; i++ {
		if v := step.At(i); levels[0].position == v {
			filled, levels = append(filled, levels[0]), levels[1:]
		} else {
			filled = append(filled, level{position: v, text: table.Cell{Text: d.calendar.text(v)}})
		}
	}
	return append(filled, levels...)
}

func labels(levels []level, c *column) []string {
	var layout string
	if c.scale == plot.Time {
		layout = scale.TimeLayout(positions(levels))
	}
	names := make([]string, len(levels))
	for i, l := range levels {
		switch {
		case l.text.Null:
			names[i] = "(null)"
		case c.format != "" && c.scale != plot.Category && !math.IsNaN(l.position):
			names[i] = label(c.field().Text(l.position))
		case layout != "" && !math.IsNaN(l.position):
			names[i] = scale.Time(l.position).Format(layout)
		default:
			names[i] = cmp.Or(label(cellfmt.Lenient(c.format)(l.text.Text)), "(blank)")
		}
	}
	return names
}

// distinctLabels numbers the labels that have come out alike. Vega would merge their marks.
func distinctLabels(labels []string) []string {
	for i, name := range labels {
		for n := 2; slices.Contains(labels[:i], labels[i]); n++ {
			labels[i] = fmt.Sprintf("%s (%d)", name, n)
		}
	}
	return labels
}
