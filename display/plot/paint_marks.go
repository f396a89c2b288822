package plot

import "slices"

const (
	// slotFill is the share of its slot that one of several bars or boxes side by side fills.
	slotFill       = 0.9
	boxOpacity     = 0.45
	outlierOpacity = 0.6
	outlierRadius  = 2
)

// at returns the place of a pair of values on the X and Y axes, held within the panel.
func (p panel) at(x, y float64) point {
	y = min(max(y, p.y.lo), p.y.hi)
	if p.turned {
		return p.corner.plus(p.width*p.y.share(y), p.down(p.x, x))
	}
	return p.corner.plus(p.width*p.x.share(x), p.down(p.y, y))
}

func (p panel) paintMarks() {
	if p.Kind == Line || p.Kind == Area {
		p.paintSeries()
		return
	}
	for i, m := range p.Marks {
		if int(m.Facet) != p.facet {
			continue
		}
		switch p.Kind {
		case Scatter:
			p.dot(p.at(p.x.centre(m.X), p.y.centre(m.Y)), p.dotRadius(), p.fill(m.Color).at(p.opacity()))
		case Heatmap:
			p.paintCell(m)
		case Box:
			p.paintBox(m)
		default:
			p.paintBar(m, p.bases[i])
		}
	}
}

// slot returns the part of the X axis that a bar or box fills.
func (p panel) slot(m Mark) (from, to float64) {
	if p.X.Binned {
		return m.X, m.XEnd
	}
	centre, width := p.x.centre(m.X), bandFill
	if p.sideBySide {
		step := bandFill / float64(len(p.Color.Levels))
		centre += step*(m.Color+0.5) - bandFill/2
		width = step * slotFill
	}
	return centre - width/2, centre + width/2
}

func (p panel) paintBar(m Mark, base float64) {
	if m.Y == 0 {
		return
	}
	from, to := p.slot(m)
	a, b := p.at(from, base), p.at(to, base+m.Y)
	if p.X.Binned {
		a.x += p.binGap()
	}
	p.box(a, b, p.markColor(m).at(1))
}

func (p panel) paintCell(m Mark) {
	left, right := p.x.span(m.X, m.XEnd)
	from, to := p.y.span(m.Y, m.YEnd)
	a, b := p.at(left, from), p.at(right, to)
	gap := p.binGap() / 2
	p.box(point{a.x + gap, min(a.y, b.y) + gap}, point{b.x - gap, max(a.y, b.y) - gap}, p.fill(m.Color).at(1))
}

func (p panel) paintBox(m Mark) {
	from, to := p.slot(m)
	middle, s, color := (from+to)/2, m.Spread, p.markColor(m)
	p.rule(p.at(middle, s.Low), p.at(middle, s.Q1), 1, color.at(1))
	p.rule(p.at(middle, s.Q3), p.at(middle, s.High), 1, color.at(1))
	p.box(p.at(from, s.Q1), p.at(to, s.Q3), color.at(boxOpacity))
	p.rule(p.at(from, m.Y), p.at(to, m.Y), 2, color.at(1))
	for _, v := range s.Outliers {
		p.dot(p.at(middle, v), outlierRadius, color.at(outlierOpacity))
	}
}

func (p panel) paintSeries() {
	dotted := p.dotted()
	for _, series := range p.series() {
		first := p.Marks[series[0]]
		if int(first.Facet) != p.facet {
			continue
		}
		var tops, bases []point
		for _, i := range series {
			x := p.x.centre(p.Marks[i].X)
			tops = append(tops, p.at(x, p.bases[i]+p.Marks[i].Y))
			bases = append(bases, p.at(x, p.bases[i]))
		}
		color := p.fill(first.Color)
		if p.Kind == Area {
			slices.Reverse(bases)
			p.polygons(color.at(p.opacity()), append(bases, tops...))
		} else {
			p.stroke(tops, p.lineWidth(), color.at(1))
		}
		for _, top := range tops {
			if dotted {
				p.dot(top, p.dotRadius(), color.at(1))
			}
		}
	}
}

func (p panel) paintPie() {
	parts := slices.DeleteFunc(slices.Clone(p.Marks), func(m Mark) bool { return int(m.Facet) != p.facet || m.Y == 0 })
	var total, done float64
	for _, m := range parts {
		total += m.Y
	}
	radius := p.width / 2
	centre := p.corner.plus(radius, radius)
	var edges []point
	for _, m := range parts {
		rim := arc(centre, radius, done/total, (done+m.Y)/total)
		edges = append(edges, rim[0])
		p.polygons(p.fill(m.Color).at(1), append(rim, centre))
		done += m.Y
	}
	for _, edge := range edges {
		if len(edges) > 1 {
			p.stroke([]point{centre, edge}, 1, paper.at(1))
		}
	}
}
