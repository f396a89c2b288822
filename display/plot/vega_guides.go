package plot

import (
	"fmt"
	"slices"
	"strings"
)

// encodePosition sets a position channel, with the layout's own domain and ticks, and returns it.
func (l *layout) encodePosition(encoding object, channel string, c column, a axis) object {
	def := object{"field": c.key, "type": c.vegaType(), "scale": a.vegaScale(), "axis": l.vegaAxis(a, channel)}
	switch {
	case a.Scale == Category:
		def["scale"], def["sort"] = l.bandScale(a), nil
	case a.Binned:
		def["bin"] = "binned"
		encoding[channel+"2"] = object{"field": c.end()}
	}
	encoding[channel] = def
	return def
}

func (l *layout) vegaAxis(a axis, channel string) object {
	length := l.width
	if channel == "y" {
		length = l.height
	}
	guide := object{
		"title": vegaTitle(l.axisTitle(a, length)), "grid": a.gridded, "ticks": a.ticked(), "domain": !a.gridded && l.Kind != Heatmap,
		"labelAngle": 0, "labelPadding": labelGap,
	}
	if a.ticked() {
		guide["labelPadding"] = labelGap - tickLength
	}
	if a.slanted {
		guide["labelAngle"] = -45
	}
	return merge(guide, a.vegaTicks(channel == "x"))
}

func (f Field) vegaType() string {
	switch {
	case f.Scale == Category:
		return "nominal"
	case f.Scale == Time && !f.Binned:
		return "temporal"
	default:
		return "quantitative"
	}
}

func (a axis) vegaScale() object {
	if a.vegaType() == "temporal" {
		return object{"type": "utc", "domain": []float64{a.lo, a.hi}}
	}
	if a.Log {
		return object{"type": "log", "domain": []float64{a.lo, a.hi}, "nice": false}
	}
	return object{"domain": []float64{a.lo, a.hi}, "nice": false, "zero": false}
}

func (l *layout) bandScale(a axis) object {
	switch l.Kind {
	case Line, Area, Scatter:
		return object{"domain": a.Levels, "type": "point", "padding": 0.5}
	case Heatmap:
		gap := l.binGap() * float64(len(a.Levels)) / l.width
		if a.Name != l.X.Name {
			gap *= l.width / l.height
		}
		return object{"domain": a.Levels, "paddingInner": gap, "paddingOuter": gap / 2}
	default:
		return object{"domain": a.Levels, "type": "band", "paddingInner": 1 - bandFill, "paddingOuter": (1 - bandFill) / 2}
	}
}

// vegaTicks gives a guide the layout's ticks. Left to itself, Vega would pick and word them differently from the PNG.
func (a axis) vegaTicks(twoLines bool) object {
	if a.Scale == Category && slices.Equal(a.labels(), a.Levels) {
		return nil
	}
	values, labels := []any{}, []any{}
	for _, tick := range a.ticks {
		var value, label any = tick.At, oneLine(tick.Label, tick.Context)
		if a.Scale == Category {
			value = a.Levels[int(tick.At)]
		}
		if twoLines && tick.Context != "" {
			label = []string{tick.Label, tick.Context}
		}
		values, labels = append(values, value), append(labels, label)
	}
	value := "+datum.value"
	if a.Scale == Category {
		value = "datum.value"
	}
	// Vega thins out values that outnumber tickCount.
	return object{"values": values, "tickCount": max(len(values), 1), "labelExpr": relabel(value, values, labels)}
}

// relabel returns an expression for the label that stands where value stands among values.
func relabel(value string, values, labels any) string {
	return fmt.Sprintf("%s[indexof(%s, %s)]", literal(labels), literal(values), value)
}

func (l *layout) colorChannel(c column) object {
	def := object{"field": c.key, "type": c.vegaType(), "legend": nil}
	var colors []string
	if l.ramp != nil {
		for _, stop := range l.ramp {
			colors = append(colors, stop.String())
		}
		stops := []float64{l.color.lo, (l.color.lo + l.color.hi) / 2, l.color.hi}
		def["scale"] = merge(l.color.vegaScale(), object{"domain": stops, "range": colors, "interpolate": "rgb", "clamp": true})
		def["legend"] = merge(l.color.vegaTicks(false), object{"title": vegaTitle(l.legendTitle(l.Color))})
		return def
	}
	for i := range c.Levels {
		colors = append(colors, l.fill(float64(i)).String())
	}
	def["scale"] = object{"domain": c.Levels, "range": colors}
	if l.legend != nil {
		legend := object{"title": vegaTitle(l.legendTitle(l.Color))}
		if !slices.Equal(l.legend, c.Levels) {
			legend["labelExpr"] = relabel("datum.value", c.Levels, l.legend)
		}
		def["legend"] = legend
	}
	return def
}

func (l *layout) sizeChannel(c column) object {
	return object{
		"field": c.key, "type": "quantitative",
		"scale":  merge(l.sizes.vegaScale(), object{"range": []float64{symbolSize(smallestRadius), symbolSize(l.largestRadius())}}),
		"legend": merge(l.sizes.vegaTicks(false), object{"title": vegaTitle(l.legendTitle(l.Size)), "symbolFillColor": l.sizeColor().String(), "symbolStrokeWidth": 0}),
	}
}

// tip returns one line of the tooltip.
func (d *dataset) tip(c column) object {
	// Vega-Lite pastes this title into an expression without escaping all of it.
	title := strings.NewReplacer(`"`, "”", `\`, "∖").Replace(vegaTitle(c.Title))
	if c.formatted() {
		return object{"field": c.tipKey(), "type": "nominal", "title": title}
	}
	format := ",.12~r"
	if c.Years {
		format = ".12~r"
	}
	write := func(key string) string { return fmt.Sprintf("format(%s, '%s')", datum(key), format) }
	if c.Scale == Time {
		format = "%Y-%m-%d %H:%M:%S"
		if c.Whole {
			format = "%Y-%m-%d"
		}
		write = func(key string) string { return fmt.Sprintf("utcFormat(%s, '%s')", datum(key), format) }
	}
	switch {
	case c.Binned:
		return object{"field": d.calculate(c.tipKey(), write(c.key)+" + ' to ' + "+write(c.end())), "type": "nominal", "title": title}
	case c.Scale == Time:
		return object{"field": d.calculate(c.tipKey(), write(c.key)), "type": "nominal", "title": title}
	case c.Scale == Number:
		return object{"field": c.key, "type": "quantitative", "title": title, "format": format}
	default:
		return object{"field": c.key, "type": "nominal", "title": title}
	}
}
