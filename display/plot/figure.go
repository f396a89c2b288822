// Package plot draws a chart twice from one layout, as Vega-Lite and as a PNG. It runs no query.
package plot

// Kind is a kind of chart.
type Kind string

// The eight kinds.
const (
	Bar       Kind = "bar"
	Line      Kind = "line"
	Area      Kind = "area"
	Scatter   Kind = "scatter"
	Histogram Kind = "histogram"
	Box       Kind = "box"
	Heatmap   Kind = "heatmap"
	Pie       Kind = "pie"
)
