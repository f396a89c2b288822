package plot

import (
	"cmp"
	"slices"
)

// maxSideBySide is the number of bars past which colours are stacked, if they can be.
const maxSideBySide = 24

// place is a position in one panel, which marks of different colours may share.
type place struct{ facet, x float64 }

// stack puts the marks in drawing order and decides how colours share a place.
func (l *layout) stack() {
	shared := l.Color.Scale == Category && len(l.places()) < len(l.Marks)
	switch l.Kind {
	case Bar:
		few := !l.X.Binned && len(l.X.Levels)*len(l.Color.Levels) <= maxSideBySide
		l.sideBySide = shared && (few || !l.Additive)
		l.stacked = shared && !l.sideBySide
	case Box:
		l.sideBySide = shared
	case Area, Histogram:
		l.stacked = shared && l.Additive
	case Line, Scatter, Heatmap, Pie:
	}
	if l.Kind == Area && l.stacked {
		l.fillGaps()
	}
	// Sorted by colour, a scatter's last series would hide the others.
	if l.Kind != Scatter {
		slices.SortStableFunc(l.Marks, func(a, b Mark) int {
			if l.Kind == Heatmap {
				return cmp.Or(cmp.Compare(a.Facet, b.Facet), cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y))
			}
			return cmp.Or(cmp.Compare(a.Facet, b.Facet), cmp.Compare(a.X, b.X), cmp.Compare(a.Color, b.Color))
		})
	}
	l.bases = make([]float64, len(l.Marks))
	if !l.stacked {
		return
	}
	above, below := map[place]float64{}, map[place]float64{}
	for i, m := range l.Marks {
		pile, at := above, place{m.Facet, m.X}
		if m.Y < 0 {
			pile = below
		}
		l.bases[i] = pile[at]
		pile[at] += m.Y
	}
}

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
	for at, colors := range l.places() {
		for color := range l.Color.Levels {
			if !slices.Contains(colors, float64(color)) {
				l.Marks = append(l.Marks, Mark{Facet: at.facet, X: at.x, Color: float64(color)})
			}
		}
	}
}

// series returns the indexes of the marks of each line or area.
func (l *layout) series() [][]int {
	colors := max(len(l.Color.Levels), 1)
	series := make([][]int, l.panels()*colors)
	for i, m := range l.Marks {
		at := int(m.Facet)*colors + int(m.Color)
		series[at] = append(series[at], i)
	}
	return slices.DeleteFunc(series, func(marks []int) bool { return len(marks) == 0 })
}
