package plot

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"scaup/display"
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

// layout holds every decision about a figure's look, so that its drawings agree.
type layout struct {
	Figure
	fonts *typesetter
	// width and height are one panel's.
	width, height float64
	columns       int
	// narrow, if set, is the width of a panel on a phone, where panels and legends stand below one another.
	narrow      float64
	x, y, color axis
	// ramp is set when colour is continuous, and legend when it names categories.
	ramp   []rgb
	legend []string
	// hues holds each category's place in the palette.
	hues []int
	// turned charts have X down the side, where long labels fit.
	turned bool
	// Colours that share an X are stacked or side by side.
	stacked, sideBySide bool
	// bases and tops hold the places on the Y axis at which each mark starts and ends.
	bases, tops []float64
	// second is the axis on the right, if the line over the bars needs one.
	second axis
	// keys name the bars and the line over them, and sizes shows what a bubble's area means.
	keys  []key
	sizes axis
	// segments holds the indexes of the marks of each unbroken stretch of a line or area.
	segments [][]int
	// labels and lineLabels are by mark, and ruleLabels by rule.
	labels, lineLabels, ruleLabels []label
	// clipped says that a bar runs past the end of the axis.
	clipped bool
}

func arrange(f Figure, fonts *typesetter, hues func(Field) []int, narrow float64) *layout {
	f.Marks, f.Notes = slices.Clone(f.Marks), slices.Clone(f.Notes)
	if len(f.Marks) == 0 {
		f = Figure{Kind: f.Kind, Title: f.Title, Notes: f.Notes}
	} else if f.Kind == Pie {
		f.Color = f.X
		for i, m := range f.Marks {
			f.Marks[i].Color = m.X
		}
	}
	l := &layout{Figure: f, fonts: fonts, narrow: narrow}
	if f.Color.Scale == Category {
		l.hues = hues(f.Color)
	}
	l.stack()
	l.chooseSecondAxis()
	l.size()
	if l.Kind != Pie {
		l.placeAxes()
	}
	l.placeLegend()
	l.placeLabels()
	return l
}

func (l *layout) panels() int { return max(len(l.Facet.Levels), 1) }

func (l *layout) size() {
	l.width, l.height, l.columns = plotWidth, plotHeight, 1
	if l.narrow > 0 {
		l.width, l.height = l.narrow, phoneHeight
		if l.panels() > 1 {
			l.height = facetHeight
		}
	} else if n := l.panels(); n > 1 {
		l.columns = 3
		if n == 2 || n == 4 || l.second.used() {
			l.columns = 2
		}
		l.width, l.height = math.Floor(float64(plotWidth+80)/float64(l.columns))-facetGap, facetHeight
		if l.second.used() {
			l.width -= 40 // each panel has both its axes
		}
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
	l.turned = l.Line == nil && (band < 4*slots || label > band && !l.X.Sequence)
	if !l.turned {
		l.width = min(l.width, math.Ceil(levels*max(maxBarWidth*slots, label, 180/levels)))
		return
	}
	l.height = levels * math.Floor(max(min(l.height/levels, 30), 16, 9*slots))
	if l.columns == 1 && l.narrow == 0 {
		l.width -= math.Floor(min(label, maxLabelWidth) / 2)
	}
}

func (l *layout) placeAxes() {
	xLength, yLength := l.width, l.height
	if l.turned {
		xLength, yLength = yLength, xLength
	}
	var xs extent
	for _, m := range slices.Concat(l.Marks, l.Line, l.Band) {
		if xs.add(m.X); l.X.Binned {
			xs.add(m.XEnd)
		}
	}
	for _, r := range l.Rules {
		if r.OnX {
			xs.add(r.From, r.To)
		}
	}
	if l.X.Binned && l.Marks[0].X == xs.lo && l.Marks[0].XEnd == xs.hi {
		xs = xs.padded(l.X, 3) // A lone bin would fill the panel.
	}
	if l.Size.used() {
		xs = xs.padded(l.X, l.largestRadius()/xLength).onSideOf(xs)
	}
	l.x = l.axisFor(l.X, xs, xLength, !l.turned, l.Kind == Scatter)
	if l.Stack == StackPercent {
		shares := Field{Name: l.Y.Name, Title: "Share", AxisTitle: l.Y.AxisTitle, Scale: Number, Format: shareFormat}
		l.y = l.continuousAxis(shares, extent{0, 1, true}, yLength, l.turned, true)
	} else {
		l.y = l.axisFor(l.Y, l.withHeadroom(l.valueExtent(), yLength), yLength, l.turned, !l.Y.Binned)
	}
	if l.second.used() {
		l.second = alignedAxis(l.LineField, l.lineExtent(), l.y)
	}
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
		values := []float64{l.tops[i]}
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
	all.add(l.layerValues()...)
	named.add(l.layerValues()...)
	switch filled := l.Kind == Bar || l.Kind == Area || l.Kind == Histogram; {
	case l.Y.Log && filled:
		all.add(all.lo / 2) // or the lowest bar would have no height
	case l.Y.Log:
	case filled, l.Kind == Line && all.lo < all.hi/3:
		all.add(0)
		named.add(0)
	}
	if l.clipped = l.Kind == Bar && l.Additive && !l.Y.Log && named.hi > named.lo && all.hi-all.lo > 2*(named.hi-named.lo); !l.clipped {
		return all
	}
	l.Notes = append(l.Notes, fmt.Sprintf("Other comes to %s and runs off the scale.", l.Y.number(folded)))
	return extent{max(all.lo, named.lo*1.1), min(all.hi, named.hi*1.1), true}
}

// withHeadroom leaves room at the ends of the Y axis for value labels and bubbles.
func (l *layout) withHeadroom(e extent, length float64) extent {
	var room float64
	switch {
	case l.Y.Scale != Number || l.Kind == Heatmap:
		return e
	case l.Labels && l.turned && !l.stacked:
		write := l.labelWriter(l.Y, l.Marks)
		room = l.fonts.widest([]string{write(e.lo), write(e.hi)}, valueStyle) + 12
	case l.Labels && !l.stacked:
		room = lineHeight
	}
	if l.Size.used() {
		room += l.largestRadius()
	}
	share := room / max(length-room, length/2)
	grown := e.grown(l.Y, share, share).onSideOf(e)
	if !l.Size.used() && e.lo >= 0 {
		grown.lo = e.lo
	}
	if !l.Size.used() && e.hi <= 0 {
		grown.hi = e.hi
	}
	return grown
}

func (l *layout) placeLegend() {
	l.placeKeys()
	l.placeSizes()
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
	if l.narrow > 0 {
		width = phoneWidth - 2*margin
	}
	return l.fonts.wrap(l.Title, titleStyle, width), l.fonts.wrap(strings.Join(l.Notes, " "), noteStyle, width)
}

// axisTitle cuts a title to the length of its axis.
func (l *layout) axisTitle(a axis, length float64) string {
	return l.fonts.fit(a.title(), headingStyle, max(length, 150))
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
	if m := l.Marks[0]; l.X.Binned && l.width*(l.x.share(m.XEnd)-l.x.share(m.X)) < 5 {
		return 0
	}
	return 1
}

// dotted reports whether a line has so few points that each is marked.
func (l *layout) dotted() bool {
	longest := 0
	for _, series := range l.series(l.Marks) {
		longest = max(longest, len(series))
	}
	return l.Kind == Line && float64(longest) <= l.width/20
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
