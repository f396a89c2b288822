package chart

import (
	"cmp"
	"context"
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
	quantileRows = 100_000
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

// cutTails has a histogram binned again without its far values, and says how many they are.
func (j *job) cutTails(ctx context.Context, bin func(*column) error) error {
	lo, hi, err := j.body(ctx)
	if err != nil || scale.Flat(lo, hi) {
		return err
	}
	counts, err := j.numbers(ctx, "SELECT count(*) FILTER (v < %s), min(v), count(*) FILTER (v > %s), max(v) FROM (SELECT %s AS v FROM %s)",
		double(lo), double(hi), j.x.position(), j.from)
	if err != nil {
		return err
	}
	below, least, above, greatest := int64(counts[0][0]), counts[0][1], int64(counts[0][2]), counts[0][3]
	if min(hi, greatest)-max(lo, least) > (greatest-least)/2 {
		return nil
	}
	if err := bin(j.x.within(lo, hi)); err != nil {
		return err
	}
	var tails []string
	write := j.x.field().Text
	if below > 0 {
		tails = append(tails, display.Count(below, "row")+" below "+write(lo)+", down to "+write(least))
	}
	if above > 0 {
		tails = append(tails, display.Count(above, "row")+" above "+write(hi)+", up to "+write(greatest))
	}
	j.leftOut -= below + above
	j.notef("Beyond the axis: %s.", strings.Join(tails, "; "))
	return nil
}

// body returns round bounds for all but the far values: three box lengths from the quartiles,
// and out to the first and last percentile if those are within twelve.
func (j *job) body(ctx context.Context) (lo, hi float64, err error) {
	tail := max(tailShare, 1.01/float64(j.used))
	rows, err := j.numbers(ctx, `
		SELECT unnest(quantile_disc(v, [0.01, %f, 0.25, 0.75, %f, 0.99]))
		FROM (SELECT %s AS v, row_number() OVER () AS n FROM %s) WHERE hash(n) %% %d = 0`,
		tail, 1-tail, j.x.position(), j.from, j.used/quantileRows+1)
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
		step = scale.Calendar((hi - lo) / 30)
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
