package plot

import (
	"maps"
	"slices"
)

// vegaLite returns the chart as a Vega-Lite 5 specification.
func (l *layout) vegaLite() object {
	d := l.dataset()
	view := l.withLayers(d, l.markLayers(d))
	view["width"], view["height"] = l.width, l.height
	spec := view
	if l.Facet.used() {
		spec = object{
			"facet":   object{"field": d.facet.key, "type": "nominal", "sort": l.Facet.Levels, "header": object{"title": nil, "labelLimit": l.width}},
			"columns": l.columns,
			"spacing": object{"column": facetGap, "row": facetGap / 2},
			"spec":    view,
		}
		if l.second.used() {
			spec["resolve"] = view["resolve"]
		}
	}
	title, notes := l.heading()
	heading := object{"text": lines(title)}
	if len(notes) > 0 {
		heading["subtitle"] = lines(notes)
	}
	maps.Copy(spec, object{
		"$schema":     "https://vega.github.io/schema/vega-lite/v5.json",
		"description": l.alt(),
		"title":       heading,
		"data":        object{"values": d.rows},
		"padding":     margin,
		"config":      vegaConfig(),
	})
	if len(d.transforms) > 0 {
		spec["transform"] = d.transforms
	}
	return spec
}

func lines(text []string) any {
	if len(text) == 1 {
		return vegaTitle(text[0])
	}
	return append([]string{}, text...)
}

// vegaConfig sets no background and no colour for titles and labels, so that a client's dark theme can.
func vegaConfig() object {
	guide := object{
		"labelFontSize": labelStyle.size, "labelOpacity": 0.78, "labelLimit": 0,
		"titleFontSize": headingStyle.size, "titleFontWeight": "normal", "titlePadding": 8, "titleLimit": 0,
	}
	return object{
		"font": fontFamily,
		"view": object{"stroke": nil},
		"title": object{
			"anchor": "start", "offset": 14, "fontSize": titleStyle.size, "lineHeight": titleHeight,
			"subtitleFontSize": noteStyle.size, "subtitleColor": themed(noteInk), "subtitleLineHeight": lineHeight, "subtitlePadding": 5,
		},
		"axis": merge(guide, object{
			"domainColor": ruleInk.String(), "tickColor": ruleInk.String(), "tickSize": tickLength,
			"gridColor": ruleInk.String(), "gridOpacity": gridOpacity, "labelFlush": false, "labelOverlap": false, "labelLineHeight": lineHeight,
			"maxExtent": 2 * maxLabelWidth,
		}),
		"legend": merge(guide, object{
			"offset": legendGap, "symbolType": "circle", "symbolOpacity": 1, "symbolSize": 81, "symbolStrokeWidth": 1, "rowPadding": 4,
			"gradientLength": rampLength, "gradientThickness": rampWidth,
		}),
		"header": object{"labelFontSize": facetStyle.size, "labelFontWeight": "bold", "labelAnchor": "start", "labelPadding": 6},
	}
}

func merge(objects ...object) object {
	merged := object{}
	for _, o := range objects {
		maps.Copy(merged, o)
	}
	return merged
}

// markLayers returns the layers that draw the marks of one panel.
func (l *layout) markLayers(d *dataset) []object {
	if len(l.Marks) == 0 {
		return []object{{"mark": object{"type": l.markType()}, "encoding": object{}}}
	}
	encoding := object{"tooltip": l.tooltip(d)}
	mark := object{"type": l.markType(), "opacity": l.opacity()}
	if l.Color.used() {
		encoding["color"] = l.colorChannel(d.color)
	} else {
		mark["color"] = categorical[0].String()
	}
	if l.stacked || l.Kind == Pie {
		encoding["order"] = object{"field": "_order", "type": "quantitative"}
	}
	if l.Kind == Pie {
		encoding["theta"] = object{"field": d.y.key, "type": "quantitative", "stack": "normalize"}
		return []object{{"mark": merge(mark, object{"stroke": expr("background"), "strokeWidth": min(len(l.Marks)-1, 1)}), "encoding": encoding}}
	}
	l.encodePositions(d, encoding)
	switch l.Kind {
	case Box:
		return []object{l.boxLayers(mark, encoding)}
	case Line, Area:
		return l.seriesLayers(mark, encoding)
	case Scatter:
		if l.Size.used() {
			encoding["size"] = l.sizeChannel(d.size)
		}
		return []object{{"mark": merge(mark, object{"filled": true, "strokeWidth": 0, "size": symbolSize(l.dotRadius())}), "encoding": encoding}}
	default:
		return []object{{"mark": merge(mark, object{"binSpacing": l.binGap(), "clip": l.clipped}), "encoding": encoding}}
	}
}

func (l *layout) markType() string {
	return map[Kind]string{
		Bar: "bar", Line: "line", Area: "area", Scatter: "point", Histogram: "bar", Box: "bar", Heatmap: "rect", Pie: "arc",
	}[l.Kind]
}

// symbolSize is Vega's measure of a dot: the area of the square around it.
func symbolSize(radius float64) float64 { return 4 * radius * radius }

// seriesLayers draws lines or areas, and over them their dots. The dot nearest to the pointer shows, with its tooltip.
func (l *layout) seriesLayers(mark, encoding object) []object {
	path := merge(encoding)
	delete(path, "tooltip")
	if l.broken() {
		path["detail"] = bySegment
	}
	const hover = "hover"
	hovered := func(on, off any) object {
		return object{"condition": object{"param": hover, "empty": false, "value": on}, "value": off}
	}
	dots := merge(encoding, object{"size": hovered(symbolSize(4.5), symbolSize(l.dotRadius()))})
	if !l.dotted() {
		dots["opacity"] = hovered(1, expr(datum("_alone")+" ? 1 : 0"))
	}
	return []object{
		{"mark": merge(mark, object{"strokeWidth": l.lineWidth(), "strokeJoin": "round", "strokeCap": "round"}), "encoding": path},
		{
			"mark": merge(mark, object{"type": "circle", "opacity": 1}), "encoding": dots,
			"params": []object{{"name": hover, "select": object{"type": "point", "nearest": true, "on": "mouseover", "clear": "mouseout"}}},
		},
	}
}

// channels returns the names of the channels that X and Y go to.
func (l *layout) channels() (x, y string) {
	if l.turned {
		return "y", "x"
	}
	return "x", "y"
}

func (l *layout) encodePositions(d *dataset, encoding object) {
	x, y := l.channels()
	if l.X.used() {
		l.encodePosition(encoding, x, d.x, l.x)
	}
	value := l.encodePosition(encoding, y, d.y, l.y)
	switch {
	case l.Stack == StackPercent:
		value["stack"] = "normalize"
	case l.stacked:
		value["stack"] = "zero"
	case l.Y.Scale == Number && !l.Y.Binned:
		value["stack"] = nil
	}
	if l.stacked && l.Kind == Area {
		value["impute"] = nil // or Vega-Lite would fill the gaps with zeros
	}
	l.encodeOffset(d, encoding)
	if !l.Color.used() && l.X.Folded && (l.Kind == Bar || l.Kind == Box) {
		other := object{"test": datum(d.x.key) + " === " + literal(l.X.Levels[len(l.X.Levels)-1]), "value": otherColor.String()}
		encoding["color"] = object{"condition": other, "value": categorical[0].String()}
	}
}

func (l *layout) encodeOffset(d *dataset, encoding object) {
	if x, _ := l.channels(); l.sideBySide {
		encoding[x+"Offset"] = object{
			"field": d.color.key, "type": "nominal",
			"scale": object{"domain": l.Color.Levels, "paddingInner": 1 - slotFill, "paddingOuter": (1 - slotFill) / 2},
		}
	}
}

// boxLayers draws boxes from their five numbers. Vega-Lite's own box plot would need every row.
func (l *layout) boxLayers(mark, encoding object) object {
	x, y := l.channels()
	value, _ := encoding[y].(object)
	delete(encoding, y)
	layer := func(style object, from, to string) object {
		channels := object{y: merge(value, object{"field": from})}
		if to != "" {
			channels[y+"2"] = object{"field": to}
		}
		return object{"mark": merge(mark, style), "encoding": channels}
	}
	box, median := object{"type": "bar", "opacity": boxOpacity}, object{"type": "bar", "stroke": nil}
	if encoding[x] == nil {
		box["size"], median["size"] = l.width*bandFill, l.width*bandFill
	}
	// A bar of no height, stretched a pixel each way, is as wide as the box. A tick is not.
	key, _ := value["field"].(string)
	medians := layer(merge(median, object{y + "Offset": -1, y + "2Offset": 1}), key, key)
	outliers := layer(object{"type": "circle", "size": symbolSize(outlierRadius), "opacity": outlierOpacity}, "_outliers", "")
	outliers["transform"] = []object{{"flatten": []string{"_outliers"}}}
	return object{"encoding": encoding, "layer": []object{
		layer(box, "_q1", "_q3"),
		layer(object{"type": "rule"}, "_low", "_q1"),
		layer(object{"type": "rule"}, "_q3", "_high"),
		medians,
		outliers,
	}}
}

func (l *layout) tooltip(d *dataset) []object {
	var tips []object
	for _, c := range slices.CompactFunc([]column{d.facet, d.x, d.color, d.y, d.size}, func(a, b column) bool { return a.key == b.key }) {
		if c.used() {
			tips = append(tips, d.tip(c))
		}
	}
	if l.Kind == Box {
		tips[len(tips)-1]["title"] = "Median"
		for _, part := range l.boxParts() {
			tips = append(tips, d.tip(part))
		}
	}
	if l.Stack == StackPercent {
		tips = append(tips, object{"field": "_share", "type": "nominal", "title": "Share"})
	}
	if len(l.Band) > 0 {
		tips = append(tips, object{"field": "_band", "type": "nominal", "title": "Interval"})
	}
	return tips
}

// boxParts are the columns of a box's whiskers and quartiles, from the lowest up.
func (l *layout) boxParts() []column {
	part := func(key, title string) column {
		return column{Field{Title: title, Scale: Number, Format: l.Y.Format, Years: l.Y.Years}, key}
	}
	return []column{part("_low", "Lower whisker"), part("_q1", "Lower quartile"), part("_q3", "Upper quartile"), part("_high", "Upper whisker")}
}
