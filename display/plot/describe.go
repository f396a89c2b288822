package plot

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scaup/display"
	"scaup/display/scale"
)

// maxListed is the number of marks that the plain text lists.
const maxListed = 50

// caption returns the kind and the title, as in "Bar chart: total by region".
func (l *layout) caption() string {
	name := map[Kind]string{
		Bar: "Bar chart", Line: "Line chart", Area: "Area chart", Scatter: "Scatter plot",
		Histogram: "Histogram", Box: "Box plot", Heatmap: "Heatmap", Pie: "Pie chart",
	}[l.Kind]
	return name + ": " + l.Title
}

// alt describes the chart to someone who cannot see it.
func (l *layout) alt() string {
	return strings.Join(slices.Concat([]string{strings.TrimSuffix(l.caption(), ".") + "."}, l.summary(), l.Notes), " ")
}

// plain is the chart for a terminal or a model: what alt says, and the values if they are few.
func (l *layout) plain() string {
	lines := slices.Concat([]string{l.caption()}, l.Notes)
	if len(l.Marks) > maxListed {
		return strings.Join(append(lines, l.summary()...), "\n")
	}
	for _, m := range l.Marks {
		line := l.where(m) + ": " + scale.Number(l.value(m))
		if l.Kind == Scatter {
			line = l.where(m)
		} else if s := m.Spread; s != nil {
			line += fmt.Sprintf(" (quartiles %s to %s, whiskers %s to %s)",
				scale.Number(s.Q1), scale.Number(s.Q3), scale.Number(s.Low), scale.Number(s.High))
		}
		lines = append(lines, "  "+line)
	}
	return strings.Join(lines, "\n")
}

// summary gives the number of marks and the extremes.
func (l *layout) summary() []string {
	if len(l.Marks) == 0 {
		return nil
	}
	noun := cmp.Or(map[Kind]string{Bar: "bar", Histogram: "bar", Box: "median", Heatmap: "cell", Pie: "slice"}[l.Kind], "point")
	count := display.Count(int64(len(l.Marks)), noun)
	named := slices.DeleteFunc(slices.Clone(l.Marks), func(m Mark) bool { return l.X.other(m.X) || l.Y.other(m.Y) })
	if len(named) == 0 || l.Kind == Scatter {
		return []string{count + "."}
	}
	byValue := func(a, b Mark) int { return cmp.Compare(l.value(a), l.value(b)) }
	high, low := slices.MaxFunc(named, byValue), slices.MinFunc(named, byValue)
	if len(named) == 1 {
		return []string{fmt.Sprintf("%s: %s (%s).", count, scale.Number(l.value(high)), l.where(high))}
	}
	return []string{fmt.Sprintf("%s; the highest is %s (%s) and the lowest %s (%s).",
		count, scale.Number(l.value(high)), l.where(high), scale.Number(l.value(low)), l.where(low))}
}

func (l *layout) value(m Mark) float64 {
	if l.Kind == Heatmap {
		return m.Color
	}
	return m.Y
}

// where names a mark by everything but its value.
func (l *layout) where(m Mark) string {
	parts := []string{l.Facet.text(m.Facet, 0), l.X.text(m.X, m.XEnd)}
	if l.Kind == Heatmap || l.Kind == Scatter {
		parts = append(parts, l.Y.text(m.Y, m.YEnd))
	}
	if l.Kind != Heatmap && l.Color.Name != l.X.Name {
		parts = append(parts, l.Color.text(m.Color, 0))
	}
	return cmp.Or(strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ", "), l.Y.Name)
}

// text writes one of the field's values, or one of its bins.
func (f Field) text(v, end float64) string {
	switch {
	case !f.used():
		return ""
	case f.Scale == Category:
		return f.Levels[int(v)]
	case f.Scale == Time && f.Binned:
		return "from " + scale.Time(v).Format(scale.TimeLayout([]float64{v}))
	case f.Scale == Time:
		return scale.Time(v).Format(scale.TimeLayout([]float64{v}))
	case f.Binned && f.Whole && end-v == 1:
		return f.number((v + end) / 2)
	case f.Binned:
		return f.number(v) + " to " + f.number(end)
	default:
		return f.number(v)
	}
}

func (f Field) number(v float64) string {
	if f.Years {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return scale.Number(v)
}
