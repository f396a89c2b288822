package plot

import (
	"image"
	"math"
	"strings"
)

const (
	margin      = 10
	tickLength  = 4
	labelGap    = 7
	titleHeight = 19
	headingRoom = 22
	legendGap   = 20
	legendRow   = 17
	rampWidth   = 12
)

// panel is one facet's place on the canvas.
type panel struct {
	*layout
	*canvas
	corner point
	facet  int
}

// paint draws the PNG's picture: the heading, then the panels in rows, and the legend to their right.
func (l *layout) paint() *image.RGBA {
	title, notes := l.heading()
	top := margin + float64(len(title)*titleHeight+len(notes)*lineHeight) + 14
	header := 0.0
	if l.Facet.used() {
		header = headingRoom
	}
	left, below := l.leftRoom(), l.bottomRoom()
	step := point{l.width + facetGap, l.height + header + facetGap/2}
	rows := (l.panels() + l.columns - 1) / l.columns
	legend := point{margin + left + float64(l.columns)*step.x - facetGap + legendGap, top + header}
	legendSize := l.legendSize()
	c := newCanvas(point{
		max(legend.x+legendSize.x, margin+l.fonts.widest(title, titleStyle), margin+l.fonts.widest(notes, noteStyle)) + margin,
		max(top+float64(rows)*step.y-facetGap/2+below, legend.y+legendSize.y) + margin,
	}, l.fonts)

	for i, line := range title {
		c.text(line, point{margin, margin + float64(i*titleHeight) + 8}, titleStyle, alignStart, 0)
	}
	for i, line := range notes {
		c.text(line, point{margin, margin + float64(len(title)*titleHeight+i*lineHeight) + 7}, noteStyle, alignStart, 0)
	}
	if len(l.Marks) == 0 {
		return c.RGBA
	}
	for i := range l.panels() {
		corner := point{margin + left + float64(i%l.columns)*step.x, top + header + float64(i/l.columns)*step.y}
		panel{l, c, corner, i}.paint()
	}
	l.paintLegend(c, legend)
	return c.RGBA
}

func (l *layout) leftLabelWidth() float64 {
	_, left := l.sides()
	var widest float64
	for _, tick := range left.ticks {
		widest = max(widest, l.fonts.width(oneLine(tick.Label, tick.Context), labelStyle))
	}
	return math.Ceil(widest)
}

func (l *layout) leftRoom() float64 {
	bottom, left := l.sides()
	var room float64
	if left.used() {
		room = headingRoom + l.leftLabelWidth() + labelGap
	}
	for _, tick := range bottom.ticks {
		if bottom.slanted {
			room = max(room, l.fonts.width(tick.Label, labelStyle)/math.Sqrt2-l.width*bottom.share(tick.At))
		}
	}
	return math.Ceil(room)
}

func (l *layout) bottomLabelHeight() float64 {
	bottom, _ := l.sides()
	switch {
	case bottom.slanted:
		return math.Ceil(l.fonts.widest(bottom.labels(), labelStyle)/math.Sqrt2) + lineHeight/2
	case len(bottom.ticks) > 0 && bottom.ticks[0].Context != "":
		return 2 * lineHeight
	default:
		return lineHeight
	}
}

func (l *layout) bottomRoom() float64 {
	if bottom, _ := l.sides(); !bottom.used() {
		return 0
	}
	return labelGap + l.bottomLabelHeight() + headingRoom
}

func oneLine(label, context string) string { return strings.TrimSpace(label + " " + context) }

func (p panel) paint() {
	if p.Facet.used() {
		name := p.layout.fonts.fit(p.Facet.Levels[p.facet], facetStyle, p.width)
		p.text(name, p.corner.plus(0, -12), facetStyle, alignStart, 0)
	}
	if p.Kind == Pie {
		p.paintPie()
		return
	}
	bottom, left := p.sides()
	p.paintBottom(bottom)
	p.paintLeft(left)
	p.paintMarks()
}

func (p panel) paintBottom(a axis) {
	foot := p.corner.plus(0, p.height)
	labelled := p.facet+p.columns >= p.panels()
	if !a.gridded && p.Kind != Heatmap {
		p.rule(foot, foot.plus(p.width, 0), 1, ruleInk.at(1))
	}
	for _, tick := range a.ticks {
		at := foot.plus(p.width*a.share(tick.At), 0)
		if a.gridded {
			p.rule(at, at.plus(0, -p.height), 1, ruleInk.at(gridOpacity))
		} else if a.ticked() {
			p.rule(at, at.plus(0, tickLength), 1, ruleInk.at(1))
		}
		switch {
		case !labelled:
		case a.slanted:
			p.text(tick.Label, at.plus(2, labelGap+2), labelStyle, alignEnd, 45)
		default:
			p.text(tick.Label, at.plus(0, labelGap+6), labelStyle, alignMiddle, 0)
			p.text(tick.Context, at.plus(0, labelGap+6+lineHeight), labelStyle, alignMiddle, 0)
		}
	}
	if labelled {
		p.text(p.axisTitle(a, p.width), foot.plus(p.width/2, labelGap+p.bottomLabelHeight()+13), headingStyle, alignMiddle, 0)
	}
}

func (p panel) paintLeft(a axis) {
	labelled := p.facet%p.columns == 0
	if !a.gridded && p.Kind != Heatmap {
		p.rule(p.corner, p.corner.plus(0, p.height), 1, ruleInk.at(1))
	}
	for _, tick := range a.ticks {
		at := p.corner.plus(0, p.down(a, tick.At))
		if a.gridded {
			p.rule(at, at.plus(p.width, 0), 1, ruleInk.at(gridOpacity))
		} else if a.ticked() {
			p.rule(at, at.plus(-tickLength, 0), 1, ruleInk.at(1))
		}
		if labelled {
			p.text(oneLine(tick.Label, tick.Context), at.plus(-labelGap, 0), labelStyle, alignEnd, 0)
		}
	}
	if labelled {
		p.text(p.axisTitle(a, p.height), point{margin + 7, p.corner.y + p.height/2}, headingStyle, alignMiddle, 90)
	}
}

// down returns how far below the panel's top v lies. Categories run downwards and quantities upwards.
func (p panel) down(a axis, v float64) float64 {
	if a.Scale == Category {
		return p.height * a.share(v)
	}
	return p.height * (1 - a.share(v))
}

func (l *layout) legendTitle() string {
	return l.fonts.fit(l.Color.Title, headingStyle, maxLegendWidth)
}

func (l *layout) legendSize() point {
	size := point{l.fonts.widest(l.legend, labelStyle) + 16, float64(len(l.legend) * legendRow)}
	if l.ramp != nil {
		size = point{rampWidth + labelGap + l.fonts.widest(l.rampLabels(), labelStyle), rampLength + lineHeight}
	} else if l.legend == nil {
		return point{}
	}
	return point{max(size.x, l.fonts.width(l.legendTitle(), headingStyle)), size.y + headingRoom}
}

func (l *layout) rampLabels() []string {
	var labels []string
	for _, tick := range l.color.ticks {
		labels = append(labels, oneLine(tick.Label, tick.Context))
	}
	return labels
}

func (l *layout) paintLegend(c *canvas, corner point) {
	if l.legend == nil && l.ramp == nil {
		return
	}
	c.text(l.legendTitle(), corner.plus(0, 5), headingStyle, alignStart, 0)
	corner = corner.plus(0, headingRoom)
	for i, label := range l.legend {
		at := corner.plus(5, float64(i*legendRow)+2)
		c.dot(at, 5, l.fill(float64(i)).at(1))
		c.text(label, at.plus(11, 0), labelStyle, alignStart, 0)
	}
	if l.ramp == nil {
		return
	}
	for y := 0.0; y < rampLength; y++ {
		c.box(corner.plus(0, y), corner.plus(rampWidth, y+1), blend(l.ramp, 1-y/rampLength).at(1))
	}
	for i, label := range l.rampLabels() {
		at := corner.plus(rampWidth+labelGap, rampLength*(1-l.color.share(l.color.ticks[i].At)))
		c.text(label, at, labelStyle, alignStart, 0)
	}
}
