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
	return strings.Join(slices.Concat([]string{strings.TrimSuffix(l.caption(), ".") + "."}, l.summary(), l.ruleTexts(), l.Notes), " ")
}

// plain is the chart for a terminal or a model: what alt says, and the values if they are few.
func (l *layout) plain() string {
	lines := slices.Concat([]string{l.caption()}, l.Notes, l.ruleTexts())
	if len(l.Marks) > maxListed {
		return strings.Join(append(lines, l.summary()...), "\n")
	}
	for i := range l.Marks {
		lines = append(lines, "  "+l.describe(i))
	}
	for _, m := range l.Line {
		lines = append(lines, "  "+joined(l.Facet.text(m.Facet, 0), l.X.text(m.X, m.XEnd), l.LineField.Title)+": "+l.LineField.number(m.Y))
	}
	return strings.Join(lines, "\n")
}

func (l *layout) describe(i int) string {
	m, write := l.Marks[i], l.valueField().number
	line := l.where(m) + ": " + write(l.value(m))
	switch s, band := m.Spread, l.bandText(m); {
	case l.Size.used():
		return l.where(m) + ": " + l.Size.number(m.Size)
	case l.Kind == Scatter:
		return l.where(m)
	case s != nil:
		return fmt.Sprintf("%s (quartiles %s to %s, whiskers %s to %s)", line, write(s.Q1), write(s.Q3), write(s.Low), write(s.High))
	case l.Stack == StackPercent:
		return line + " (" + l.share(i) + ")"
	case band != "":
		return line + " (" + band + ")"
	default:
		return line
	}
}

// bandText writes the interval around a mark, if it has one.
func (l *layout) bandText(m Mark) string {
	if i, found := slices.BinarySearchFunc(l.Band, m, byPlace); found {
		return l.Y.number(l.Band[i].Y) + " to " + l.Y.number(l.Band[i].YEnd)
	}
	return ""
}

func (l *layout) ruleTexts() []string {
	var texts []string
	for _, r := range l.Rules {
		if r.shaded() {
			texts = append(texts, "Shaded range: "+l.ruleText(r)+".")
		} else {
			texts = append(texts, "Reference line: "+l.ruleText(r)+".")
		}
	}
	return texts
}

func (l *layout) ruleText(r Rule) string {
	f := l.y.Field
	if r.OnX {
		f = l.X
	} else if l.Stack == StackPercent {
		f.Format = "%"
	}
	text := f.Text(r.From)
	if r.shaded() {
		text += " to " + f.Text(r.To)
	}
	if r.Label != "" {
		return r.Label + " (" + text + ")"
	}
	return text
}

// summary gives the number of marks and the extremes.
func (l *layout) summary() []string {
	if len(l.Marks) == 0 {
		return nil
	}
	noun := cmp.Or(map[Kind]string{Bar: "bar", Histogram: "bar", Box: "median", Heatmap: "cell", Pie: "slice"}[l.Kind], "point")
	count := display.Count(len(l.Marks), noun)
	named := slices.DeleteFunc(slices.Clone(l.Marks), func(m Mark) bool { return l.X.other(m.X) || l.Y.other(m.Y) })
	if len(named) == 0 || l.Kind == Scatter {
		return []string{count + "."}
	}
	byValue := func(a, b Mark) int { return cmp.Compare(l.value(a), l.value(b)) }
	high, low := slices.MaxFunc(named, byValue), slices.MinFunc(named, byValue)
	if len(named) == 1 {
		return []string{fmt.Sprintf("%s: %s (%s).", count, l.valueField().number(l.value(high)), l.where(high))}
	}
	return []string{fmt.Sprintf("%s; the highest is %s (%s) and the lowest %s (%s).",
		count, l.valueField().number(l.value(high)), l.where(high), l.valueField().number(l.value(low)), l.where(low))}
}

func (l *layout) valueField() Field {
	if l.Kind == Heatmap {
		return l.Color
	}
	return l.Y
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
	return cmp.Or(joined(parts...), l.Y.Title)
}

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), ", ")
}

// Text writes one of the field's values as the chart does.
func (f Field) Text(v float64) string {
	f.Binned = false
	return f.text(v, 0)
}

// text writes one of the field's values, or one of its bins.
func (f Field) text(v, end float64) string {
	switch {
	case !f.used():
		return ""
	case f.Scale == Category:
		return f.Levels[int(v)]
	case f.Scale == Time && f.Binned:
		return "from " + f.Text(v)
	case f.Scale == Time && f.Format != "":
		return scale.Formatted(v, f.Format, true)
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
	if f.Format != "" {
		return scale.Formatted(v, f.Format, false)
	}
	if f.Years {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return scale.Number(v)
}
