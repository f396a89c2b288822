package plot

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"scaup/display/scale"
)

const labelHeight = 12

// label is text at a place in a panel. It is empty where there was no room.
type label struct {
	text   string
	centre point
	// ground is the colour of the mark that it stands on, if inside is set.
	ground rgb
	inside bool
}

func (b label) style() textStyle {
	style := valueStyle
	if b.inside && !b.ground.light() {
		style.color = paper
	}
	return style
}

// labeller finds free places for the labels of one panel.
type labeller struct {
	*layout
	facet int
	// taken is what labels cover, and drawn what marks and lines cover.
	taken, drawn []rect
}

func (l *layout) placeLabels() {
	if !l.Labels && len(l.Rules) == 0 {
		return
	}
	panels := make([]labeller, l.panels())
	for facet := range panels {
		panels[facet] = labeller{layout: l, facet: facet, drawn: l.covered(float64(facet))}
	}
	if l.Labels {
		l.placeValues(panels)
	}
	// A rule is labelled alike in every panel.
	all := labeller{layout: l}
	for _, p := range panels {
		all.taken, all.drawn = append(all.taken, p.taken...), append(all.drawn, p.drawn...)
	}
	for _, r := range l.Rules {
		l.ruleLabels = append(l.ruleLabels, all.ruleLabel(r))
	}
}

func (l *layout) placeValues(panels []labeller) {
	l.labels, l.lineLabels = make([]label, len(l.Marks)), make([]label, len(l.Line))
	write, dropped := l.labelWriter(l.valueField(), l.Marks), false
	for _, i := range l.byImportance() {
		m := l.Marks[i]
		if m.Y == 0 && (l.stacked || l.Kind == Pie) {
			continue
		}
		text := write(l.value(m))
		if l.Stack == StackPercent {
			text = scale.Formatted(l.tops[i]-l.bases[i], shareFormat, false)
		}
		l.labels[i] = panels[int(m.Facet)].markLabel(i, text)
		dropped = dropped || l.labels[i].text == ""
	}
	write = l.labelWriter(l.LineField, l.Line)
	for i, m := range l.Line {
		l.lineLabels[i] = panels[int(m.Facet)].beside(around(l.linePoint(m), 2*overlayRadius, 2*overlayRadius), write(m.Y))
		dropped = dropped || l.lineLabels[i].text == ""
	}
	if dropped {
		l.Notes = append(l.Notes, "Labels that do not fit are left out.")
	}
}

// byImportance returns the marks' indexes, with those first that a reader looks for: the highest, the last and the lowest.
func (l *layout) byImportance() []int {
	order := make([]int, len(l.Marks))
	for i := range order {
		order[i] = i
	}
	byValue := func(a, b int) int { return cmp.Compare(l.value(l.Marks[a]), l.value(l.Marks[b])) }
	first := []int{slices.MinFunc(order, byValue), len(order) - 1, slices.MaxFunc(order, byValue)}
	slices.SortStableFunc(order, func(a, b int) int { return slices.Index(first, b) - slices.Index(first, a) })
	return order
}

// labelWriter writes values in their field's format, or else all to the same few digits.
func (l *layout) labelWriter(f Field, marks []Mark) func(float64) string {
	var largest float64
	whole := true
	for _, m := range marks {
		v := l.value(m)
		largest, whole = max(largest, math.Abs(v)), whole && v == math.Trunc(v)
	}
	switch {
	case f.Format != "", f.Years, largest >= 1e15, largest < 1e-5:
	case largest >= 1e6, largest >= 1e4 && len(marks) > 12 && !l.turned:
		f.Format = "−s"
	case whole:
		f.Format = "−,d"
	default:
		f.Format = "−,." + strconv.Itoa(max(0, 2-int(math.Floor(math.Log10(largest))))) + "f"
	}
	return f.number
}

// covered returns what the marks and lines of a panel cover. A line counts as a row of small squares.
func (l *layout) covered(facet float64) []rect {
	var drawn []rect
	trace := func(a, b point) {
		steps := math.Ceil(math.Hypot(b.x-a.x, b.y-a.y) / 4)
		for i := range int(steps) {
			t := float64(i) / steps
			drawn = append(drawn, around(a.plus((b.x-a.x)*t, (b.y-a.y)*t), 2, 2))
		}
	}
	for i, m := range l.Marks {
		if m.Facet == facet && l.Kind != Pie {
			drawn = append(drawn, l.bounds(i))
		}
	}
	for _, segment := range l.segments {
		for k := 1; k < len(segment) && l.Marks[segment[0]].Facet == facet; k++ {
			trace(l.bounds(segment[k-1]).centre(), l.bounds(segment[k]).centre())
		}
	}
	for i, m := range l.Line {
		if i > 0 && m.Facet == facet && l.Line[i-1].Facet == facet && !m.AfterGap {
			trace(l.linePoint(l.Line[i-1]), l.linePoint(m))
		}
	}
	for _, m := range l.Band {
		if from, to := l.slot(m); m.Facet == facet && l.Kind == Bar {
			trace(l.at(from/2+to/2, m.Y), l.at(from/2+to/2, m.YEnd))
		}
	}
	for _, m := range l.Trends {
		if m.Facet == facet {
			trace(l.trendEnds(m))
		}
	}
	for _, r := range l.Rules {
		if !r.shaded() {
			trace(l.ruleEnds(r))
		}
	}
	return drawn
}

func (p *labeller) room(text string, centre point) rect {
	return around(centre, p.fonts.width(text, valueStyle)+3, labelHeight)
}

// free reports whether r is in the panel or just over its edge, and clear of other labels and of obstacles.
func (p *labeller) free(r rect, obstacles []rect) bool {
	panel := rect{point{-4, -labelHeight - 1}, point{p.width + 8, p.height}}
	return panel.holds(r) && !slices.ContainsFunc(p.taken, r.overlaps) && !slices.ContainsFunc(obstacles, r.overlaps)
}

// first puts text at the first of some places that is free.
func (p *labeller) first(text string, obstacles []rect, places ...point) label {
	size := p.room(text, point{})
	for _, centre := range places {
		if r := around(centre, 2*size.max.x, labelHeight); p.free(r, obstacles) {
			p.taken = append(p.taken, r)
			return label{text: text, centre: centre}
		}
	}
	return label{}
}

// within puts text on a mark, if the mark holds it.
func (p *labeller) within(mark rect, centre point, ground rgb, text string) label {
	if !mark.holds(p.room(text, centre)) {
		return label{}
	}
	// Of what is drawn, only lines are in the way here.
	lines := slices.DeleteFunc(slices.Clone(p.drawn), func(r rect) bool { return r.max.x-r.min.x > 3 || r.max.y-r.min.y > 3 })
	b := p.first(text, lines, centre)
	b.ground, b.inside = ground, true
	return b
}

// beside puts text above a dot, or else below it or to one side.
func (p *labeller) beside(dot rect, text string) label {
	c, across := dot.centre(), p.room(text, point{}).max.x
	above, below := dot.min.y-labelHeight/2-2, dot.max.y+labelHeight/2+2
	places := []point{
		{c.x, above}, {c.x, below}, {c.x - across, above}, {c.x + across, above}, {c.x + across, below}, {c.x - across, below},
		{dot.max.x + across + 2, c.y}, {dot.min.x - across - 2, c.y},
		{c.x, above - 6}, {c.x, below + 6}, {c.x - across, above - 8}, {c.x + across, above - 8},
	}
	if b := p.first(text, p.drawn, places...); b.text != "" || p.Kind != Bar {
		return b
	}
	// The labels of a line over bars may stand on a bar.
	for i, m := range p.Marks {
		for _, centre := range places {
			if int(m.Facet) == p.facet {
				if b := p.within(p.bounds(i), centre, p.markColor(m), text); b.text != "" {
					return b
				}
			}
		}
	}
	return label{}
}

func (p *labeller) markLabel(i int, text string) label {
	m := p.Marks[i]
	if p.Kind == Pie {
		return p.sliceLabel(i, text)
	}
	bounds := p.bounds(i)
	switch c, across := bounds.centre(), p.room(text, point{}).max.x; {
	case p.Kind == Box && p.turned:
		return p.first(text, nil, c.plus(across+2, 0))
	case p.Kind == Box:
		return p.first(text, nil, c.plus(0, -labelHeight/2-2))
	case p.Kind == Heatmap, p.stacked && p.Kind != Area:
		return p.within(bounds, c, p.markColor(m), text)
	case p.Kind == Bar, p.Kind == Histogram:
		return p.barLabel(m, bounds, text)
	default:
		return p.beside(bounds, text)
	}
}

// barLabel goes past the end of a bar, or else inside it at its end or its foot.
func (p *labeller) barLabel(m Mark, bar rect, text string) label {
	c := bar.centre()
	end, foot, out := point{c.x, bar.min.y}, point{c.x, bar.max.y}, point{0, -labelHeight/2 - 2}
	if p.turned {
		end, foot, out = point{bar.max.x, c.y}, point{bar.min.x, c.y}, point{p.room(text, point{}).max.x + 3, 0}
	}
	if across := p.room(text, point{}).max.x; !p.turned {
		end.x = max(min(end.x, p.width-across+7), across-3) // a thin bar at the edge
	}
	if m.Y < 0 {
		end, foot, out = foot, end, point{-out.x, -out.y}
	}
	// The line over the bars needs the room above them for its own labels.
	if len(p.Line) > 0 {
		if b := p.within(bar, foot.plus(out.x, out.y), p.markColor(m), text); b.text != "" {
			return b
		}
	}
	if b := p.first(text, p.drawn, end.plus(out.x, out.y)); b.text != "" {
		return b
	}
	for _, centre := range []point{end.plus(-out.x, -out.y), foot.plus(out.x, out.y)} {
		if b := p.within(bar, centre, p.markColor(m), text); b.text != "" {
			return b
		}
	}
	return p.first(text, p.drawn, end.plus(1.6*out.x, 1.6*out.y), end.plus(2.2*out.x, 2.2*out.y))
}

func (p *labeller) sliceLabel(i int, text string) label {
	from, to := p.sweep(i)
	radius := p.width / 2
	centre := arc(point{radius, radius}, 0.7*radius, (from+to)/2, to)[0]
	// The slice must be as wide, across its middle, as the label is in that direction.
	sin, cos := math.Sincos(math.Pi * (from + to))
	if needed := math.Abs(cos)*2*p.room(text, point{}).max.x + math.Abs(sin)*labelHeight; needed > (to-from)*2*math.Pi*0.65*radius {
		return label{}
	}
	return p.within(rect{max: point{p.width, p.height}}, centre, p.fill(p.Marks[i].Color), text)
}

// sweep returns where slice i starts and ends, as shares of a turn.
func (l *layout) sweep(i int) (from, to float64) {
	var total float64
	for k, m := range l.Marks {
		if m.Facet == l.Marks[i].Facet {
			if total += m.Y; k < i {
				from += m.Y
			}
		}
	}
	return from / total, (from + l.Marks[i].Y) / total
}

// ruleLabel looks along a rule for a clear place, and takes a covered one if it must.
func (p *labeller) ruleLabel(r Rule) label {
	text := p.fonts.fit(p.ruleText(r), valueStyle, p.width-10)
	line, across := rectOf(p.ruleEnds(r)), p.room(text, point{}).max.x+2
	var places []point
	if r.OnX == p.turned {
		for _, y := range []float64{line.min.y - labelHeight/2 - 2, line.min.y + labelHeight/2 + 3} {
			for x := p.width - across; x >= across; x -= 10 {
				places = append(places, point{x, y})
			}
		}
	} else {
		// Above the panel is best, unless a facet's name is there.
		if !p.Facet.used() {
			places = append(places, point{min(max(line.centre().x, across), p.width-across), -labelHeight/2 - 1})
		}
		for y := labelHeight / 2.0; y < p.height; y += 10 {
			places = append(places, point{line.min.x + across + 2, y}, point{line.min.x - across - 2, y})
		}
	}
	if b := p.first(text, p.drawn, places...); b.text != "" {
		return b
	}
	return p.first(text, nil, places...)
}
