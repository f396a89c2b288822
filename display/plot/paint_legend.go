package plot

const (
	legendGap = 20
	legendRow = 17
	rampWidth = 12
	// keyWidth is the thickness of the short line that stands for a layer.
	keyWidth = 4
)

// legendBlock is one of the legends that stand in a column beside the panels.
type legendBlock struct {
	title string
	// size and paint leave out the title.
	size  point
	paint func(s surface, corner point)
}

func (l *layout) legendTitle(f Field) string {
	return l.fonts.fit(f.Title, headingStyle, maxLegendWidth)
}

func (l *layout) legendBlocks() []legendBlock {
	var blocks []legendBlock
	if l.legend != nil {
		blocks = append(blocks, l.listBlock(l.legendTitle(l.Color), l.legend, func(s surface, i int, at point) {
			s.dot(at, 5, l.fill(float64(i)).at(1))
		}))
	}
	if l.ramp != nil {
		blocks = append(blocks, l.rampBlock())
	}
	if l.keys != nil {
		blocks = append(blocks, l.listBlock("", l.keyLabels(), func(s surface, i int, at point) {
			s.box(at.plus(-5, -keyWidth/2), at.plus(5, keyWidth/2), l.keys[i].color.at(1))
		}))
	}
	if l.Size.used() {
		blocks = append(blocks, l.sizeBlock())
	}
	return blocks
}

func (l *layout) keyLabels() []string {
	var labels []string
	for _, k := range l.keys {
		labels = append(labels, k.label)
	}
	return labels
}

func (l *layout) listBlock(title string, labels []string, symbol func(s surface, i int, at point)) legendBlock {
	return legendBlock{title, point{l.fonts.widest(labels, labelStyle) + 16, float64(len(labels) * legendRow)}, func(s surface, corner point) {
		for i, text := range labels {
			at := corner.plus(5, float64(i*legendRow)+2)
			symbol(s, i, at)
			s.text(text, at.plus(11, 0), labelStyle, alignStart, 0)
		}
	}}
}

func (l *layout) rampBlock() legendBlock {
	var labels []string
	for _, tick := range l.color.ticks {
		labels = append(labels, oneLine(tick.Label, tick.Context))
	}
	size := point{rampWidth + labelGap + l.fonts.widest(labels, labelStyle), rampLength + lineHeight}
	return legendBlock{l.legendTitle(l.Color), size, func(s surface, corner point) {
		for y := 0.0; y < rampLength; y++ {
			s.box(corner.plus(0, y), corner.plus(rampWidth, y+1), blend(l.ramp, 1-y/rampLength).at(1))
		}
		for i, text := range labels {
			s.text(text, corner.plus(rampWidth+labelGap, rampLength*(1-l.color.share(l.color.ticks[i].At))), labelStyle, alignStart, 0)
		}
	}}
}

func (l *layout) sizeBlock() legendBlock {
	row := func(v float64) float64 { return max(2*l.radius(Mark{Size: v})+4, legendRow) }
	across := 2 * l.largestRadius()
	size := point{across + labelGap + l.fonts.widest(l.sizes.labels(), labelStyle), 0}
	for _, tick := range l.sizes.ticks {
		size.y += row(tick.At)
	}
	return legendBlock{l.legendTitle(l.Size), size, func(s surface, corner point) {
		corner = corner.plus(0, -6)
		for _, tick := range l.sizes.ticks {
			at := corner.plus(across/2, row(tick.At)/2)
			s.dot(at, l.radius(Mark{Size: tick.At}), l.sizeColor().at(1))
			s.text(tick.Label, at.plus(across/2+labelGap, 0), labelStyle, alignStart, 0)
			corner.y += row(tick.At)
		}
	}}
}

// headroom is what a block takes above its content.
func (b legendBlock) headroom() float64 {
	if b.title == "" {
		return 4
	}
	return headingRoom
}

func (l *layout) legendSize() point {
	var size point
	for _, b := range l.legendBlocks() {
		size = point{max(size.x, b.size.x, l.fonts.width(b.title, headingStyle)), size.y + b.headroom() + b.size.y + 8}
	}
	return size
}

func (l *layout) paintLegends(s surface, corner point) {
	for _, b := range l.legendBlocks() {
		s.text(b.title, corner.plus(0, 5), headingStyle, alignStart, 0)
		b.paint(s, corner.plus(0, b.headroom()))
		corner.y += b.headroom() + b.size.y + 8
	}
}
