package plot

import (
	"cmp"
	"slices"

	"scaup/display"
)

// maxSideBySide is the number of bars past which colours are stacked, if they can be.
const maxSideBySide = 24

// shareFormat is for the axis and the labels of a percent stack.
const shareFormat = ".0%"

// place is a position in one panel, which marks of different colours may share.
type place struct{ facet, x float64 }

// stack puts the marks in drawing order and decides how colours share a place.
func (l *layout) stack() {
	shared := l.Color.Scale == Category && len(l.places()) < len(l.Marks)
	switch l.Kind {
	case Bar:
		few := !l.X.Binned && len(l.X.Levels)*len(l.Color.Levels) <= maxSideBySide
		l.sideBySide = shared && (few && l.Stack == "" || !l.Additive)
		l.stacked = shared && !l.sideBySide
	case Box:
		l.sideBySide = shared
	case Area, Histogram:
		l.stacked = shared && l.Additive
	case Line, Scatter, Heatmap, Pie:
	}
	l.stacked = l.stacked || l.Stack == StackPercent
	if l.Kind == Area && l.stacked {
		l.fillGaps()
	}
	switch {
	case l.Size.used():
		// Small bubbles go on top of large ones.
		slices.SortStableFunc(l.Marks, func(a, b Mark) int { return cmp.Compare(b.Size, a.Size) })
	case l.Kind == Scatter: // sorted by colour, its last series would hide the others
	case l.Kind == Heatmap:
		slices.SortStableFunc(l.Marks, func(a, b Mark) int {
			return cmp.Or(cmp.Compare(a.Facet, b.Facet), cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y))
		})
	default:
		l.Marks, l.Line, l.Band = inOrder(l.Marks), inOrder(l.Line), inOrder(l.Band)
	}
	l.pile()
	if l.Kind == Line || l.Kind == Area {
		l.segments = l.segmentsOf(l.Marks)
	}
}

func inOrder(marks []Mark) []Mark { return slices.SortedStableFunc(slices.Values(marks), byPlace) }

func byPlace(a, b Mark) int {
	return cmp.Or(cmp.Compare(a.Facet, b.Facet), cmp.Compare(a.X, b.X), cmp.Compare(a.Color, b.Color))
}

// pile sets where each mark starts and ends.
func (l *layout) pile() {
	l.bases, l.tops = make([]float64, len(l.Marks)), make([]float64, len(l.Marks))
	above, below := map[place]float64{}, map[place]float64{}
	for i, m := range l.Marks {
		if l.stacked {
			pile, at := above, place{m.Facet, m.X}
			if m.Y < 0 {
				pile = below
			}
			l.bases[i] = pile[at]
			pile[at] += m.Y
		}
		l.tops[i] = l.bases[i] + m.Y
	}
	for i, m := range l.Marks {
		if total := above[place{m.Facet, m.X}]; l.Stack == StackPercent && total > 0 {
			l.bases[i], l.tops[i] = l.bases[i]/total, l.tops[i]/total
		}
	}
}

// share writes mark i's part of a percent stack.
func (l *layout) share(i int) string { return display.Share(l.tops[i]-l.bases[i], 1) }

// places returns the colours found at each place.
func (l *layout) places() map[place][]float64 {
	colors := map[place][]float64{}
	for _, m := range l.Marks {
		at := place{m.Facet, m.X}
		colors[at] = append(colors[at], m.Color)
	}
	return colors
}

// fillGaps gives each stacked area a zero wherever only others have a value.
func (l *layout) fillGaps() {
	afterGap := map[place]bool{}
	for _, m := range l.Marks {
		afterGap[place{m.Facet, m.X}] = m.AfterGap
	}
	for at, colors := range l.places() {
		for color := range l.Color.Levels {
			if !slices.Contains(colors, float64(color)) {
				l.Marks = append(l.Marks, Mark{Facet: at.facet, X: at.x, Color: float64(color), AfterGap: afterGap[at]})
			}
		}
	}
}

// series returns the indexes of the marks of each line or area.
func (l *layout) series(marks []Mark) [][]int {
	colors := max(len(l.Color.Levels), 1)
	series := make([][]int, l.panels()*colors)
	for i, m := range marks {
		at := int(m.Facet)*colors + int(m.Color)
		series[at] = append(series[at], i)
	}
	return slices.DeleteFunc(series, func(marks []int) bool { return len(marks) == 0 })
}

// segmentsOf cuts each series at its gaps.
func (l *layout) segmentsOf(marks []Mark) [][]int {
	var segments [][]int
	for _, series := range l.series(marks) {
		from := 0
		for to := 1; to <= len(series); to++ {
			if to == len(series) || marks[series[to]].AfterGap {
				segments, from = append(segments, series[from:to]), to
			}
		}
	}
	// Vega draws them in the order in which they start.
	slices.SortFunc(segments, func(a, b []int) int { return a[0] - b[0] })
	return segments
}

// broken reports whether a line or area has a gap.
func (l *layout) broken() bool {
	return slices.ContainsFunc(l.segments, func(segment []int) bool { return l.Marks[segment[0]].AfterGap })
}
