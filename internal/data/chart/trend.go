package chart

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"scaup/display/plot"
)

// fitTrends fits a line to each series by least squares, as the axes show it: on a log axis, to the logarithms.
func (j *job) fitTrends(ctx context.Context, g grouping) error {
	f := &j.figure
	if !j.spec.Trend || len(f.Marks) == 0 {
		return nil
	}
	if j.trendRows == "" && j.spec.Kind == plot.Bar && !j.xOrdered {
		return fmt.Errorf("--trend needs bars that follow one another, as dates and numbers do, and those of %s do not", j.x.Name)
	}
	x, y := onAxis{"x", j.spec.logarithmic("x")}, onAxis{"y", j.spec.logarithmic("y")}
	color := "c"
	if g.color.Scale != plot.Category {
		color = "0"
	}
	rows, err := j.numbers(ctx, `
		SELECT c, f, min(x), max(x), regr_avgx(y, x), regr_avgy(y, x), regr_slope(y, x), regr_r2(y, x)
		FROM (SELECT %s AS x, %s AS y, %s AS c, f FROM (%s)) WHERE x + y IS NOT NULL GROUP BY c, f HAVING min(x) < max(x) ORDER BY f, c`,
		x.sql(), y.sql(), color, cmp.Or(j.trendRows, j.markRows()))
	if err != nil {
		return err
	}
	// The rows may reach further than the sample that is drawn.
	byX := func(a, b plot.Mark) int { return cmp.Compare(a.X, b.X) }
	first, last := math.Inf(-1), math.Inf(1)
	if j.trendRows != "" {
		first, last = slices.MinFunc(f.Marks, byX).X, slices.MaxFunc(f.Marks, byX).X
	}
	for _, row := range rows {
		from, to := max(x.value(row[2]), first), min(x.value(row[3]), last)
		// Rounding drops the digits that depend on the order in which threads finish.
		fitted := func(v float64) float64 { return significant(y.value(row[5]+row[6]*(x.place(v)-row[4])), 9) }
		trend := plot.Mark{Color: row[0], Facet: row[1], X: from, XEnd: to, Y: fitted(from), YEnd: fitted(to)}
		if from < to && math.Abs(trend.Y)+math.Abs(trend.YEnd) < largest {
			f.Trends = append(f.Trends, trend)
		}
	}
	switch {
	case len(f.Trends) == 0:
		j.notef("There is no trend: it takes two different values of %s.", label(j.x.heading))
	case len(rows) == 1 && !math.IsNaN(rows[0][7]):
		j.notef("Dashed: the least-squares trend (R² %.2f).", rows[0][7])
	default:
		j.notef("Dashed: least-squares trends.")
	}
	return nil
}

// onAxis converts between the values of the column x or y and their places along its axis.
type onAxis struct {
	name string
	log  bool
}

func (a onAxis) sql() string {
	if a.log {
		return fmt.Sprintf("ln(CASE WHEN %s > 0 THEN %[1]s END)", a.name)
	}
	return a.name
}

func (a onAxis) place(value float64) float64 {
	if a.log {
		return math.Log(value)
	}
	return value
}

func (a onAxis) value(place float64) float64 {
	if a.log {
		return significant(math.Exp(place), 12)
	}
	return place
}

// markRows is SQL for the x, y, c and f of the marks.
func (j *job) markRows() string {
	var rows []string
	for _, m := range j.figure.Marks {
		if j.figure.X.Binned && j.spec.Kind == plot.Bar {
			m.X = m.X/2 + m.XEnd/2
		}
		rows = append(rows, fmt.Sprintf("(%s, %s, %.0f, %.0f)", double(m.X), double(m.Y), m.Color, m.Facet))
	}
	return "FROM (VALUES " + strings.Join(rows, ", ") + ") marks(x, y, c, f)"
}
