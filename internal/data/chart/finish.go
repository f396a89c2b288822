package chart

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"scaup/display"
	"scaup/display/plot"
)

// dropNonPositive takes out the aggregates that a log axis cannot show.
func (j *job) dropNonPositive() {
	if !j.spec.logarithmic("y") {
		return
	}
	f := &j.figure
	for _, m := range f.Marks {
		if m.Y <= 0 {
			j.holes, j.nonPositive = append(j.holes, m), j.nonPositive+1
		}
	}
	for _, m := range f.Band {
		if m.Y <= 0 {
			j.nonPositive++
		}
	}
	nonPositive := func(m plot.Mark) bool { return m.Y <= 0 }
	f.Marks, f.Band = slices.DeleteFunc(f.Marks, nonPositive), slices.DeleteFunc(f.Band, nonPositive)
}

// countLeftOut tells apart the reasons for which rows are not drawn.
func (j *job) countLeftOut(ctx context.Context) error {
	nonPositive, valueless := []string{"false"}, []string{"true"}
	for _, c := range []*column{j.x, j.y} {
		if c != nil && c.log && (c == j.x || j.listed == nil) {
			nonPositive = append(nonPositive, c.raw()+" <= 0")
		}
	}
	// With several --y columns, a row is drawn if any of them has a value.
	for _, c := range j.listed {
		valueless = append(valueless, c.position()+" IS NULL")
	}
	if j.leftOut > 0 && (len(nonPositive) > 1 || j.listed != nil) {
		unplaced := "false"
		if j.x != nil && j.figure.X.Scale != plot.Category {
			unplaced = j.x.position() + " IS NULL"
		}
		counts, err := j.numbers(ctx, "SELECT count(*) FILTER (%s), count(*) FILTER (%s OR %s) FROM %s",
			strings.Join(nonPositive, " OR "), unplaced, strings.Join(valueless, " AND "), j.rows)
		if err != nil {
			return err
		}
		if j.listed != nil && !j.y.log {
			j.leftOut = int64(counts[0][1])
		}
		j.leftOut, j.nonPositive = j.leftOut-int64(counts[0][0]), j.nonPositive+int64(counts[0][0])
	}
	if j.nonPositive > 0 && len(j.figure.Marks) == 0 {
		return errors.New("a log axis shows only values above zero, and there are none. Leave out --log")
	}
	if j.nonPositive > 0 {
		j.notef("Left out: %s of zero or less, which a log axis cannot show.", display.Count(j.nonPositive, "value"))
	}
	return nil
}

// finish adds the title, and the notes that every kind shares.
func (j *job) finish() {
	f := &j.figure
	if j.leftOut > 0 {
		j.notef("Left out: %s with a missing or infinite value.", display.Count(j.leftOut, "row"))
	}
	if len(f.Marks) == 0 {
		j.notef("There are no rows to draw.")
	}
	f.X.AxisTitle, f.Y.AxisTitle = cmp.Or(label(j.spec.XTitle), f.X.AxisTitle), label(j.spec.YTitle)
	switch {
	case j.spec.Title != "":
		f.Title = oneLine(j.spec.Title, maxTitle)
	case f.Kind == plot.Histogram && j.y == nil:
		f.Title = "Distribution of " + f.X.Title
	case j.x == nil:
		f.Title = "Distribution of " + f.Y.Title
	case f.Kind == plot.Heatmap:
		f.Title = f.Color.Title + " by " + f.X.Title + " and " + f.Y.Title
	case f.Kind == plot.Scatter:
		f.Title = f.Y.Title + " against " + f.X.Title
	case j.line != nil:
		f.Title = f.Y.Title + " and " + label(j.line.heading) + " by " + f.X.Title
	default:
		f.Title = f.Y.Title + " by " + f.X.Title
	}
	if j.spec.Title == "" && j.facet != nil {
		f.Title += ", for each " + f.Facet.Title
	}
}
