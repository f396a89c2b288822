package plot

import (
	"fmt"
	"slices"
)

// Rows that belong to a layer other than the marks say so under layerKey.
const (
	layerKey   = "_layer"
	lineLayer  = "line"
	bandLayer  = "band"
	trendLayer = "trend"
)

// themed returns an ink as an expression that gives a light one on a dark page. Other colours suit both.
func themed(c rgb) any {
	light, isInk := map[rgb]rgb{ink: 0xf0f2f4, noteInk: 0xc4c9cf}[c]
	if !isInk {
		return c.String()
	}
	return expr(fmt.Sprintf("luminance(background) < 0.2 ? '%s' : '%s'", light, c))
}

func expr(expression string) object { return object{"expr": expression} }

// only keeps a layer to the rows for which test holds.
func only(test string, layer object) object {
	transforms, _ := layer["transform"].([]object)
	return merge(layer, object{"transform": append([]object{{"filter": test}}, transforms...)})
}

func inLayer(name string) string { return datum(layerKey) + " === " + literal(name) }

// withLayers puts the layers of the marks among the others. The marks' encoding sets the scales and axes for all.
func (l *layout) withLayers(d *dataset, marks []object) object {
	if len(l.Line)+len(l.Band)+len(l.Trends) > 0 {
		for i, layer := range marks {
			marks[i] = only("!"+datum(layerKey), layer)
		}
	}
	var under, over []object
	if len(l.Band) > 0 && l.Kind == Line {
		under = append(under, l.bandLayer(d))
	} else if len(l.Band) > 0 {
		over = append(over, l.bandLayer(d))
	}
	if len(l.Line) > 0 && !l.second.used() {
		over = append(over, l.lineLayers(d)...)
	}
	if len(l.Trends) > 0 {
		over = append(over, l.trendLayer(d))
	}
	for _, r := range l.Rules {
		if r.shaded() {
			under = slices.Insert(under, 0, l.ruleLayer(r))
		} else {
			over = append(over, l.ruleLayer(r))
		}
	}
	layers := slices.Concat(under, marks, over)
	if l.second.used() {
		both := []object{{"layer": layers}, {"layer": l.lineLayers(d)}}
		return object{"layer": append(both, l.labelLayers()...), "resolve": object{"scale": object{"y": "independent"}}}
	}
	if layers = append(layers, l.labelLayers()...); len(layers) == 1 {
		return layers[0]
	}
	return object{"layer": layers}
}

// positions encodes a layer's X, and the fields from and to, on the marks' scales.
func (l *layout) positions(d *dataset, from, to string) object {
	x, y := l.channels()
	encoding := object{x: object{"field": d.x.key, "type": l.X.vegaType()}, y: object{"field": from, "type": "quantitative"}}
	if l.X.Scale == Category {
		encoding[x] = object{"field": d.x.key, "type": "nominal", "sort": nil} // or a line would run in the order of the alphabet
	} else if l.X.Binned {
		encoding[x] = object{"field": "_middle", "type": "quantitative"}
	}
	if to != "" {
		encoding[y+"2"] = object{"field": to}
	}
	return encoding
}

var bySegment = object{"field": "_segment", "type": "nominal"}

func (l *layout) seriesColor(d *dataset, mark, encoding object, single rgb) object {
	if l.Color.Scale == Category {
		encoding["color"] = l.colorChannel(d.color)
	} else {
		mark["color"] = themed(single)
	}
	return object{"mark": mark, "encoding": encoding}
}

func (l *layout) bandLayer(d *dataset) object {
	encoding := l.positions(d, "_low", "_high")
	if l.Kind == Line {
		encoding["detail"] = bySegment
		return only(inLayer(bandLayer), l.seriesColor(d, object{"type": "area", "opacity": bandOpacity}, encoding, categorical[0]))
	}
	l.encodeOffset(d, encoding)
	return only(inLayer(bandLayer), object{"mark": object{"type": "rule", "color": themed(ink), "strokeWidth": guideWidth}, "encoding": encoding})
}

func (l *layout) trendLayer(d *dataset) object {
	mark := object{"type": "line", "strokeWidth": guideWidth, "strokeDash": []int{dashLength, dashGap}, "strokeCap": "round"}
	return only(inLayer(trendLayer), l.seriesColor(d, mark, l.positions(d, "_trend", ""), ink))
}

func (l *layout) lineLayers(d *dataset) []object {
	encoding := l.positions(d, d.line.key, "")
	if l.second.used() {
		guide := merge(l.vegaAxis(l.second, "y"), object{"orient": "right", "ticks": false, "domain": false, "labelPadding": labelGap})
		encoding["y"] = object{"field": d.line.key, "type": "quantitative", "scale": l.second.vegaScale(), "axis": guide}
	}
	var colors []any
	for _, k := range l.keys {
		colors = append(colors, themed(k.color))
	}
	names := l.keyLabels()
	stroke := object{
		"field": d.calculate("_key", literal(names[len(names)-1])), "type": "nominal", "scale": object{"domain": names, "range": colors},
		"legend": object{"title": nil, "symbolType": "stroke", "symbolStrokeWidth": keyWidth},
	}
	var tips []object
	for _, c := range []column{d.facet, d.x, d.line} {
		if c.used() {
			tips = append(tips, d.tip(c))
		}
	}
	dot := object{"type": "circle", "color": themed(l.lineColor()), "size": symbolSize(overlayRadius), "opacity": 1}
	if !l.lineDotted() {
		dot["opacity"] = expr(datum("_alone") + " ? 1 : 0")
	}
	return []object{
		only(inLayer(lineLayer), object{
			"mark":     object{"type": "line", "strokeWidth": overlayWidth, "strokeJoin": "round", "strokeCap": "round"},
			"encoding": merge(encoding, object{"stroke": stroke, "detail": bySegment}),
		}),
		only(inLayer(lineLayer), object{"mark": dot, "encoding": merge(encoding, object{"tooltip": tips})}),
	}
}

func (l *layout) ruleLayer(r Rule) object {
	other, channel := l.channels()
	c := column{Field: Field{Scale: Number}}
	if r.OnX {
		channel, c.Field = other, l.X
	}
	kind := c.vegaType()
	row := object{"_from": c.datum(r.From, false)}
	mark, encoding := object{"type": "rule", "color": themed(ink)}, object{channel: object{"field": "_from", "type": kind}}
	if r.shaded() {
		row["_to"] = c.datum(r.To, false)
		mark, encoding[channel+"2"] = object{"type": "rect", "color": ruleInk.String(), "opacity": rangeOpacity}, object{"field": "_to"}
	}
	return object{"data": object{"values": []object{row}}, "mark": mark, "encoding": encoding}
}

// labelLayers write each label where the layout found room for it.
func (l *layout) labelLayers() []object {
	layer := object{
		"mark": object{
			"type": "text", "fontSize": valueStyle.size, "x": expr(datum("_label_x")), "y": expr(datum("_label_y")),
			"color": expr(fmt.Sprintf("%s || (%s)", datum("_label_ink"), themed(ink).(object)["expr"])),
		},
		"encoding": object{"text": object{"field": "_label", "type": "nominal"}},
	}
	var layers, rows []object
	if l.Labels {
		layers = append(layers, only(datum("_label"), layer))
	}
	for _, b := range l.ruleLabels {
		if row := (object{}); b.text != "" {
			b.put(row)
			rows = append(rows, row)
		}
	}
	if rows != nil {
		layers = append(layers, merge(layer, object{"data": object{"values": rows}}))
	}
	return layers
}
