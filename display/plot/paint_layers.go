package plot

import (
	"math"
	"slices"
)

// paintUnderlays paints what lies behind the marks: shaded ranges, and the band around a line.
func (p panel) paintUnderlays() {
	for _, r := range p.Rules {
		if a, b := p.ruleEnds(r); r.shaded() {
			p.box(p.on(a), p.on(b), ruleInk.at(rangeOpacity))
		}
	}
	if p.Kind != Line {
		return
	}
	for _, segment := range p.segmentsOf(p.Band) {
		var lows, highs []point
		for _, i := range segment {
			m := p.Band[i]
			lows, highs = append(lows, p.spot(p.middle(m), m.Y)), append(highs, p.spot(p.middle(m), m.YEnd))
		}
		if first := p.Band[segment[0]]; int(first.Facet) == p.facet {
			slices.Reverse(lows)
			p.polygons(p.fill(first.Color).at(bandOpacity), append(lows, highs...))
		}
	}
}

// paintOverlays paints what lies over the marks: the intervals of bars, the line, trends and reference lines.
func (p panel) paintOverlays() {
	for _, m := range p.Band {
		if from, to := p.slot(m); p.Kind == Bar && int(m.Facet) == p.facet {
			p.stroke([]point{p.spot(from/2+to/2, m.Y), p.spot(from/2+to/2, m.YEnd)}, guideWidth, ink.at(1))
		}
	}
	for _, segment := range p.segmentsOf(p.Line) {
		if int(p.Line[segment[0]].Facet) != p.facet {
			continue
		}
		var points []point
		for _, i := range segment {
			points = append(points, p.on(p.linePoint(p.Line[i])))
		}
		p.stroke(points, overlayWidth, p.lineColor().at(1))
		for _, at := range points {
			if p.lineDotted() || len(points) == 1 {
				p.dot(at, overlayRadius, p.lineColor().at(1))
			}
		}
	}
	for _, m := range p.Trends {
		if a, b := p.trendEnds(m); int(m.Facet) == p.facet {
			p.dashes(p.on(a), p.on(b), p.trendColor(m))
		}
	}
	for _, r := range p.Rules {
		if a, b := p.ruleEnds(r); !r.shaded() {
			p.rule(p.on(a), p.on(b), 1, ink.at(1))
		}
	}
}

func (p panel) dashes(a, b point, color rgb) {
	length := math.Hypot(b.x-a.x, b.y-a.y)
	along := func(d float64) point { return a.plus((b.x-a.x)*d/length, (b.y-a.y)*d/length) }
	for d := 0.0; d < length; d += dashLength + dashGap {
		p.stroke([]point{along(d), along(min(d+dashLength, length))}, guideWidth, color.at(1))
	}
}

func (p panel) paintLabels() {
	write := func(labels []label, marks []Mark) {
		for i, b := range labels {
			if b.text != "" && (marks == nil || int(marks[i].Facet) == p.facet) {
				p.text(b.text, p.on(b.centre), b.style(), alignMiddle, 0)
			}
		}
	}
	write(p.labels, p.Marks)
	write(p.lineLabels, p.Line)
	write(p.ruleLabels, nil)
}
