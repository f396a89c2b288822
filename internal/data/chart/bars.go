package chart

import (
	"context"
	"fmt"
	"math"
	"slices"

	"scaup/display/plot"
	"scaup/display/scale"
)

const (
	maxSlices     = 8
	histogramBins = 50
	maxBinnedBars = 250
	// maxSideBySide is the most bars or boxes in a panel where colours cannot be stacked.
	maxSideBySide  = 72
	maxHeatmapSide = 40
)

// categoryLimit returns how many categories fit along X beside the colours and facets.
func (g grouping) categoryLimit(sideBySide bool) int {
	limit := maxCategories
	if g.facet.size() > 1 {
		limit = 24
	}
	if sideBySide && g.color.size() > 1 {
		limit = min(limit, max(6, maxSideBySide/g.color.size()/min(g.facet.size(), 2)))
	}
	return limit
}

// share returns the number of marks that each colour in each facet may have.
func (g grouping) share() int { return maxPoints / (g.color.size() * g.facet.size()) }

func (j *job) bars(ctx context.Context) error {
	m := j.measure(j.y)
	g, err := j.series(ctx, j.color, m)
	if err != nil {
		return err
	}
	limit, bins := g.categoryLimit(!j.stacks(m)), min(maxBinnedBars, g.share()/2)
	if !j.stacks(m) && j.color != nil {
		bins = limit
	}
	if g.x, err = j.position(ctx, j.x, m, limit, bins); err != nil {
		return err
	}
	return j.summarize(ctx, g, m)
}

func (j *job) histogram(ctx context.Context) error {
	m := j.measure(j.y)
	if !m.additive() && j.color != nil {
		return fmt.Errorf("a histogram stacks its colours, which makes no sense for --agg %s. Use --facet, or a bar chart", m.agg)
	}
	g, err := j.series(ctx, j.color, m)
	if err != nil {
		return err
	}
	limit := min(histogramBins, g.share())
	if g.x, err = j.binned(ctx, j.x, limit); err != nil {
		return err
	}
	if err := j.aggregateAll(ctx, g, m); err != nil {
		return err
	}
	// The bins themselves show whether a far tail squeezes the rest, so other data pays nothing for this.
	if j.spec.Bins == 0 && !j.x.log && j.y == nil && squeezed(j.figure.Marks) {
		if err := j.cutTails(ctx, &g, limit); err != nil {
			return err
		}
	}
	return j.conclude(ctx, g, m)
}

func (j *job) pie(ctx context.Context) error {
	m := j.measure(j.y)
	g, err := j.series(ctx, nil, m)
	if err != nil {
		return err
	}
	if g.x, err = j.categories(ctx, j.x, m, maxSlices); err != nil {
		return err
	}
	if err := j.summarize(ctx, g, m); err != nil {
		return err
	}
	f := &j.figure
	if i := slices.IndexFunc(f.Marks, func(m plot.Mark) bool { return m.Y < 0 }); i >= 0 {
		return fmt.Errorf("a pie cannot show %s, which is the value for %s. Use a bar chart", scale.Number(f.Marks[i].Y), f.X.Levels[int(f.Marks[i].X)])
	}
	if len(f.Marks) > 0 && !slices.ContainsFunc(f.Marks, func(m plot.Mark) bool { return m.Y > 0 }) {
		j.notef("Every value is zero.")
	}
	return nil
}

func (j *job) heatmap(ctx context.Context) error {
	m := j.measure(j.color)
	g, err := j.series(ctx, nil, m)
	if err != nil {
		return err
	}
	side := min(maxHeatmapSide, int(math.Sqrt(float64(g.share()))))
	if g.x, err = j.position(ctx, j.x, m, side, side*3/4); err != nil {
		return err
	}
	if g.y, err = j.position(ctx, j.y, m, side, side*3/4); err != nil {
		return err
	}
	return j.summarize(ctx, g, m)
}
