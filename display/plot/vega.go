package plot

import (
	"fmt"
	"maps"
	"slices"
)

// vegaLite returns the chart as a Vega-Lite 5 specification.
func (l *layout) vegaLite() object {
	d := l.dataset()
	view := l.view(d)
	view["width"], view["height"] = l.width, l.height
	spec := view
	if l.Facet.used() {
		spec = object{
			"facet":   object{"field": d.facet.key, "type": "nominal", "sort": l.Facet.Levels, "header": object{"title": nil, "labelLimit": l.width}},
			"columns": l.columns,
			"spacing": object{"column": facetGap, "row": facetGap / 2},
			"spec":    view,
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
		return text[0]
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
			"subtitleFontSize": noteStyle.size, "subtitleColor": noteInk.String(), "subtitleLineHeight": lineHeight, "subtitlePadding": 5,
		},
		"axis": merge(guide, object{
			"domainColor": ruleInk.String(), "tickColor": ruleInk.String(), "tickSize": tickLength,
			"gridColor": ruleInk.String(), "gridOpacity": gridOpacity, "labelFlush": false, "labelOverlap": false, "labelLineHeight": lineHeight,
			"maxExtent": 2 * maxLabelWidth,
		}),
		"legend": merge(guide, object{
			"offset": legendGap, "symbolType": "circle", "symbolOpacity": 1, "symbolStrokeWidth": 0, "rowPadding": 4,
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

// view returns the mark and encoding of one panel, or its layers.
func (l *layout) view(d *dataset) object {
	if len(l.Marks) == 0 {
		return object{"mark": object{"type": l.markType()}, "encoding": object{}}
	}
	encoding := object{"tooltip": l.tooltip(d)}
	mark := object{"type": l.markType(), "opacity": l.opacity()}
	if l.Color.used() {
		encoding["color"] = l.colorChannel(d.color)
	} else {
		mark["color"] = categorical[0].String()
	}
	if l.stacked || l.Kind == Pie {
		rank := d.calculate("_order", fmt.Sprintf("indexof(%s, %s)", literal(l.Color.Levels), datum(d.color.key)))
		encoding["order"] = object{"field": rank, "type": "quantitative"}
	}
	if l.Kind == Pie {
		encoding["theta"] = object{"field": d.y.key, "type": "quantitative", "stack": "normalize"}
		return object{"mark": merge(mark, object{"stroke": paper.String(), "strokeWidth": min(len(l.Marks)-1, 1)}), "encoding": encoding}
	}
	l.encodePositions(d, encoding)
	if l.Kind == Box {
		return l.boxLayers(mark, encoding)
	}
	return object{"mark": merge(mark, l.markStyle()), "encoding": encoding}
}

func (l *layout) markType() string {
	return map[Kind]string{
		Bar: "bar", Line: "line", Area: "area", Scatter: "point", Histogram: "bar", Box: "bar", Heatmap: "rect", Pie: "arc",
	}[l.Kind]
}

// symbolSize is Vega's measure of a dot: the area of the square around it.
func symbolSize(radius float64) float64 { return 4 * radius * radius }

func (l *layout) markStyle() object {
	switch l.Kind {
	case Scatter:
		return object{"filled": true, "size": symbolSize(l.dotRadius())}
	case Line, Area:
		style := object{"strokeWidth": l.lineWidth(), "strokeJoin": "round", "strokeCap": "round"}
		if l.dotted() {
			dot := object{"size": symbolSize(l.dotRadius())}
			if !l.Color.used() {
				dot["color"] = categorical[0].String()
			}
			style["point"] = dot
		}
		return style
	default:
		return object{"binSpacing": l.binGap(), "clip": l.clipped}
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
	if l.stacked {
		value["stack"] = "zero"
	} else if l.Y.Scale == Number && !l.Y.Binned {
		value["stack"] = nil
	}
	if l.sideBySide {
		encoding[x+"Offset"] = object{
			"field": d.color.key, "type": "nominal",
			"scale": object{"domain": l.Color.Levels, "paddingInner": 1 - slotFill, "paddingOuter": (1 - slotFill) / 2},
		}
	}
	if !l.Color.used() && l.X.Folded && (l.Kind == Bar || l.Kind == Box) {
		other := object{"test": datum(d.x.key) + " === " + literal(l.X.Levels[len(l.X.Levels)-1]), "value": otherColor.String()}
		encoding["color"] = object{"condition": other, "value": categorical[0].String()}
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
	for _, c := range slices.CompactFunc([]column{d.facet, d.x, d.color, d.y}, func(a, b column) bool { return a.key == b.key }) {
		if c.used() {
			tips = append(tips, d.tip(c))
		}
	}
	if l.Kind == Box {
		tips[len(tips)-1]["title"] = "Median"
		for _, part := range [][2]string{{"_low", "Lower whisker"}, {"_q1", "Lower quartile"}, {"_q3", "Upper quartile"}, {"_high", "Upper whisker"}} {
			tips = append(tips, d.tip(column{Field{Title: part[1], Scale: Number}, part[0]}))
		}
	}
	return tips
}
