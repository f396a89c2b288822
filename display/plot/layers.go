package plot

import (
	"math"
	"slices"

	"scaup/display/scale"
)

const (
	overlayWidth  = 2.5
	overlayRadius = 3
	guideWidth    = 1.5
	dashLength    = 6
	dashGap       = 4
	bandOpacity   = 0.22
	rangeOpacity  = 0.16
	// smallestRadius keeps a bubble of no size in sight.
	smallestRadius = 1.5
)

// key is a legend's entry for a layer.
type key struct {
	label string
	color rgb
}

// chooseSecondAxis gives the line its own axis if it is in other units than the bars, or if one would flatten the other.
func (l *layout) chooseSecondAxis() {
	var bars, line float64
	for i, m := range l.Marks {
		if !l.X.other(m.X) {
			bars = max(bars, math.Abs(l.tops[i]))
		}
	}
	for _, m := range l.Line {
		line = max(line, math.Abs(m.Y))
	}
	otherUnits := l.Stack == StackPercent || l.LineField.Format != "" && l.Y.Format != "" && units(l.LineField) != units(l.Y)
	offScale := l.Y.Log && slices.ContainsFunc(l.Line, func(m Mark) bool { return m.Y <= 0 })
	if len(l.Line) > 0 && (otherUnits || offScale || line > 3*bars || line < bars/5) {
		l.second.Field = l.LineField
	}
}

// units is what a field's format writes around the digits.
func units(f Field) string {
	return string(slices.DeleteFunc([]rune(scale.Formatted(0, f.Format, false)), func(r rune) bool { return r == '0' || r == '.' || r == ',' }))
}

func (l *layout) lineAxis() axis {
	if l.second.used() {
		return l.second
	}
	return l.y
}

func (l *layout) lineExtent() extent {
	var e extent
	for _, m := range l.Line {
		e.add(m.Y)
	}
	if e.lo < e.hi/3 {
		e.add(0)
	}
	return e
}

// linePoint returns where a point of the line over the bars goes.
func (l *layout) linePoint(m Mark) point { return l.atOn(l.lineAxis(), l.middle(m), m.Y) }

func (l *layout) lineDotted() bool { return float64(len(l.Line)/l.panels()) <= l.width/20 }

// layerValues returns what the Y axis must cover besides the marks.
func (l *layout) layerValues() []float64 {
	var values []float64
	for _, r := range l.Rules {
		if !r.OnX {
			values = append(values, r.From, r.To)
		}
	}
	for _, m := range slices.Concat(l.Band, l.Trends) {
		values = append(values, m.Y, m.YEnd)
	}
	for _, m := range l.Line {
		if !l.second.used() {
			values = append(values, m.Y)
		}
	}
	return values
}

// lineColor stands out from the bars, whose colours may use up the palette.
func (l *layout) lineColor() rgb {
	if l.Color.used() {
		return ink
	}
	return categorical[1]
}

// trendColor is the series' own where there are several, and otherwise one that shows over its marks.
func (l *layout) trendColor(m Mark) rgb {
	if l.Color.Scale == Category {
		return l.fill(m.Color)
	}
	return ink
}

func (l *layout) trendEnds(m Mark) (a, b point) {
	return l.at(l.x.centre(m.X), m.Y), l.at(l.x.centre(m.XEnd), m.YEnd)
}

// ruleEnds returns opposite corners of a shaded range, or the ends of a reference line.
func (l *layout) ruleEnds(r Rule) (a, b point) {
	if r.OnX {
		return l.at(l.x.centre(r.From), l.y.hi), l.at(l.x.centre(r.To), l.y.lo)
	}
	return l.at(l.x.lo, r.From), l.at(l.x.hi, r.To)
}

func (l *layout) placeKeys() {
	if len(l.Line) == 0 {
		return
	}
	if !l.Color.used() {
		l.keys = append(l.keys, key{l.fonts.fit(l.Y.Title, labelStyle, maxLegendWidth), categorical[0]})
	}
	name := l.fonts.fit(l.LineField.Title, labelStyle, maxLegendWidth)
	if l.second.used() {
		name += " (right)"
	} else if len(l.keys) > 0 && l.keys[0].label == name {
		name += " (line)"
	}
	l.keys = append(l.keys, key{name, l.lineColor()})
}

// placeSizes picks up to three round values for the legend of bubbles.
func (l *layout) placeSizes() {
	if !l.Size.used() {
		return
	}
	l.sizes = axis{Field: l.Size, hi: l.Marks[0].Size} // the largest is first
	if scale.Flat(0, l.sizes.hi) {
		l.sizes.hi = 1
	}
	v := l.sizes.hi
	for range 3 {
		if v, _ = scale.LogBounds(v, v); v < 1 && l.Size.Whole {
			break
		}
		l.sizes.ticks = slices.Insert(l.sizes.ticks, 0, scale.NumberTicks(scale.Round(v), v, v, false)...)
		v /= 2.5
	}
	l.sizes.ticks = scale.Relabel(l.sizes.ticks, l.Size.Format, false)
}

// sizeColor is that of the legend's bubbles.
func (l *layout) sizeColor() rgb {
	if l.Color.used() {
		return otherColor
	}
	return categorical[0]
}

func (l *layout) largestRadius() float64 {
	if len(l.Marks) > 300 || l.panels() > 1 {
		return 11
	}
	return 20
}

// radius is that of a mark's dot. A bubble's area grows with its value.
func (l *layout) radius(m Mark) float64 {
	if !l.Size.used() {
		return l.dotRadius()
	}
	least, most := smallestRadius*smallestRadius, l.largestRadius()*l.largestRadius()
	return math.Sqrt(least + (most-least)*l.sizes.share(m.Size))
}
