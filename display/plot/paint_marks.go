package plot

import "slices"

const (
	// slotFill is the share of its slot that one of several bars or boxes side by side fills.
	slotFill       = 0.9
	boxOpacity     = 0.45
	outlierOpacity = 0.6
	outlierRadius  = 2
)

// spot returns where on the surface a pair of values on the X and Y axes goes.
func (p panel) spot(x, y float64) point { return p.on(p.at(x, y)) }

func (p panel) paintMarks() {
	if p.Kind == Line || p.Kind == Area {
		p.paintSeries()
		return
	}
	for i, m := range p.Marks {
		if int(m.Facet) != p.facet {
			continue
		}
		bounds, gap := p.bounds(i), p.binGap()
		a, b := p.on(bounds.min), p.on(bounds.max)
		switch {
		case p.Kind == Scatter:
			p.dot(p.on(bounds.centre()), p.radius(m), p.fill(m.Color).at(p.opacity()))
		case p.Kind == Heatmap:
			p.box(a.plus(gap/2, gap/2), b.plus(-gap/2, -gap/2), p.fill(m.Color).at(1))
		case p.Kind == Box:
			p.paintBox(m)
		case m.Y == 0:
		case p.X.Binned:
			p.box(a.plus(gap, 0), b, p.markColor(m).at(1))
		default:
			p.box(a, b, p.markColor(m).at(1))
		}
	}
}

func (p panel) paintBox(m Mark) {
	from, to := p.slot(m)
	middle, s, color := (from+to)/2, m.Spread, p.markColor(m)
	p.rule(p.spot(middle, s.Low), p.spot(middle, s.Q1), 1, color.at(1))
	p.rule(p.spot(middle, s.Q3), p.spot(middle, s.High), 1, color.at(1))
	p.box(p.spot(from, s.Q1), p.spot(to, s.Q3), color.at(boxOpacity))
	p.rule(p.spot(from, m.Y), p.spot(to, m.Y), 2, color.at(1))
	for _, v := range s.Outliers {
		p.dot(p.spot(middle, v), outlierRadius, color.at(outlierOpacity))
	}
}

func (p panel) paintSeries() {
	var dots []int
	dotted := p.dotted()
	for _, series := range p.segments {
		first := p.Marks[series[0]]
		if int(first.Facet) != p.facet {
			continue
		}
		var tops, bases []point
		for _, i := range series {
			x := p.x.centre(p.Marks[i].X)
			tops = append(tops, p.spot(x, p.tops[i]))
			bases = append(bases, p.spot(x, p.bases[i]))
		}
		color := p.fill(first.Color)
		if p.Kind == Area {
			slices.Reverse(bases)
			p.polygons(color.at(p.opacity()), append(bases, tops...))
		} else {
			p.stroke(tops, p.lineWidth(), color.at(1))
		}
		if dotted || len(series) == 1 {
			dots = append(dots, series...)
		}
	}
	// No line hides another's dots.
	slices.Sort(dots)
	for _, i := range dots {
		p.dot(p.on(p.bounds(i).centre()), p.dotRadius(), p.fill(p.Marks[i].Color).at(1))
	}
}

func (p panel) paintPie() {
	radius := p.width / 2
	centre := p.corner.plus(radius, radius)
	var edges []point
	for i, m := range p.Marks {
		if int(m.Facet) == p.facet && m.Y > 0 {
			from, to := p.sweep(i)
			rim := arc(centre, radius, from, to)
			edges = append(edges, rim[0])
			p.polygons(p.fill(m.Color).at(1), append(rim, centre))
		}
	}
	for _, edge := range edges {
		if len(edges) > 1 {
			p.stroke([]point{centre, edge}, 1, paper.at(1))
		}
	}
}
