package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"scaup/display"
	"scaup/display/scale"
)

// Sizes are in CSS pixels.
const (
	plotWidth      = 560
	plotHeight     = 300
	facetHeight    = 170
	facetGap       = 26
	pieSize        = 280
	rampLength     = 150
	maxLegendWidth = 200
	maxBarWidth    = 90
	// bandFill is the share of a category's band that its bars or boxes fill.
	bandFill = 0.76
)

// layout holds every decision about a figure's look, so that its two drawings agree.
type layout struct {
	Figure
	fonts *typesetter
	// width and height are one panel's.
	width, height float64
	columns       int
	x, y, color   axis
	// ramp is set when colour is continuous, and legend when it names categories.
	ramp   []rgb
	legend []string
	// hues holds each category's place in the palette.
	hues []int
	// turned charts have X down the side, where long labels fit.
	turned bool
	// Colours that share an X are stacked or side by side.
	stacked, sideBySide bool
	// bases holds the value at which each mark starts.
	bases []float64
	// clipped says that a bar runs past the end of the axis.
	clipped bool
}

func arrange(f Figure, fonts *typesetter, colors *Colors) *layout {
	f.Marks, f.Notes = slices.Clone(f.Marks), slices.Clone(f.Notes)
	if len(f.Marks) == 0 {
		f.X, f.Y, f.Color, f.Facet = Field{}, Field{}, Field{}, Field{}
	} else if f.Kind == Pie {
		f.Color = f.X
		for i, m := range f.Marks {
			f.Marks[i].Color = m.X
		}
	}
	l := &layout{Figure: f, fonts: fonts}
	if f.Color.Scale == Category {
		l.hues = colors.assign(f.Color)
	}
	l.stack()
	l.size()
	if l.Kind != Pie {
		l.placeAxes()
	}
	l.placeLegend()
	return l
}

func (l *layout) panels() int { return max(len(l.Facet.Levels), 1) }

func (l *layout) size() {
	l.width, l.height, l.columns = plotWidth, plotHeight, 1
	if n := l.panels(); n > 1 {
		l.columns = 3
		if n == 2 || n == 4 {
			l.columns = 2
		}
		l.width, l.height = math.Floor(float64(plotWidth+80)/float64(l.columns))-facetGap, facetHeight
	}
	switch levels := float64(max(len(l.X.Levels), 1)); {
	case len(l.Marks) == 0:
		l.height = 1
	case l.Kind == Pie:
		l.width = min(l.height, pieSize)
		l.height = l.width
	case l.Y.Scale == Category:
		rows := float64(len(l.Y.Levels))
		l.height = max(min(l.height, 44*rows), lineHeight*rows)
	case (l.Kind == Bar || l.Kind == Box) && !l.X.Binned:
		l.sizeBands(levels)
	}
}

// sizeBands turns the chart if its labels or bars do not fit side by side, and keeps a few bars from being slabs.
func (l *layout) sizeBands(levels float64) {
	slots := 1.0
	if l.sideBySide {
		slots = float64(len(l.Color.Levels))
	}
	band, label := l.width/levels, l.fonts.widest(l.X.Levels, labelStyle)+8
	l.turned = band < 4*slots || label > band && !l.X.Sequence
	if !l.turned {
		l.width = min(l.width, math.Ceil(levels*max(maxBarWidth*slots, label, 180/levels)))
		return
	}
	l.height = levels * math.Floor(max(min(l.height/levels, 30), 16, 9*slots))
	if l.columns == 1 {
		l.width -= math.Floor(min(label, maxLabelWidth) / 2)
	}
}

func (l *layout) placeAxes() {
	xLength, yLength := l.width, l.height
	if l.turned {
		xLength, yLength = yLength, xLength
	}
	var xs extent
	for _, m := range l.Marks {
		if xs.add(m.X); l.X.Binned {
			xs.add(m.XEnd)
		}
	}
	if l.X.Binned && l.Marks[0].X == xs.lo && l.Marks[0].XEnd == xs.hi {
		xs = xs.padded(l.X, 3) // A lone bin would fill the panel.
	}
	l.x = l.axisFor(l.X, xs, xLength, !l.turned, l.Kind == Scatter)
	l.y = l.axisFor(l.Y, l.valueExtent(), yLength, l.turned, !l.Y.Binned)
	l.x.gridded = l.Kind == Scatter && l.X.Scale != Category
	l.y.gridded = l.Kind != Heatmap && l.Y.Scale != Category
}

func (l *layout) axisFor(f Field, e extent, length float64, across, rounded bool) axis {
	if f.Scale == Category || !f.used() {
		return l.categoryAxis(f, length, across)
	}
	if f.Scale == Time && rounded {
		e = e.padded(f, 0.03)
	}
	return l.continuousAxis(f, e, length, across, rounded)
}

// valueExtent returns what the Y axis must cover. A bar for folded categories that would dwarf the rest is left to run off it.
func (l *layout) valueExtent() extent {
	var all, named extent
	var folded float64
	for i, m := range l.Marks {
		values := []float64{l.bases[i] + m.Y}
		if l.Y.Binned {
			values = append(values, m.YEnd)
		}
		if s := m.Spread; s != nil {
			values = append(append(values, s.Low, s.High), s.Outliers...)
		}
		if all.add(values...); l.X.other(m.X) {
			folded += m.Y
		} else {
			named.add(values...)
		}
	}
	if l.Kind == Bar || l.Kind == Area || l.Kind == Histogram || l.Kind == Line && all.lo < all.hi/3 {
		all.add(0)
		named.add(0)
	}
	if l.clipped = l.Kind == Bar && l.Additive && named.hi > named.lo && all.hi-all.lo > 2*(named.hi-named.lo); !l.clipped {
		return all
	}
	l.Notes = append(l.Notes, fmt.Sprintf("Other comes to %s and runs off the scale.", scale.Number(folded)))
	return extent{max(all.lo, named.lo*1.1), min(all.hi, named.hi*1.1), true}
}

func (l *layout) placeLegend() {
	switch {
	case l.Color.Scale == Category && (l.Kind == Pie || l.Color.Name != l.X.Name || l.X.Scale != Category):
		for i, level := range l.Color.Levels {
			l.legend = append(l.legend, l.fonts.fit(level, labelStyle, maxLegendWidth)+l.slicePercent(i))
		}
	case l.Color.Scale == Number || l.Color.Scale == Time:
		l.placeRamp()
	}
}

// slicePercent returns what follows a slice's name in the legend of a single pie.
func (l *layout) slicePercent(level int) string {
	if l.Kind != Pie || l.panels() > 1 {
		return ""
	}
	var part, total float64
	for _, m := range l.Marks {
		if total += m.Y; int(m.X) == level {
			part += m.Y
		}
	}
	return " (" + display.Share(part, total) + ")"
}

func (l *layout) placeRamp() {
	var all, named extent
	for _, m := range l.Marks {
		if all.add(m.Color); !l.X.other(m.X) && !l.Y.other(m.Y) {
			named.add(m.Color)
		}
	}
	if !named.seen {
		named = all
	} else if all != named {
		l.Notes = append(l.Notes, "Other runs off the colour scale.")
	}
	l.ramp = sequential
	if l.Color.Scale == Number && named.lo < 0 && named.hi > 0 {
		l.ramp = diverging
		named.add(-named.lo, -named.hi)
	}
	l.color = l.continuousAxis(l.Color, named, rampLength*1.3, false, true)
}

// heading returns the lines of the title and of the notes.
func (l *layout) heading() (title, notes []string) {
	width := max(float64(l.columns)*l.width, plotWidth-80)
	return l.fonts.wrap(l.Title, titleStyle, width), l.fonts.wrap(strings.Join(l.Notes, " "), noteStyle, width)
}

// axisTitle cuts a title to the length of its axis.
func (l *layout) axisTitle(a axis, length float64) string {
	return l.fonts.fit(a.Title, headingStyle, max(length, 150))
}

// sides returns the axes along the bottom and down the left.
func (l *layout) sides() (bottom, left axis) {
	if l.turned {
		return l.y, l.x
	}
	return l.x, l.y
}

// binGap is the space between neighbouring bins, if they are wide enough to spare it.
func (l *layout) binGap() float64 {
	if m := l.Marks[0]; l.X.Binned && l.width*l.x.share(l.x.lo+m.XEnd-m.X) < 5 {
		return 0
	}
	return 1
}

// dotted reports whether a line's points are marked: when they are few, or one would have no line to show it.
func (l *layout) dotted() bool {
	shortest, longest := len(l.Marks), 0
	for _, series := range l.series() {
		shortest, longest = min(shortest, len(series)), max(longest, len(series))
	}
	return shortest == 1 || l.Kind == Line && float64(longest) <= l.width/20
}

func (l *layout) dotRadius() float64 {
	if l.Kind == Scatter && len(l.Marks) <= 300 {
		return 3.5
	}
	return 2.5
}

func (l *layout) lineWidth() float64 {
	if float64(len(l.Marks)) > l.width*float64(l.panels()) {
		return 1
	}
	return 2
}
