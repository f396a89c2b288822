package chart

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"scaup/display"
	"scaup/display/plot"
	"scaup/display/scale"
)

// maxLabelled is the most marks that may ask for labels.
const maxLabelled = 500

// readLayers aggregates the columns of --line and --band over the same groups as the marks.
func (j *job) readLayers(ctx context.Context, g grouping) (err error) {
	f := &j.figure
	if j.line != nil {
		g := grouping{g.x, none(), none(), g.facet}
		var combined bool
		if f.Line, combined, err = j.layer(ctx, g, j.line, j.line); err != nil {
			return err
		}
		m := j.layerMeasure(j.line)
		if f.LineField = m.field(combined); combined && m.agg != j.spec.Agg {
			j.notef("The line is the sum of %s for each %s.", label(j.line.heading), g.names())
		}
		if len(f.Line) == 0 && len(f.Marks) > 0 {
			j.notef("%s has no value to draw.", label(j.line.heading))
		}
	}
	if j.low == nil {
		return nil
	}
	if j.listed != nil {
		g.color = none()
	}
	var combined bool
	if f.Band, combined, err = j.layer(ctx, g, j.low, j.high); err != nil {
		return err
	}
	j.notef("Interval: %s to %s.", j.layerMeasure(j.low).field(combined).Title, j.layerMeasure(j.high).field(combined).Title)
	return nil
}

// layerMeasure combines a layer's rows as --agg combines the marks', unless that counts them.
func (j *job) layerMeasure(c *column) measure {
	if j.spec.Agg == "count" {
		return measure{c, "sum"}
	}
	return j.measure(c)
}

// layer returns a mark from the lesser to the greater of two columns for each group, and whether any stands for several rows.
// It leaves out the folded categories, whose total is no point of a series.
func (j *job) layer(ctx context.Context, g grouping, from, to *column) (marks []plot.Mark, combined bool, err error) {
	low, high := j.layerMeasure(from), j.layerMeasure(to)
	query := fmt.Sprintf("SELECT x, y, c, f, least(a, b) AS low, greatest(a, b) AS high, k FROM "+
		"(SELECT %s, %s AS a, %s AS b, count(%s) AS k FROM %s GROUP BY ALL) WHERE x + a + b IS NOT NULL", g.keys(), low.sql(), high.sql(), low.input(), j.rows)
	if j.stretch > 0 {
		query = fmt.Sprintf("SELECT min(x), 0, c, f, min(low), max(high), max(k) FROM (%s) GROUP BY c, f, floor(x / %s)", query, double(j.stretch))
	}
	rows, err := j.numbers(ctx, "%s", query)
	for _, row := range rows {
		if m, placed := g.mark(row); placed && !g.x.other(m.X) {
			m.Y, m.YEnd = low.tidy(row[4], row[6]), high.tidy(row[5], row[6])
			marks, combined = append(marks, m), combined || row[6] > 1
		}
	}
	return marks, combined, err
}

// finishLayers adds what needs no query, and refuses what turns out not to fit the marks.
func (j *job) finishLayers() error {
	f := &j.figure
	if f.Labels = j.spec.Labels; f.Labels && len(f.Marks) > maxLabelled {
		return fmt.Errorf("--labels is for up to %d marks, and this chart has %s. Group or filter the rows first", maxLabelled, display.Thousands(len(f.Marks)))
	}
	if f.Labels && f.Kind == plot.Scatter && f.Y.Scale != plot.Number {
		return errors.New("--labels writes the values of --y, which must be numbers")
	}
	f.Stack = plot.Stack(j.spec.Stack)
	if i := slices.IndexFunc(f.Marks, func(m plot.Mark) bool { return m.Y < 0 }); i >= 0 && f.Stack == plot.StackPercent {
		return fmt.Errorf("--stack percent shows parts of a whole, and %s is none. Use --stack total", scale.Number(f.Marks[i].Y))
	}
	if len(f.Marks) == 0 {
		return nil
	}
	return j.placeRules()
}
