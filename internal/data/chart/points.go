package chart

import (
	"context"
	"fmt"
	"math"

	"scaup/display"
	"scaup/display/plot"
	"scaup/display/scale"
)

const (
	maxLineLabels = 500
	// maxStretches is about the width of a chart in pixels.
	maxStretches = 500
)

func (j *job) lines(ctx context.Context) error {
	m := j.measure(j.y)
	g, err := j.series(ctx, j.color, m)
	if err != nil {
		return err
	}
	if j.x.scale == plot.Category {
		levels, total, err := j.levels(ctx, j.x, m, maxLineLabels)
		if err != nil {
			return err
		}
		if total > maxLineLabels {
			return fmt.Errorf("%s has %s different values of type %s, and a line can run through %d. Cast it to a date or a number, or use a bar chart",
				j.x.Name, display.Thousands(total), j.x.Type, maxLineLabels)
		}
		g.x = categoriesOf(j.x, levels, false)
		return j.summarize(ctx, g, m)
	}
	g.x = exact(j.x)
	// Stacked areas are filled out with zeros, so each colour costs as much as all the places together.
	stacked := j.spec.Kind == plot.Area && j.color != nil
	fits, err := j.aggregate(ctx, g, m, maxPoints)
	if fits && stacked && j.places() > g.share() {
		fits = false
		j.forgetMarks()
	}
	switch {
	case err != nil:
		return err
	case fits:
	case stacked || m.column == nil || j.spec.Agg != "":
		return j.linesByBin(ctx, g, m)
	default:
		if err := j.thin(ctx, g, m); err != nil {
			return err
		}
	}
	return j.conclude(ctx, g, m)
}

// places returns the number of different X values among the marks.
func (j *job) places() int {
	seen := map[float64]bool{}
	for _, m := range j.figure.Marks {
		seen[m.X] = true
	}
	return len(seen)
}

// linesByBin has a point at the start of each bin, such as a count for each day.
func (j *job) linesByBin(ctx context.Context, g grouping, m measure) (err error) {
	if g.x, err = j.binned(ctx, j.x, min(maxStretches, g.share())*2/3); err != nil {
		return err
	}
	err = j.summarize(ctx, g, m)
	j.figure.X.Binned = false
	return err
}

// thin keeps the lowest and the highest point of each short stretch of a line, so that no spike is lost.
func (j *job) thin(ctx context.Context, g grouping, m measure) error {
	s, err := j.span(ctx, j.x)
	if err != nil {
		return err
	}
	stretches := min(maxStretches, g.share()/2)
	j.stretch, j.trendRows = (s.hi-s.lo)/(float64(stretches)-0.001), "SELECT x, v AS y, c, f FROM ("+j.groups(g, m)+")"
	rows, err := j.numbers(ctx, `
		SELECT low.x, 0, c, f, low.v, high.x, high.v, points, most, used, total FROM (
			SELECT c, f, min({'v': v, 'x': x}) AS low, max({'v': v, 'x': x}) AS high, count(*) AS points, max(k) AS most, sum(k) AS used, sum(n) AS total
			FROM (%s) GROUP BY c, f, CASE WHEN v IS NOT NULL THEN floor((x - %s) / %s) END)`,
		j.groups(g, m), double(s.lo), double(j.stretch))
	if err != nil {
		return err
	}
	var points int64
	for _, row := range rows {
		low, placed := g.mark(row)
		if !placed || math.IsNaN(row[4]) || math.IsNaN(row[5]) {
			j.leftOut += int64(row[10])
			continue
		}
		high := low
		low.Y, high.X, high.Y = m.tidy(row[4], row[8]), row[5], m.tidy(row[6], row[8])
		if j.figure.Marks = append(j.figure.Marks, low); high.X != low.X {
			j.figure.Marks = append(j.figure.Marks, high)
		}
		points += int64(row[7])
		j.combined = j.combined || row[8] > 1 && !g.folded(low)
		j.used, j.leftOut = j.used+int64(row[9]), j.leftOut+int64(row[10]-row[9])
	}
	j.notef("Sampled: %s of %s, the lowest and highest in each of %d intervals.",
		display.Thousands(len(j.figure.Marks)), display.Count(points, "point"), stretches)
	return nil
}

func (j *job) scatter(ctx context.Context) error {
	g, err := j.scatterGrouping(ctx)
	if err != nil {
		return err
	}
	size := "0"
	if j.size != nil {
		size, j.figure.Size = j.size.position(), j.size.field()
	}
	const placed = "x IS NOT NULL AND y IS NOT NULL AND c IS NOT NULL AND s IS NOT NULL"
	keys := g.keys() + ", " + size + " AS s"
	counts, err := j.numbers(ctx, "SELECT count(*), count(*) FILTER (%s), min(s) FROM (SELECT %s FROM %s)", placed, keys, j.from)
	if err != nil {
		return err
	}
	if least := counts[0][2]; least < 0 {
		return fmt.Errorf("--size is an area, so it cannot show %s, which is in %s. Use --color for it", scale.Number(least), j.size.Name)
	}
	j.used, j.leftOut, j.combined = int64(counts[0][1]), int64(counts[0][0]-counts[0][1]), true
	// A hash of the row's number gives the same sample every time, on any number of threads.
	rows, err := j.numbers(ctx, "SELECT x, y, c, f, s FROM (SELECT %s, row_number() OVER () AS n FROM %s) WHERE %s ORDER BY hash(n) LIMIT %d",
		keys, j.from, placed, maxPoints)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if mark, ok := g.mark(row); ok {
			mark.Size = row[4]
			j.figure.Marks = append(j.figure.Marks, mark)
		}
	}
	j.trendRows = fmt.Sprintf("SELECT * FROM (SELECT %s FROM %s) WHERE %s", keys, j.from, placed)
	if j.used > maxPoints {
		j.notef("Sampled: %s of %s, spread at random.", display.Thousands(maxPoints), display.Count(j.used, "point"))
	}
	if err := j.fitTrends(ctx, g); err != nil {
		return err
	}
	j.setFields(g)
	return nil
}

func (j *job) scatterGrouping(ctx context.Context) (g grouping, err error) {
	rows, color := j.measure(nil), j.color
	if color != nil && color.scale != plot.Category && !color.identifier() {
		_, distinct, err := j.peek(ctx, color)
		if err != nil {
			return g, err
		}
		if distinct > plot.MaxColors {
			color = nil
		}
	}
	if g, err = j.series(ctx, color, rows); err != nil {
		return g, err
	}
	if color != j.color {
		g.color = exact(j.color)
	}
	along := func(c *column) (*dimension, error) {
		if c.scale == plot.Category {
			return j.categories(ctx, c, rows, maxHeatmapSide)
		}
		return exact(c), nil
	}
	if g.x, err = along(j.x); err != nil {
		return g, err
	}
	g.y, err = along(j.y)
	return g, err
}
