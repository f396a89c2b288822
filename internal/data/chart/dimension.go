package chart

import (
	"context"
	"fmt"
	"math"
	"slices"

	"scaup/display/plot"
	"scaup/display/scale"
	"scaup/internal/table"
	"scaup/internal/table/cellfmt"
)

// dimension is a way to group rows: by category, by bin or by exact value.
type dimension struct {
	plot.Field
	column *column
	// key is SQL for a row's level, bin or value, and NULL where it has none.
	key string
	// openKey, if set, is key before close has merged the bin numbered edge.
	openKey string
	edge    int64
	// step numbers the bins, which cover span.
	span span
	step scale.Step
	// spaced says that the levels lie along an axis, where a missing one should leave a gap.
	spaced bool
	levels []level
	// calendar is set if the levels are text that names months, weekdays or dates.
	calendar *calendar
}

// none puts all rows in one group.
func none() *dimension { return &dimension{key: "0"} }

func exact(c *column) *dimension { return &dimension{Field: c.field(), column: c, key: c.position()} }

// interval returns the place, or the ends of the bin, that a key stands for.
func (d *dimension) interval(key float64) (from, to float64) {
	if d.Binned && d.Log {
		return significant(math.Pow(10, d.step.At(key)), 6), significant(math.Pow(10, d.step.At(key+1)), 6)
	}
	if d.Binned {
		return d.step.At(key), d.step.At(key + 1)
	}
	return key, 0
}

// span is the range of a column's values.
type span struct {
	lo, hi, count float64
	// position is the cheapest SQL that places these values.
	position string
}

func (j *job) span(ctx context.Context, c *column) (span, error) {
	var s span
	// Testing each number for NaN and infinity slows both passes, so it waits until one is seen.
	attempts := []string{c.position()}
	if c.floating() && c.condition == "" {
		attempts = []string{c.raw(), c.position()}
	}
	for _, position := range attempts {
		rows, err := j.numbers(ctx, "SELECT coalesce(min(%s), 0), coalesce(max(%[1]s), 0), count(%[1]s) FROM %s", position, j.from)
		if err != nil {
			return span{}, err
		}
		if s = (span{rows[0][0], rows[0][1], rows[0][2], position}); max(-s.lo, s.hi) < largest {
			break
		}
	}
	return s, nil
}

// binned cuts a number or time into at most about limit round bins, or into as many as --bins says.
func (j *job) binned(ctx context.Context, c *column, limit int) (*dimension, error) {
	if c.log {
		return j.logBinned(ctx, c, limit)
	}
	s, err := j.span(ctx, c)
	if err != nil {
		return nil, err
	}
	return j.binsOver(s, c, limit), nil
}

func (j *job) binsOver(s span, c *column, limit int) *dimension {
	if j.spec.Kind == plot.Histogram || j.spec.Kind == plot.Heatmap {
		limit = min(limit, max(10, int(3*math.Sqrt(s.count))))
	}
	d := &dimension{Field: c.field(), column: c, span: s, step: binStep(c, s, limit, j.spec.Bins)}
	d.Binned = true
	if d.step.Months > 0 {
		d.key = fmt.Sprintf("floor((12 * year(%s) + month(%[1]s) - 1) / %d)", c.clock(), d.step.Months)
		if c.condition != "" {
			d.key = fmt.Sprintf("CASE WHEN %s THEN %s END", c.condition, d.key)
		}
		return d
	}
	d.setBinKey(s, c.scale == plot.Number && (!c.whole() || j.spec.Bins > 0 || c.condition != ""))
	return d
}

// logBinned makes bins that are equally wide on a log axis.
func (j *job) logBinned(ctx context.Context, c *column, limit int) (*dimension, error) {
	exponent := &column{Column: table.Column{Type: "DOUBLE"}, sql: "log10(" + c.position() + ")", scale: plot.Number}
	d, err := j.binned(ctx, exponent, limit)
	if err != nil {
		return nil, err
	}
	d.Field, d.column = c.field(), c
	d.Binned, d.Whole = true, false
	return d, nil
}

// setBinKey numbers a row's bin. If closed, the last bin takes in its upper edge, or the greatest value
// would have a bin to itself.
func (d *dimension) setBinKey(s span, closed bool) {
	step := d.step
	d.key = fmt.Sprintf("floor((%s - %s) / %s + %s)", s.position, double(step.Origin), double(step.Size), double(scale.Slack))
	first, last := step.Index(s.lo), step.Index(s.hi)
	if first >= 0 && last < math.MaxUint8 {
		// DuckDB groups by one byte with an array in place of a hash table.
		d.key = "TRY_CAST(" + d.key + " AS UTINYINT)"
	}
	if closed && last != first && s.hi-step.At(last) < step.Size*1e-6 {
		d.openKey, d.edge = d.key, int64(last)
		d.key = d.close(d.key)
	}
}

// close is SQL that moves the bin which holds only the upper edge into the one before it.
func (d *dimension) close(key string) string {
	return fmt.Sprintf("CASE WHEN %s >= %d THEN %d ELSE %[1]s END", key, d.edge, d.edge-1)
}

func binStep(c *column, s span, limit, asked int) scale.Step {
	length := s.hi - s.lo
	switch {
	case c.scale == plot.Time && asked > 0:
		return scale.Bins(length, asked, c.whole())
	case c.scale == plot.Time:
		return scale.Bins(length, limit*3/2, c.whole() || length == 0)
	case scale.Flat(s.lo, s.lo+length/float64(max(limit, asked))):
		size := max(1, math.Abs(s.lo)/1e6)
		return scale.Step{Origin: s.lo - size/2, Size: size}
	case asked > 0:
		return scale.Step{Origin: s.lo, Size: length / float64(asked)}
	case c.whole() && length <= float64(limit):
		return scale.Step{Origin: s.lo - 0.5, Size: 1}
	}
	step := scale.Round(length / float64(limit))
	step.Origin = step.At(step.Index(s.lo))
	return step
}

// position groups a column as categories, unless it holds more numbers or times than limit. Those are binned.
func (j *job) position(ctx context.Context, c *column, m measure, limit, bins int) (*dimension, error) {
	if c == nil {
		return none(), nil
	}
	if c.scale == plot.Category || c.identifier() {
		return j.categories(ctx, c, m, limit)
	}
	if j.spec.Bins == 0 {
		// Peeking spares a column of millions of different values from being grouped.
		_, distinct, err := j.peek(ctx, c)
		if err != nil {
			return nil, err
		}
		if distinct <= limit {
			if levels, total, err := j.levels(ctx, c, m, limit); err != nil || total <= limit {
				return categoriesOf(c, levels, false), err
			}
		}
	}
	return j.binned(ctx, c, bins)
}

// nameBins turns bins into categories, for the charts that set marks side by side.
func (d *dimension) nameBins(marks []*plot.Mark) {
	if !d.Binned || len(marks) == 0 {
		return
	}
	first, last := math.Inf(1), math.Inf(-1)
	for _, m := range marks {
		first, last = min(first, d.step.Index(m.X/2+m.XEnd/2)), max(last, d.step.Index(m.X/2+m.XEnd/2))
	}
	var starts []float64
	for i := first; i <= last; i++ {
		starts = append(starts, d.step.At(i))
	}
	for _, start := range starts {
		name := d.Text(start) + " to " + d.Text(d.step.At(d.step.Index(start)+1))
		switch {
		case d.Scale == plot.Time && d.Format != "":
			name = d.Text(start)
		case d.Scale == plot.Time:
			name = scale.Time(start).Format(scale.TimeLayout(starts))
		case d.Whole && d.step.Size == 1:
			name = fmt.Sprintf("%.0f", start+0.5)
		}
		d.Levels = append(d.Levels, name)
	}
	for _, m := range marks {
		m.X = d.step.Index(m.X/2+m.XEnd/2) - first
	}
	d.Levels = distinctLabels(d.Levels)
	d.Scale, d.Binned, d.Sequence = plot.Category, false, true
}

// findYears keeps thousands marks out of a column of numbers whose values turn out to be years.
func (d *dimension) findYears(marks []plot.Mark, at func(*plot.Mark) *float64) {
	if d.Scale != plot.Number {
		return
	}
	values := make([]float64, len(marks))
	for i := range marks {
		if values[i] = *at(&marks[i]); d.Binned && d.Whole {
			values[i] = math.Ceil(values[i]) // a whole number's own bin starts a half before it
		}
	}
	if !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) }) && cellfmt.Ungrouped(d.Name, values) {
		d.Years, d.Whole = true, d.Whole || !d.Binned
	}
}
