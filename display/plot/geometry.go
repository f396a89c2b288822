package plot

// point is in CSS pixels, with y growing downwards.
type point struct{ x, y float64 }

func (p point) plus(dx, dy float64) point { return point{p.x + dx, p.y + dy} }

// rect is an upright rectangle, from its top left to its bottom right.
type rect struct{ min, max point }

func rectOf(a, b point) rect {
	return rect{point{min(a.x, b.x), min(a.y, b.y)}, point{max(a.x, b.x), max(a.y, b.y)}}
}

func around(centre point, width, height float64) rect {
	return rect{centre.plus(-width/2, -height/2), centre.plus(width/2, height/2)}
}

func (r rect) centre() point { return point{(r.min.x + r.max.x) / 2, (r.min.y + r.max.y) / 2} }

func (r rect) overlaps(s rect) bool {
	return r.min.x < s.max.x && s.min.x < r.max.x && r.min.y < s.max.y && s.min.y < r.max.y
}

func (r rect) holds(s rect) bool {
	return r.min.x <= s.min.x && s.max.x <= r.max.x && r.min.y <= s.min.y && s.max.y <= r.max.y
}

// at returns the place in a panel of a pair of values on the X and Y axes, held within the panel.
func (l *layout) at(x, y float64) point { return l.atOn(l.y, x, y) }

func (l *layout) atOn(values axis, x, y float64) point {
	x, y = l.x.clamp(x), values.clamp(y)
	if l.turned {
		return point{l.width * values.share(y), l.down(l.x, x)}
	}
	return point{l.width * l.x.share(x), l.down(values, y)}
}

// down returns how far below the panel's top v lies. Categories run downwards and quantities upwards.
func (l *layout) down(a axis, v float64) float64 {
	if a.Scale == Category {
		return l.height * a.share(v)
	}
	return l.height * (1 - a.share(v))
}

// slot returns the part of the X axis that a bar or box fills.
func (l *layout) slot(m Mark) (from, to float64) {
	if l.X.Binned {
		return m.X, m.XEnd
	}
	centre, width := l.x.centre(m.X), bandFill
	if l.sideBySide {
		step := bandFill / float64(len(l.Color.Levels))
		centre += step*(m.Color+0.5) - bandFill/2
		width = step * slotFill
	}
	return centre - width/2, centre + width/2
}

// middle returns the place on the X axis of a point, or of the middle of its category or bin.
func (l *layout) middle(m Mark) float64 {
	if l.X.Binned {
		return m.X/2 + m.XEnd/2
	}
	return l.x.centre(m.X)
}

// bounds returns what mark i covers in its panel: a bar, a cell, a box's median or a dot.
func (l *layout) bounds(i int) rect {
	m := l.Marks[i]
	switch l.Kind {
	case Bar, Histogram:
		from, to := l.slot(m)
		return rectOf(l.at(from, l.bases[i]), l.at(to, l.tops[i]))
	case Box:
		from, to := l.slot(m)
		return rectOf(l.at(from, m.Y), l.at(to, m.Y))
	case Heatmap:
		left, right := l.x.span(m.X, m.XEnd)
		from, to := l.y.span(m.Y, m.YEnd)
		return rectOf(l.at(left, from), l.at(right, to))
	default:
		return around(l.at(l.x.centre(m.X), l.y.centre(l.tops[i])), 2*l.radius(m), 2*l.radius(m))
	}
}
