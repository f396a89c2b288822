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
)

const (
	// tailShare is the most of a histogram's rows that either tail may take off the axis.
	tailShare = 0.1
	// minTailed is the fewest rows among which one can be called far from the rest.
	minTailed = 10
	// quantileRows is about how many rows are read to find where the tails start.
	quantileRows = 300_000
)

// squeezed reports whether all of a histogram's rows but its tails lie in a sixth of its axis.
func squeezed(bins []plot.Mark) bool {
	bins = slices.SortedFunc(slices.Values(bins), func(a, b plot.Mark) int { return cmp.Compare(a.X, b.X) })
	var total, passed float64
	for _, bin := range bins {
		total += bin.Y
	}
	if total < minTailed {
		return false
	}
	tail, from, to := max(1, tailShare*total), math.Inf(1), math.Inf(-1)
	for _, bin := range bins {
		if passed+bin.Y > tail && passed < total-tail {
			from, to = min(from, bin.X), max(to, bin.XEnd)
		}
		passed += bin.Y
	}
	return to-from <= (bins[len(bins)-1].XEnd-bins[0].X)/6
}

// cutTails bins a histogram again without its far values, and says how many they are.
func (j *job) cutTails(ctx context.Context, g *grouping, limit int) error {
	all, missing := g.x.span, j.leftOut
	lo, hi, err := j.body(ctx, all)
	if lo, hi = max(lo, all.lo), min(hi, all.hi); err != nil || scale.Flat(lo, hi) || hi-lo > (all.hi-all.lo)/2 {
		return err
	}
	body := j.x.within(lo, hi)
	g.x = j.binsOver(span{lo, hi, all.count, body.position()}, body, limit)
	j.forgetMarks()
	if err := j.aggregateAll(ctx, *g, j.measure(nil)); err != nil {
		return err
	}
	var below int64
	if all.lo < lo {
		counts, err := j.numbers(ctx, "SELECT count(*) FROM %s WHERE %s < %s", j.from, all.position, double(lo))
		if err != nil {
			return err
		}
		below = int64(counts[0][0])
	}
	above := j.leftOut - missing - below
	j.leftOut = missing
	var tails []string
	write := j.x.field().Text
	if below > 0 {
		tails = append(tails, display.Count(below, "row")+" below "+write(lo)+", down to "+write(all.lo))
	}
	if above > 0 {
		tails = append(tails, display.Count(above, "row")+" above "+write(hi)+", up to "+write(all.hi))
	}
	j.notef("Beyond the axis: %s.", strings.Join(tails, "; "))
	return nil
}

// body returns round bounds for all but the far values: three box lengths from the quartiles,
// and out to the first and last percentile if those are within twelve.
func (j *job) body(ctx context.Context, all span) (lo, hi float64, err error) {
	tail := max(tailShare, 1.01/float64(j.used))
	var sample string
	if all.count > quantileRows {
		sample = fmt.Sprintf("USING SAMPLE %f PERCENT (system, 1)", 100*quantileRows/all.count)
	}
	rows, err := j.numbers(ctx, "SELECT unnest(quantile_disc(%s, [0.01, %f, 0.25, 0.75, %f, 0.99])) FROM %s %s", all.position, tail, 1-tail, j.from, sample)
	if err != nil || len(rows) == 0 {
		return 0, 0, err
	}
	first, lowTail, q1, q3, highTail, last := rows[0][0], rows[1][0], rows[2][0], rows[3][0], rows[4][0], rows[5][0]
	box := cmp.Or(q3-q1, highTail-lowTail)
	lo, hi = min(lowTail, q1-3*box, max(first, q1-12*box)), max(highTail, q3+3*box, min(last, q3+12*box))
	if scale.Flat(lo, hi) {
		return lo, hi, nil
	}
	step := scale.Round((hi - lo) / 30)
	if j.x.scale == plot.Time {
		step = scale.Bins(hi-lo, 30, j.x.whole())
	} else if j.x.whole() {
		step.Size = max(step.Size, 1)
	}
	return step.At(step.Index(lo)), step.At(step.Index(hi) + 1), nil
}

// hideFarOutliers takes the outliers off a box plot if they would squeeze the boxes and their whiskers into a third of the axis.
func (j *job) hideFarOutliers(outliers int64) bool {
	var whiskers, beyond []float64
	for _, m := range j.figure.Marks {
		whiskers, beyond = append(whiskers, m.Spread.Low, m.Spread.High), append(beyond, m.Spread.Outliers...)
	}
	if len(beyond) == 0 || j.y.log {
		return false
	}
	lo, hi := slices.Min(whiskers), slices.Max(whiskers)
	least, greatest := min(lo, slices.Min(beyond)), max(hi, slices.Max(beyond))
	if scale.Flat(lo, hi) || hi-lo > (greatest-least)/3 {
		return false
	}
	for _, m := range j.figure.Marks {
		m.Spread.Outliers = nil
	}
	var reach []string
	if least < lo {
		reach = append(reach, "down to "+j.y.field().Text(least))
	}
	if greatest > hi {
		reach = append(reach, "up to "+j.y.field().Text(greatest))
	}
	j.notef("Not drawn: %s beyond the whiskers, %s.", display.Count(outliers, "outlier"), strings.Join(reach, " and "))
	return true
}
