package chart

import (
	"cmp"
	"slices"

	"scaup/display/plot"
	"scaup/display/scale"
)

// minOwnStep is the number of points from which a series shows its own step. A shorter one takes that of the whole chart.
const minOwnStep = 4

// markGaps breaks lines, areas and bands where a value is NULL or a member of a regular series is absent.
func (j *job) markGaps() {
	f := &j.figure
	if f.Kind == plot.Line || f.Kind == plot.Area {
		j.breakSeries(f.Marks, j.holes, f.Kind == plot.Area && f.Additive)
	}
	j.breakSeries(f.Line, nil, false)
	j.breakSeries(f.Band, nil, false)
}

// breakSeries sets AfterGap. Stacked colours count as one series, since one that is missing adds nothing to the pile.
func (j *job) breakSeries(marks, holes []plot.Mark, stacked bool) {
	type series struct{ facet, color float64 }
	of := func(m plot.Mark) series {
		if stacked {
			return series{facet: m.Facet}
		}
		return series{m.Facet, m.Color}
	}
	drawn, empty := map[series][]*plot.Mark{}, map[series][]float64{}
	var everywhere []float64
	for i, m := range marks {
		drawn[of(m)], everywhere = append(drawn[of(m)], &marks[i]), append(everywhere, m.X)
	}
	for _, m := range holes {
		empty[of(m)], everywhere = append(empty[of(m)], m.X), append(everywhere, m.X)
	}
	for s, points := range drawn {
		slices.SortFunc(points, func(a, b *plot.Mark) int { return cmp.Compare(a.X, b.X) })
		places := slices.Clone(empty[s])
		for _, m := range points {
			places = append(places, m.X)
		}
		if len(points) < minOwnStep {
			places = everywhere
		}
		absent := j.absence(slices.Compact(slices.Sorted(slices.Values(places))))
		for i, m := range points[1:] {
			if before := points[i]; before.X == m.X {
				m.AfterGap = before.AfterGap
			} else {
				m.AfterGap = absent(*before, *m) || slices.ContainsFunc(empty[s], func(x float64) bool { return before.X < x && x < m.X })
			}
		}
	}
}

// absence returns a test of whether something is missing between neighbours in a series that has these places.
func (j *job) absence(places []float64) func(a, b plot.Mark) bool {
	switch x := j.figure.X; {
	case x.Scale == plot.Category:
		return func(a, b plot.Mark) bool { return b.X-a.X > 1 }
	case x.Binned:
		return func(a, b plot.Mark) bool { return a.XEnd < b.X }
	case j.stretch > 0:
		// The two points of neighbouring stretches are at most two stretches apart. A sparse series has no such rhythm.
		dense := float64(len(places))*2*j.stretch > places[len(places)-1]-places[0]
		return func(a, b plot.Mark) bool { return dense && b.X-a.X > 3*j.stretch }
	default:
		step, regular := scale.Regular(places, x.Scale == plot.Time)
		workingDays := x.Scale == plot.Time && len(places) >= 5 && scale.Weekdays(places)
		return func(a, b plot.Mark) bool { return regular && step.Skips(a.X, b.X, workingDays) }
	}
}
