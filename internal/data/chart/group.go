package chart

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/display/plot"
)

const maxFacets = 12

// measure is an aggregate of a column, or the count of rows if there is no column.
type measure struct {
	column *column
	agg    string
}

func (j *job) measure(c *column) measure {
	if c == nil {
		return measure{agg: "count"}
	}
	return measure{c, cmp.Or(j.spec.Agg, "sum")}
}

// input is SQL for what is aggregated. Integers and decimals keep their type, so that their sums are exact.
func (m measure) input() string {
	switch {
	case m.column == nil:
		return "*"
	case m.column.floating(), m.agg == "median":
		return m.column.position()
	default:
		return m.column.sql
	}
}

func (m measure) sql() string {
	if m.column == nil {
		return "count(*)::DOUBLE"
	}
	return m.agg + "(" + m.input() + ")::DOUBLE"
}

func (m measure) additive() bool { return m.agg == "sum" || m.agg == "count" }

// tidy drops the last digits of a floating-point aggregate, which depend on the order in which threads finish.
func (m measure) tidy(v, rows float64) float64 {
	if rows > 1 && m.column != nil && (m.agg == "avg" || m.agg == "sum" && m.column.floating()) {
		return significant(v, 12)
	}
	return v
}

func significant(v float64, digits int) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	return v
}

func (m measure) noun() string {
	return map[string]string{"sum": "sum", "avg": "average", "median": "median", "min": "minimum", "max": "maximum", "count": "count"}[m.agg]
}

// grouping is how the rows are divided among marks.
type grouping struct{ x, y, color, facet *dimension }

// series starts a grouping with its colours and facets.
func (j *job) series(ctx context.Context, color *column, m measure) (g grouping, err error) {
	g.x, g.y = none(), none()
	if g.color, err = j.categories(ctx, color, m, plot.MaxColors); err != nil {
		return g, err
	}
	g.facet, err = j.categories(ctx, j.facet, m, maxFacets)
	return g, err
}

// keys is SQL for the four keys, as the columns x, y, c and f.
func (g grouping) keys() string {
	return fmt.Sprintf("%s AS x, %s AS y, %s AS c, %s AS f", g.x.key, g.y.key, g.color.key, g.facet.key)
}

// mark returns the mark for a row that starts with the four keys, unless one is NULL.
func (g grouping) mark(row []float64) (plot.Mark, bool) {
	m := plot.Mark{Color: row[2], Facet: row[3]}
	if slices.ContainsFunc(row[:4], math.IsNaN) {
		return m, false
	}
	m.X, m.XEnd = g.x.interval(row[0])
	m.Y, m.YEnd = g.y.interval(row[1])
	return m, true
}

func (g grouping) folded(m plot.Mark) bool {
	return g.x.other(m.X) || g.y.other(m.Y) || g.color.other(m.Color) || g.facet.other(m.Facet)
}

// groups is SQL for each group's keys, its value v, its n rows and the k of them that have a value.
func (j *job) groups(g grouping, m measure) string {
	// Merging two groups afterwards spares a test of every row, which would take a third of a histogram's time.
	if x := g.x; x.openKey != "" && m.additive() {
		g.x = &dimension{key: x.openKey}
		return fmt.Sprintf("SELECT %s AS x, y, c, f, sum(v) AS v, sum(n) AS n, sum(k) AS k FROM (%s) GROUP BY 1, 2, 3, 4", x.close("x"), j.groups(g, m))
	}
	return fmt.Sprintf("SELECT %s, %s AS v, count(*) AS n, count(%s) AS k FROM %s GROUP BY ALL", g.keys(), m.sql(), m.input(), j.from)
}

// aggregate makes a mark of each group. It reports false, and makes none, if there are more than limit.
func (j *job) aggregate(ctx context.Context, g grouping, m measure, limit int) (bool, error) {
	rows, err := j.numbers(ctx, "%s LIMIT %d", j.groups(g, m), limit+1)
	if err != nil || len(rows) > limit {
		return false, err
	}
	for _, row := range rows {
		value, all, counted := row[4], row[5], row[6]
		mark, placed := g.mark(row)
		if !placed || math.IsNaN(value) {
			if j.leftOut += int64(all); placed {
				j.holes = append(j.holes, mark)
			}
			continue
		}
		j.used, j.leftOut = j.used+int64(counted), j.leftOut+int64(all-counted)
		j.combined = j.combined || counted > 1 && !g.folded(mark)
		if j.spec.Kind == plot.Heatmap {
			mark.Color = m.tidy(value, counted)
		} else {
			mark.Y = m.tidy(value, counted)
		}
		j.figure.Marks = append(j.figure.Marks, mark)
	}
	return true, nil
}

// aggregateAll is aggregate for the charts that have no way to thin their marks.
func (j *job) aggregateAll(ctx context.Context, g grouping, m measure) error {
	fits, err := j.aggregate(ctx, g, m, maxMarks)
	if err == nil && !fits {
		return fmt.Errorf("this chart would have more than %s marks. Use fewer bins, colours or facets", display.Thousands(maxMarks))
	}
	return err
}

// forgetMarks undoes aggregate.
func (j *job) forgetMarks() {
	j.figure.Marks, j.holes, j.used, j.leftOut = nil, nil, 0, 0
}

// summarize makes the figure from all the groups.
func (j *job) summarize(ctx context.Context, g grouping, m measure) error {
	if err := j.aggregateAll(ctx, g, m); err != nil {
		return err
	}
	return j.conclude(ctx, g, m)
}

// conclude adds the layers and the fields to a figure whose marks are aggregates.
func (j *job) conclude(ctx context.Context, g grouping, m measure) error {
	if err := j.readLayers(ctx, g); err != nil {
		return err
	}
	j.dropNonPositive()
	// A trend through rows has their keys, and is renumbered with the marks. One through marks needs their final places.
	if j.trendRows != "" {
		if err := j.fitTrends(ctx, g); err != nil {
			return err
		}
	}
	if j.spec.Kind == plot.Bar && !j.stacks(m) && j.color != nil {
		g.x.nameBins(j.allMarks())
	}
	j.setFields(g)
	j.describeValue(g, m)
	j.markGaps()
	if j.trendRows == "" {
		return j.fitTrends(ctx, g)
	}
	return nil
}

// stacks reports whether the values of different colours may be piled up.
func (j *job) stacks(m measure) bool {
	return m.additive() && plot.Stack(j.spec.Stack) != plot.StackNone && !j.spec.logarithmic("y") && j.low == nil
}

// allMarks returns the marks of the figure and of its layers.
func (j *job) allMarks() []*plot.Mark {
	f := &j.figure
	return slices.Concat(pointers(f.Marks), pointers(f.Line), pointers(f.Band), pointers(f.Trends))
}

func pointers(marks []plot.Mark) []*plot.Mark {
	all := make([]*plot.Mark, len(marks))
	for i := range marks {
		all[i] = &marks[i]
	}
	return all
}

// setFields gives the figure its fields, once its marks are read.
func (j *job) setFields(g grouping) {
	g.x.spaced, g.y.spaced = j.spec.Kind != plot.Pie, true
	j.xLevels, j.xOrdered = j.arrange(g.x, func(m *plot.Mark) *float64 { return &m.X }, j.spec.Kind == plot.Bar || j.spec.Kind == plot.Pie)
	j.arrange(g.y, func(m *plot.Mark) *float64 { return &m.Y }, false)
	j.arrange(g.color, func(m *plot.Mark) *float64 { return &m.Color }, false)
	j.arrange(g.facet, func(m *plot.Mark) *float64 { return &m.Facet }, false)
	f := &j.figure
	f.X, f.Y, f.Color, f.Facet = g.x.Field, g.y.Field, g.color.Field, g.facet.Field
	for i := range f.Line {
		f.Line[i].Color = 0
	}
	for i := range f.Band {
		if j.listed != nil {
			f.Band[i].Color = float64(len(f.Color.Levels) - 1) // a forecast follows the actual values
		}
	}
}

// field names a measure after what was done to it. A column that the user has labelled keeps its label as a sum.
func (m measure) field(aggregated bool) plot.Field {
	if m.column == nil {
		return plot.Field{Name: "count", Title: "Rows", Scale: plot.Number, Whole: true}
	}
	field := m.column.field()
	field.Scale, field.Years = plot.Number, field.Years && !m.additive() && m.agg != "avg"
	field.Whole = m.agg == "count" || m.column.whole() && m.agg != "avg" && m.agg != "median"
	if m.agg == "count" {
		field.Format = ""
	}
	if aggregated && (m.agg != "sum" || !m.column.labelled) {
		field.Title = strings.ToUpper(m.noun()[:1]) + m.noun()[1:] + " of " + field.Title
	}
	return field
}

// describeValue gives the figure the field of its value, and says what was summed or binned if the user did not ask for that.
func (j *job) describeValue(g grouping, m measure) {
	field := m.field(j.combined || j.spec.Agg != "")
	if m.column != nil && j.combined && j.spec.Agg == "" {
		j.notef("%s is summed over the rows with the same %s (%s in all).", label(m.column.heading), g.names(), display.Count(j.used/int64(max(len(j.listed), 1)), "row"))
	}
	if g.x.step.Size > 0 || g.x.step.Months > 0 {
		switch {
		case strings.EqualFold(g.x.Title, g.x.step.Period()):
		case g.x.column.scale == plot.Time:
			j.figure.X.AxisTitle = g.x.Title + " (" + g.x.step.Period() + ")"
		case j.spec.Kind == plot.Histogram, j.spec.Kind == plot.Heatmap:
		case g.x.Log:
			j.notef("%s is in bins of equal width on its axis.", g.x.Title)
		case g.x.step.Size != 1 || !g.x.Whole:
			j.notef("%s is in bins of %g.", g.x.Title, g.x.step.Size)
		}
	}
	if j.figure.Additive = j.stacks(m); j.spec.Kind == plot.Heatmap {
		j.figure.Color = field
	} else {
		field.Log = j.spec.logarithmic("y")
		j.figure.Y = field
	}
}

// names lists what tells one group from another.
func (g grouping) names() string {
	var names []string
	for _, d := range []*dimension{g.x, g.y, g.color, g.facet} {
		switch {
		case d.column == nil || d.column.listed || slices.Contains(names, d.Title):
		case d.Binned && d.Scale == plot.Time:
			names = append(names, d.step.Period())
		case d.Binned:
			names = append(names, "bin of "+d.Title)
		default:
			names = append(names, d.Title)
		}
	}
	return strings.Join(names, " and ")
}
