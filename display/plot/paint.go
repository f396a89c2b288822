package plot

import (
	"image/color"
	"math"
	"strings"
)

const (
	margin      = 10
	tickLength  = 4
	labelGap    = 7
	titleHeight = 19
	headingRoom = 22
)

// How text lies against its anchor.
const (
	alignStart  = 0
	alignMiddle = 0.5
	alignEnd    = 1
)

// surface is what a chart is painted on.
type surface interface {
	// box fills the rectangle with corners a and b, with sharp edges.
	box(a, b point, fill color.NRGBA)
	dot(centre point, radius float64, fill color.NRGBA)
	// polygons fills several outlines as one shape. Where two overlap, opposite windings make a hole.
	polygons(fill color.NRGBA, outlines ...[]point)
	// stroke draws a line through points, with round joins.
	stroke(points []point, width float64, fill color.NRGBA)
	// text draws one line whose middle height is at anchor, turned anticlockwise by degrees.
	text(text string, anchor point, style textStyle, align, degrees float64)
}

// frame places the parts of a picture: the heading, then the panels in rows, and the legend to their right.
type frame struct {
	title, notes []string
	// corner is that of the first panel, and step the distance to the next column and row.
	corner, step, legend, size point
}

func (l *layout) frame() frame {
	var f frame
	f.title, f.notes = l.heading()
	top := margin + float64(len(f.title)*titleHeight+len(f.notes)*lineHeight) + 14
	header := 0.0
	if l.Facet.used() {
		header = headingRoom
	}
	left, right := l.leftRoom(), l.rightRoom()
	f.corner, f.step = point{margin + left, top + header}, point{l.width + facetGap, l.height + header + facetGap/2}
	if l.second.used() {
		f.step.x += left + right
	}
	rows := (l.panels() + l.columns - 1) / l.columns
	f.legend = f.corner.plus(float64(l.columns-1)*f.step.x+l.width+right+legendGap, 0)
	legend := l.legendSize()
	wide, high := f.legend.x+legend.x, top+float64(rows)*f.step.y-facetGap/2+l.bottomRoom()
	if l.narrow > 0 && legend.y > 0 {
		wide, f.legend = max(f.legend.x-legendGap/2, margin+legend.x), point{margin, high + 8}
	}
	f.size = point{
		max(wide, margin+l.fonts.widest(f.title, titleStyle), margin+l.fonts.widest(f.notes, noteStyle)) + margin,
		max(high, f.legend.y+legend.y) + margin,
	}
	return f
}

// panel is one facet's place on the surface.
type panel struct {
	*layout
	surface
	corner point
	facet  int
}

func (l *layout) paint(s surface, f frame) {
	for i, line := range f.title {
		s.text(line, point{margin, margin + float64(i*titleHeight) + 8}, titleStyle, alignStart, 0)
	}
	for i, line := range f.notes {
		s.text(line, point{margin, margin + float64(len(f.title)*titleHeight+i*lineHeight) + 7}, noteStyle, alignStart, 0)
	}
	if len(l.Marks) == 0 {
		return
	}
	for i := range l.panels() {
		panel{l, s, f.corner.plus(float64(i%l.columns)*f.step.x, float64(i/l.columns)*f.step.y), i}.paint()
	}
	l.paintLegends(s, f.legend)
}

// on returns where on the surface a place in the panel is.
func (p panel) on(place point) point { return p.corner.plus(place.x, place.y) }

// rule draws a level or upright line.
func (p panel) rule(a, b point, width float64, fill color.NRGBA) {
	if a.x == b.x {
		p.box(a.plus(-width/2, 0), b.plus(width/2, 0), fill)
	} else {
		p.box(a.plus(0, -width/2), b.plus(0, width/2), fill)
	}
}

func (l *layout) rightRoom() float64 {
	if !l.second.used() {
		return 0
	}
	return labelGap + math.Ceil(l.fonts.widest(l.second.labels(), labelStyle)) + headingRoom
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
		name := p.fonts.fit(p.Facet.Levels[p.facet], facetStyle, p.width)
		p.text(name, p.corner.plus(0, -12), facetStyle, alignStart, 0)
	}
	if p.Kind == Pie {
		p.paintPie()
	} else {
		bottom, left := p.sides()
		p.paintBottom(bottom)
		p.paintLeft(left)
		p.paintRight()
		p.paintUnderlays()
		p.paintMarks()
		p.paintOverlays()
	}
	p.paintLabels()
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
	labelled := p.facet%p.columns == 0 || p.second.used()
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
		p.text(p.axisTitle(a, p.height), p.corner.plus(7-p.leftRoom(), p.height/2), headingStyle, alignMiddle, 90)
	}
}

func (p panel) paintRight() {
	if !p.second.used() {
		return
	}
	for _, tick := range p.second.ticks {
		p.text(tick.Label, p.corner.plus(p.width+labelGap, p.down(p.second, tick.At)), labelStyle, alignStart, 0)
	}
	p.text(p.axisTitle(p.second, p.height), p.corner.plus(p.width+p.rightRoom()-7, p.height/2), headingStyle, alignMiddle, -90)
}
