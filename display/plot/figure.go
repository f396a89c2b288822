// Package plot draws a chart from one layout as Vega-Lite, as a PNG and as an SVG. It runs no query.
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

// Scale is how a field's values are read.
type Scale int

// The zero Scale means that the figure does not use the field.
const (
	// Category values are indexes into Field.Levels.
	Category Scale = iota + 1
	Number
	// Time values are as package scale holds them.
	Time
)

// Field describes what a position, the colour or the facets stand for.
type Field struct {
	// Name is the column's name, and Title what a reader is shown for it.
	Name, Title string
	// AxisTitle, if set, stands on the axis in place of Title.
	AxisTitle string
	// Format is how a number or time is written, in the language of package cellfmt.
	Format string
	Scale  Scale
	// Levels are a Category's labels, all different, in the order in which they are drawn.
	Levels []string
	// Sequence says that the levels run in order, like months, so that some may go unlabelled.
	Sequence bool
	// Calendar says that the levels are names of months or weekdays, which may be cut to three letters.
	Calendar bool
	// Listed says that the levels are names that the user gave, in the user's order.
	Listed bool
	// Folded says that the last level stands for all that did not fit.
	Folded bool
	// Binned says that each mark covers an interval.
	Binned bool
	// Whole says that there is nothing between whole numbers, or between days.
	Whole bool
	// Years says that the numbers take no thousands mark.
	Years bool
	// Log says that the axis is logarithmic, and that every value is above zero.
	Log bool
}

func (f Field) used() bool { return f.Scale != 0 }

// other reports whether v is the level that the rest were folded into.
func (f Field) other(v float64) bool { return f.Folded && int(v) == len(f.Levels)-1 }

// Mark is one bar, point, cell, box or slice.
type Mark struct {
	X, Y, Color, Facet float64
	// XEnd and YEnd close the interval of a binned field.
	XEnd, YEnd float64
	// Size is a bubble's value, which is not negative.
	Size float64
	// AfterGap says that no line joins this point to the one before it.
	AfterGap bool
	// Spread is set for a box, whose Y is the median.
	Spread *Spread
}

// Spread is the rest of a box: its whiskers' ends, its quartiles, and the points beyond.
type Spread struct {
	Low, Q1, Q3, High float64
	Outliers          []float64
}

// Figure is a chart whose data is already grouped. X is the category or position and Y the value,
// whichever way the chart is turned. A heatmap's value is Color.
type Figure struct {
	Kind  Kind
	Title string
	// Notes are sentences on what was combined, sampled, folded or left out.
	Notes                    []string
	X, Y, Color, Facet, Size Field
	// Additive says that the values of different colours may be stacked.
	Additive bool
	Stack    Stack
	Marks    []Mark
	// Labels asks for each mark's value beside it.
	Labels bool
	Rules  []Rule
	// Line runs over a bar chart's bars, and LineField describes its Y.
	Line      []Mark
	LineField Field
	// Band holds an interval from Y to YEnd at each X.
	Band []Mark
	// Trends are straight lines from X and Y to XEnd and YEnd.
	Trends []Mark
}

// Stack is how colours that share a place are piled up. The zero Stack leaves that to the layout.
type Stack string

// The ways to stack.
const (
	StackTotal   Stack = "total"
	StackPercent Stack = "percent"
	StackNone    Stack = "none"
)

// Rule is a reference line at From or, if To is greater, a shaded range. It marks a value of Y unless it is OnX.
type Rule struct {
	From, To float64
	OnX      bool
	Label    string
}

func (r Rule) shaded() bool { return r.To > r.From }
